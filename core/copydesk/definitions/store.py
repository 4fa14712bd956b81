from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol
from uuid import UUID

from copydesk.values import Listing


@dataclass(frozen=True, kw_only=True)
class Record:
    """A definition as stored. `body` shows a mask wherever `secrets` holds a sealed value."""

    id: UUID
    kind: str
    alias: str
    name: str
    version: int
    created_at: datetime
    modified_at: datetime
    body: dict[str, Any]
    secrets: dict[str, str]
    owner_id: UUID | None = None


@dataclass(frozen=True)
class Indexed:
    """A record, with what lists filter it by and show of it."""

    record: Record
    keys: Collection[tuple[str, str]]
    list_item: dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Snapshot:
    """One version in a definition's history. It never holds a secret."""

    version: int
    alias: str
    name: str
    body: dict[str, Any]
    user_id: UUID
    user_name: str | None
    created_at: datetime


@dataclass(frozen=True)
class Search:
    kind: str
    keys: Mapping[str, str] = field(default_factory=dict)
    """Filters that must all hold."""
    owners: Collection[UUID | None] = (None,)
    text: str = ""
    """Part of the name or alias."""


class DefinitionStore(Protocol):
    """Aliases compare without case. A look-up that finds nothing returns None.

    An owner of None is the site. Each owner has aliases of their own.
    Look-ups do not lock, so that a run never waits for a deploy. Writers `take_turn` instead.
    """

    def by_id(self, definition_id: UUID) -> Record | None: ...

    def lock(self, definition_id: UUID) -> None: ...

    def by_ids(self, ids: Collection[UUID]) -> dict[UUID, Record]: ...

    def by_alias(self, kind: str, alias: str, owner_id: UUID | None = None) -> Record | None: ...

    def everything(self) -> list[Record]:
        """Of all kinds and owners, in no order."""

    def listing(self, search: Search, skip: int, take: int) -> Listing[Record]:
        """By name."""

    def list_items(self, search: Search, skip: int, take: int) -> Listing[tuple[UUID, dict[str, Any] | None]]:
        """The same page, as what was saved for lists to show. That is several times quicker to read."""

    def referring_to(self, definition_id: UUID, take: int) -> Listing[Record]: ...

    def save(self, versions: Sequence[Indexed], user_id: UUID) -> None:
        """Store each at the version that it carries, and add that to its history. They may swap aliases."""

    def remove(self, ids: Collection[UUID]) -> None: ...

    def remove_owned(self, owner_id: UUID) -> None: ...

    def versions(self, definition_id: UUID, skip: int, take: int) -> Listing[Snapshot]:
        """Newest first."""

    def version(self, definition_id: UUID, number: int) -> Snapshot | None: ...

    def prune_versions(self, before: datetime, keep: int) -> int:
        """Remove versions that are older, or not among the newest `keep`, but never a current one."""
