"""What such a program asks, and what it is told."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from uuid import UUID

from copydesk.changesets.changes import SetStatus
from copydesk.conversations.conversation import Attachment
from copydesk.providers.chat import ToolCall
from copydesk.runs.run import Run, Turn


@dataclass(frozen=True)
class KeptReply:
    conversation_id: UUID
    run_id: UUID


@dataclass(frozen=True, kw_only=True)
class Inquiry:
    agent: str
    turn: Turn
    """With the messages as the client sent them."""
    session_id: str | None = None
    begins_session: bool = False
    """Whether to begin one if none is named."""
    is_kept: bool = False
    """Whether even a lone question is kept as a conversation, so that another can follow its reply."""
    follows: KeptReply | None = None
    """The messages are then only those that came after it."""
    profile: str | None = None
    upload_ids: Sequence[UUID] = ()
    """Attached to the last of the user's messages."""


@dataclass(frozen=True, kw_only=True)
class Answer:
    run: Run
    """As it ended, or as it waits."""
    text: str
    """All that the client is told, with a note on whatever waits for its user. It may be cut off."""
    calls: Sequence[ToolCall] = ()
    """For the client to make."""
    files: Sequence[Attachment] = ()
    """What the agent hands back."""
    has_acted: bool = False
    """Whether a tool was called."""
    retry_after: float | None = None
    """The seconds that a model's server, or its connection's limits, asked to wait."""
    session_id: str | None = None
    change_set_status: SetStatus | None = None
    warnings: Sequence[str] = field(default_factory=list)
