"""What a plugin implements to give tests something to check."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from uuid import UUID

from copydesk.evals.transcript import Edit, Intervention, ToolUse
from copydesk.guardrails.evaluator import Finding

if TYPE_CHECKING:
    from copydesk.providers.model import Model


@dataclass(frozen=True, kw_only=True)
class Submission:
    """One run to grade."""

    question: str
    """The last thing that the agent was asked."""
    text: str
    """Its reply, or its value as JSON. Empty if a guardrail blocked it."""
    tool_calls: Sequence[ToolUse]
    edits: Sequence[Edit]
    interventions: Sequence[Intervention]
    config: Any
    """What the test sets, as an instance of the grader's `config` class."""
    model: Callable[[UUID | None], "Model"]
    """The model of a profile, or of the default one. Each call is a metered run, without tools."""
    evaluate: Callable[[str, Mapping[str, Any]], list[Finding]]
    """What the guardrail evaluator with this id and config finds in `text`."""


@dataclass(frozen=True)
class Grade:
    passed: bool
    reason: str
    """What was seen. Give it either way: where a test negates the grader, a pass is the failure."""
    score: float | None = None
    """From 0 to 1. Without one, 1 for a pass and otherwise 0."""

    def __post_init__(self) -> None:
        if self.score is not None and not 0 <= self.score <= 1:
            raise ValueError(f"A score must be from 0 to 1, not {self.score}")


@dataclass(frozen=True, kw_only=True)
class Grader:
    """A kind of check. If `grade` raises, the run fails, however the test uses the grader."""

    id: str
    name: str
    description: str = ""
    config: type
    """A dataclass for what a test sets."""
    grade: Callable[[Submission], Grade]
    uses_model: bool = False
