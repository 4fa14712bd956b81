from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.content.items import StoredFile
from copydesk.values import Fields, Listing


@dataclass(frozen=True)
class Window:
    """What the public sees: some subtrees of the site, at one moment."""

    roots: tuple[str, ...]
    moment: datetime


@dataclass(frozen=True, kw_only=True)
class Release:
    """The version of an item that readers get, at the path that this version has."""

    id: UUID
    path: str
    type: str
    version: int
    published_at: datetime
    fields: Fields
    file: StoredFile | None


class DeliveryStore(Protocol):
    """Finds only the site's items that are published, or whose scheduled time has come.

    It leaves out those that are deleted or protected, and those whose released or current version has a
    password or lies outside the window.
    """

    def at_paths(self, window: Window, paths: Collection[str]) -> dict[str, Release]: ...

    def by_ids(self, window: Window, ids: Collection[UUID]) -> list[Release]:
        """By path."""

    def listing(self, window: Window, under: str, type: str | None, skip: int, take: int) -> Listing[Release]:
        """By path."""
