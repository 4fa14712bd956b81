from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol
from uuid import UUID

from copydesk.content.items import Item
from copydesk.sources.source import Entry


@dataclass(frozen=True, kw_only=True)
class Tie:
    """What a page and its entry last had in common: the base of their next merge."""

    origin: str
    item_id: UUID
    base: Entry
    version: int
    """The page's first version that holds all of the base."""
    path: str
    """The page's path that stands for the entry's."""
    in_step: bool = True
    """Whether that version had nothing more to send."""
    is_gone: bool = False
    """Whether the entry has been removed. Its key is kept, so that an undo can bring it back."""

    def has_news(self, page: Item) -> bool:
        return not self.in_step or page.version > self.version


class TieStore(Protocol):
    def stamps(self, origin: str) -> dict[str, str]:
        """By key, for the entries that are not gone."""

    def by_keys(self, origin: str, keys: Collection[str]) -> dict[str, Tie]: ...
    def by_items(self, origin: str, ids: Collection[UUID]) -> dict[UUID, Tie]: ...
    def of_item(self, item_id: UUID) -> list[Tie]:
        """With every origin, the latest first."""

    def item_ids(self, origin: str) -> list[UUID]: ...
    def unsent(self, origin: str) -> dict[UUID, int]:
        """The present version of each page that has news for it, by path."""

    def origins(self, space: str) -> list[str]:
        """Those of the items in that space."""

    def save(self, saved: Sequence[Tie]) -> None:
        """Each takes its key from any other page that had it."""

    def remove(self, origin: str) -> None: ...
