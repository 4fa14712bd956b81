from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol
from uuid import UUID

from copydesk.content.reach import Reach
from copydesk.values import Listing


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


State = Literal["indexed", "empty", "failed", "deferred", "outdated"]
"""`deferred` has its keywords, and waits for a model. `outdated` needs even its keywords made again."""


@dataclass(frozen=True)
class Outcome:
    state: State
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class FailedItem:
    id: UUID
    path: str
    reason: str


@dataclass(frozen=True)
class FileText:
    digest: str
    text: str


@dataclass(frozen=True, kw_only=True)
class PassageText:
    """What a vector stands for, and the item's version when it was made."""

    item_id: UUID
    key: str
    version: int
    title: str
    heading: str
    text: str


class IndexingStore(Protocol):
    """How far each item has been indexed. Its rows outlast an item until the indexer forgets it."""

    def states(self, item_ids: Collection[UUID]) -> dict[UUID, State]: ...
    def set_outcomes(self, outcomes: Mapping[UUID, Outcome]) -> None: ...
    def has_any(self, state: State) -> bool: ...
    def requeue(self, state: State, reach: Reach | None = None) -> None:
        """Put the items in this state on the backlog. Without a reach, even those that are gone."""

    def outdate_all(self) -> None: ...
    def counts(self, reach: Reach) -> dict[State, int]:
        """Of the items that are neither deleted nor on the backlog, as are `failures`."""

    def failures(self, reach: Reach, skip: int, take: int) -> Listing[FailedItem]: ...
    def waiting(self, reach: Reach, *, files_only: bool) -> int:
        """How many items that are not deleted are on the backlog."""

    def file_texts(self, item_ids: Collection[UUID]) -> dict[UUID, FileText]: ...
    def set_file_texts(self, texts: Mapping[UUID, FileText]) -> None: ...
    def passages(
        self, index: str, reach: Reach, keys: Collection[tuple[UUID, str]]
    ) -> list[tuple[PassageText, int]]:
        """Those whose item is within reach now, each with the version that it is at now."""

    def set_passages(self, index: str, item_ids: Collection[UUID], texts: Sequence[PassageText]) -> None: ...
    def drop_passages(self, index: str) -> None: ...
    def forget(self, item_ids: Collection[UUID]) -> None:
        """Remove their states, and their texts from every index."""
