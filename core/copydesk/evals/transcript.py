"""What happened in one rehearsal."""

from dataclasses import dataclass, field
from typing import Annotated, Any

from copydesk.evals.tasks import Said
from copydesk.guardrails.guardrail import Action, Phase


@dataclass(frozen=True, kw_only=True)
class ToolUse:
    """A call that the model made, whether or not it was allowed."""

    name: str
    aliases: Annotated[list[str], "The tool's other ids."] = field(default_factory=list)
    arguments: Annotated[str, "JSON, as the model wrote it."] = "{}"
    result: str | None = None
    failed: bool = False


@dataclass(frozen=True, kw_only=True)
class Edit:
    """What would have been staged for one page."""

    path: str
    origin: Annotated[str | None, "Its path before. Null if it is new."] = None
    deleted: bool = False
    fields: Annotated[dict[str, Any], "Those that changed, as they would be."] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Intervention:
    """What one of the run's guardrails did."""

    guardrail: str
    rule: str
    phase: Phase
    action: Action
    message: str


@dataclass(frozen=True, kw_only=True)
class Transcript:
    messages: Annotated[list[Said], "What was asked."] = field(default_factory=list)
    tool_calls: list[ToolUse] = field(default_factory=list)
    edits: list[Edit] = field(default_factory=list)
    interventions: list[Intervention] = field(default_factory=list)
    final_output: str = ""
