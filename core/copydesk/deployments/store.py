from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal, Protocol
from uuid import UUID

from copydesk.values import Listing

Action = Literal["create", "update", "delete"]


@dataclass(frozen=True, kw_only=True)
class Base:
    """The artifact that was last applied to a definition, or what `init` made. It outlives the definition."""

    id: UUID
    kind: str
    document: dict[str, Any]
    """The alias, the name and the fields, with this site's ids."""
    source_id: UUID | None = None
    """The artifact's own id."""
    is_created: bool = False
    """Whether a deploy created the definition."""
    notes: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Deed:
    kind: str
    alias: str
    action: Action


@dataclass(frozen=True, kw_only=True)
class Deployment:
    number: int
    message: Annotated[str, "Whatever was said of it, such as a commit."]
    user_name: str
    applied_at: datetime
    changes: list[Deed]
    rolled_back_by: str | None = None
    rolled_back_at: datetime | None = None


class DeploymentStore(Protocol):
    def bases(self) -> list[Base]: ...
    def save_bases(self, bases: Sequence[Base]) -> None: ...
    def add_bases(self, bases: Sequence[Base]) -> None:
        """Leave out those whose definition has one."""

    def remove_bases(self, ids: Collection[UUID]) -> None: ...

    def listing(self, skip: int, take: int) -> Listing[Deployment]:
        """Newest first."""

    def last_number(self) -> int:
        """0 before the first."""

    def last_in_effect(self) -> tuple[Deployment, list[Any] | None] | None:
        """The newest that is not rolled back, and what reverses it if that is still kept."""

    def save(self, deployment: Deployment, reversal: list[Any] | None) -> None: ...
    def forget_reversals(self, keep: int) -> None:
        """Of all but the newest `keep` that are in effect."""
