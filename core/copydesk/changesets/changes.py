"""A change set, and the changes in it."""

import dataclasses
import enum
import hashlib
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self
from uuid import UUID, uuid4

from copydesk.content.items import BLANK_FIELDS, PAGE, Item
from copydesk.values import ABSENT


class SetStatus(enum.StrEnum):
    PENDING = "pending"
    APPLIED = "applied"
    REJECTED = "rejected"
    UNDONE = "undone"


class ChangeKind(enum.StrEnum):
    CREATE = "create"
    """`after` is the new page's path. Each of its fields is an edit of its own."""
    DELETE = "delete"
    """`before` holds the fields that the agent read."""
    MOVE = "move"
    """`before` and `after` are paths."""
    EDIT = "edit"
    """`before` and `after` are values of `field`."""


class ChangeStatus(enum.StrEnum):
    PROPOSED = "proposed"
    LEFT_OUT = "leftOut"
    APPLIED = "applied"
    UNDONE = "undone"


@dataclass(frozen=True, kw_only=True)
class Change:
    id: UUID = field(default_factory=uuid4)
    item_id: UUID
    space: str
    path: str
    kind: ChangeKind
    item_type: str = PAGE
    field: str | None = None
    before: Any = ABSENT
    after: Any = ABSENT
    status: ChangeStatus = ChangeStatus.PROPOSED
    amended: bool = False
    amended_by: UUID | None = None
    origin: str | None = None
    """The path that a sweep was working on, if that is another page's: a translated copy's original."""
    replaced: Any = ABSENT
    """What apply found. With `written`, this is what undo reverses: a merge may have changed both."""
    written: Any = ABSENT
    added: Any = ABSENT
    """The fields that a new page's source gave it. They do not count as later edits."""

    @property
    def destination(self) -> str | None:
        """The path that a page arrives at."""
        return self.after if self.kind in (ChangeKind.CREATE, ChangeKind.MOVE) else None

    @property
    def fingerprint(self) -> str:
        """Differs once another value is proposed."""
        return hashlib.sha256(repr(self.after).encode()).hexdigest()[:16]

    def unborn_page(self) -> Item:
        """What its page starts from, if the change set creates it."""
        return Item(
            id=self.item_id, space=self.space, path=self.path, type=self.item_type, fields=BLANK_FIELDS
        )


@dataclass(frozen=True, kw_only=True)
class ChangeSet:
    id: UUID = field(default_factory=uuid4)
    run_id: UUID
    """The run that began it."""
    conversation_id: UUID
    """Runs that have the same one stage into one set, for as long as that is pending."""
    user_id: UUID
    title: str
    status: SetStatus = SetStatus.PENDING
    revision: int = 0
    """Rises whenever a change is staged, amended or taken back in."""
    created_at: datetime
    approved_by: UUID | None = None
    """Who has vouched for it as it stands. Any change to it clears this."""
    decided_by: UUID | None = None
    decided_at: datetime | None = None
    scheduled_at: datetime | None = None
    """When it is to be applied, provided that it is still at `scheduled_revision`."""
    scheduled_by: UUID | None = None
    scheduled_revision: int | None = None
    schedule_failure: str | None = None
    """Why it was not applied at its time."""

    def unscheduled(self) -> Self:
        return dataclasses.replace(
            self, scheduled_at=None, scheduled_by=None, scheduled_revision=None, schedule_failure=None
        )


@dataclass(frozen=True, kw_only=True)
class Summary(ChangeSet):
    user_name: str | None
    total: int
    left_out: int
    pages: int
