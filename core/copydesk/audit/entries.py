"""One line of the audit log: a model call, a tool call or a change."""

import enum
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor
from copydesk.values import now

MAX_SNAPSHOT_CHARACTERS = 10_000
SNAPSHOTS = ("prompt_snapshot", "response_snapshot")
WORKING_FOR = "workingFor"
"""In the details of a subagent's call: the ids of the agents above it, the run's own first."""


class AuditStatus(enum.StrEnum):
    RUNNING = "Running"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    CANCELLED = "Cancelled"
    BLOCKED = "Blocked"


@dataclass(frozen=True, kw_only=True)
class AuditEntry:
    """Fields are named as Umbraco.AI names them. Names are copied in, so an entry outlives what it names."""

    id: UUID = field(default_factory=uuid4)
    kind: Literal["model", "tool", "change"]
    action: Annotated[str, "A dotted name such as `changeset.apply`, or a tool's id."]
    status: AuditStatus = AuditStatus.SUCCEEDED
    start_time: datetime = field(default_factory=now)
    duration_ms: int = 0
    user_id: UUID
    user_name: str
    run_id: UUID | None = None
    feature_type: Annotated[str | None, "What ran, such as `agent` or `prompt`."] = None
    feature_id: UUID | None = None
    feature_alias: str | None = None
    feature_version: int | None = None
    entity_type: Annotated[str | None, "What was changed or worked on."] = None
    entity_id: str | None = None
    profile_id: UUID | None = None
    profile_alias: str | None = None
    provider_id: str | None = None
    model_id: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    error_category: str | None = None
    error_message: str | None = None
    prompt_snapshot: Annotated[str | None, "What was new to the model, or a tool's arguments."] = None
    response_snapshot: str | None = None
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def capability(self) -> str | None:
        return "Chat" if self.action == "model.chat" else None

    @property
    def end_time(self) -> datetime | None:
        has_ended = self.status is not AuditStatus.RUNNING
        return self.start_time + timedelta(milliseconds=self.duration_ms) if has_ended else None

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def change(actor: Actor, action: str, entity_id: UUID, /, **details: Any) -> AuditEntry:
    """The entry for a change. An action starts with the type of its entity, as in `agent.update`."""
    return AuditEntry(
        kind="change",
        action=action,
        user_id=actor.id,
        user_name=actor.user.username,
        entity_type=action.partition(".")[0],
        entity_id=str(entity_id),
        details=details,
    )
