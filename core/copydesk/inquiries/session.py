"""A session, and the record by which a transcript that is sent again is known."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from uuid import UUID, uuid4

from copydesk.errors import NotFound
from copydesk.values import now

IDLE_LIMIT = timedelta(hours=1)
MEMORY = "memory"
DEFAULT_FEATURES = {MEMORY: True}
_PREFIX = "sess-"


@dataclass(frozen=True, kw_only=True)
class Session:
    id: UUID = field(default_factory=uuid4)
    user_id: UUID
    conversation_id: UUID = field(default_factory=uuid4)
    """The conversation exists from its first turn on, and until its user deletes it."""
    is_correlated: bool = False
    """Whether a transcript began it. Only such a one goes on without being named."""
    profile_id: UUID | None = None
    features: Mapping[str, bool] = field(default_factory=DEFAULT_FEATURES.copy)
    instructions: str = ""
    """The latest system message, for a client that sends it only once."""
    used_at: datetime = field(default_factory=now)

    @property
    def name(self) -> str:
        """The id, as clients know it."""
        return _PREFIX + self.id.hex


@dataclass(frozen=True, kw_only=True)
class Mark:
    """The end of a reply in a client's transcript."""

    run_id: UUID
    user_id: UUID
    digest: str
    """Of the transcript up to there."""
    session_id: UUID | None = None
    """None until a later request goes on from it."""
    has_acted: bool = False
    uploads: Mapping[str, list[str]] = field(default_factory=dict)
    """What was attached so far, by the digest of its message. A transcript does not say."""
    late_runs: Mapping[str, str] = field(default_factory=dict)
    """The turns whose client heard only that they wait, by the digest of that reply."""
    created_at: datetime = field(default_factory=now)


def session_key(name: str) -> UUID:
    with contextlib.suppress(ValueError):
        if name.startswith(_PREFIX):
            return UUID(name.removeprefix(_PREFIX))
    raise no_session(name)


def no_session(name: str) -> NotFound:
    return NotFound(
        f"You have no session {name[:50]!r}. One ends after an idle hour. Begin another.",
        code="session_not_found",
    )
