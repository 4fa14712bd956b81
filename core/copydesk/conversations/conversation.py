"""A conversation, its messages and its uploads."""

from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID, uuid4

from copydesk.content.items import StoredFile
from copydesk.providers.chat import Message
from copydesk.values import now, storable

FILE = "file"
"""The event by which a run gives its user an upload. It has the `id`, `name` and `size`."""
IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")
_TITLE_CHARACTERS = 60


@dataclass(frozen=True, kw_only=True)
class Conversation:
    id: UUID = field(default_factory=uuid4)
    user_id: UUID
    title: str
    surface_id: str | None
    """Where it was begun."""
    created_at: datetime = field(default_factory=now)
    updated_at: datetime = field(default_factory=now)


@dataclass(frozen=True, kw_only=True)
class Said:
    """One message of a conversation."""

    number: int
    """Its place, from 1."""
    message: Message
    run_id: UUID
    """The turn that it began, or that made it."""
    upload_ids: tuple[UUID, ...] = ()
    about: str = ""
    """What the user had open, such as "the page /hours"."""
    resumes: bool = False
    """Whether it is the result of a client's tool, with which its turn began in place of a question."""
    is_imported: bool = False
    """Whether it came in a client's transcript. No run stands behind its `run_id`."""


@dataclass(frozen=True, kw_only=True)
class Attachment:
    """A file that a user has uploaded to talk about."""

    id: UUID = field(default_factory=uuid4)
    user_id: UUID
    file: StoredFile
    conversation_id: UUID | None = None
    """Set once it has been sent. It then goes when the conversation does."""
    created_at: datetime = field(default_factory=now)
    expires_at: datetime | None = None
    purpose: str | None = None
    """With one it stands on its own: it can be attached in any conversation, and goes with none."""
    has_text: bool = False
    caveat: str | None = None
    """Why some or all of it was not read."""

    @property
    def is_image(self) -> bool:
        """Whether it is of a kind that models can see."""
        return self.file.media_type in IMAGE_TYPES


def title_from(question: str) -> str:
    title = " ".join(storable(question).split()) or "Untitled"
    return title if len(title) <= _TITLE_CHARACTERS else f"{title[:_TITLE_CHARACTERS].rsplit(' ', 1)[0]}…"
