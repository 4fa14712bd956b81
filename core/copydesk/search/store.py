from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from copydesk.content.reach import Reach


@dataclass(frozen=True)
class IndexEntry:
    """A page's searchable words, already folded and separated by spaces."""

    item_id: UUID
    title: str
    text: str


class SearchIndex(Protocol):
    def put(self, entries: Sequence[IndexEntry]) -> None: ...
    def remove(self, item_ids: Sequence[UUID]) -> None: ...
    def find(self, reach: Reach, words: Sequence[str], take: int | None) -> dict[UUID, float]:
        """The scores of the items that hold any of the words or their inflections, best first."""


class IndexingStore(Protocol):
    """How far each item has been indexed."""
