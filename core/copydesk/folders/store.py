from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol
from uuid import UUID


@dataclass(frozen=True, kw_only=True)
class Source:
    """The file that a page was last imported from. An export changes only what was edited in it."""

    item_id: UUID
    file: str
    data: bytes
    imported_at: datetime


@dataclass(frozen=True, kw_only=True)
class Exchange:
    """What a page and its file in one folder last had in common: the base of their next merge."""

    folder: str
    item_id: UUID
    file: str
    fields: dict[str, Any]
    imported: bool
    """Whether the file has ever been imported from this folder, rather than only exported to it."""
    exchanged_at: datetime


@dataclass(frozen=True, slots=True)
class Trace:
    """An item, its source and its exchange with one folder, without the weight of their texts."""

    id: UUID
    path: str
    version: int
    deleted: bool
    is_page: bool
    """False for media and data."""
    is_foreign: bool
    """Whether it came from no folder, and belongs to something else, such as WordPress or a spreadsheet."""
    imported_as: str | None
    imported_at: datetime | None
    size: int
    """Of its source, or 0."""
    exchanged_as: str | None
    was_imported_here: bool


class FolderStore(Protocol):
    def traces(self, folder: str) -> list[Trace]:
        """The site's items by path, then the deleted ones that were imported or are in the folder."""

    def versions(self, item_ids: Collection[UUID]) -> dict[UUID, int]: ...
    def sources(self, item_ids: Collection[UUID]) -> dict[UUID, Source]: ...
    def save_sources(self, sources: Sequence[Source]) -> None: ...
    def renew_sources(self, item_ids: Collection[UUID], moment: datetime) -> None:
        """Note that they were imported again, if that puts them after an exchange."""

    def known(self) -> dict[str, bool]:
        """Whether each folder has been imported from."""

    def exchanges(self, folder: str, item_ids: Collection[UUID]) -> dict[UUID, Exchange]: ...
    def exchanges_of(self, item_id: UUID) -> list[Exchange]: ...
    def save_exchanges(self, exchanges: Sequence[Exchange]) -> None: ...
    def remove_exchanges(self, folder: str, item_ids: Collection[UUID]) -> None: ...
    def forget_old_folders(self, keep: int) -> None:
        """Drop all but the latest of the folders that were only exported to."""
