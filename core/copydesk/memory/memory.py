"""One remembered fact, and a user's say in what is remembered."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID, uuid4

from marshmallow.validate import Length

from copydesk.values import now

NOTING = "memory"
"""The feature of a run that notes a conversation."""
MAX_CHARACTERS = 300
MAX_MEMORIES = 200
"""For one user."""

Topic = Literal["name", "job", "home", "language", "spelling", "style", "project", "other"]
SINGLE_TOPICS: tuple[Topic, ...] = ("name", "job", "home", "language", "spelling")
"""A user has one of each, so a new fact outdates the old."""
STANDING_TOPICS: tuple[Topic, ...] = ("name", "job", "language", "spelling", "style")
"""These bear on a reply, whatever the question's words."""


@dataclass(frozen=True, kw_only=True)
class Fact:
    """What a user says of a memory, to add one or to change one."""

    text: Annotated[str, Length(1, MAX_CHARACTERS)]
    is_standing: Annotated[bool, "Whether it is recalled whatever the question."] = False


@dataclass(frozen=True, kw_only=True)
class MemoryView(Fact):
    """A memory as its user sees it."""

    id: UUID = field(default_factory=uuid4)
    origin: Annotated[
        Literal["noted", "asked", "written"],
        "Noted from an ended conversation, asked for in a chat, or written by the user.",
    ]
    conversation_id: Annotated[UUID | None, "Where it was said. That may since have been deleted."] = None
    stated_at: datetime = field(default_factory=now)


@dataclass(frozen=True, kw_only=True)
class Memory(MemoryView):
    user_id: UUID
    topic: Topic = "other"
    roots: tuple[str, ...] = ()
    """What its conversation could read. It is out of sight while the user does not reach it all."""


@dataclass(frozen=True, kw_only=True)
class MemorySwitch:
    is_on: Annotated[bool, "While it is off, nothing is noted or recalled."]


@dataclass(frozen=True, kw_only=True)
class MemorySettings(MemorySwitch):
    is_on: bool = True
    notes_from: datetime | None = None
    """Nothing said earlier is noted, so that what was deleted, or said while it was off, stays out."""

    def admits(self, said_at: datetime) -> bool:
        return self.is_on and (self.notes_from is None or said_at > self.notes_from)


@dataclass(frozen=True, kw_only=True)
class Bookmark:
    """How far an ended conversation has been noted."""

    conversation_id: UUID
    number: int = 0
    """That of the last message read."""
    ended_at: datetime
    """When the conversation was last used, as of the last time that it ended."""
    due_at: datetime | None = None
    attempts: int = 0
