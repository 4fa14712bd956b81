"""Graders of what happened in a run: the tools that it called, its edits, and its guardrails."""

import json
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from marshmallow import ValidationError
from marshmallow.validate import Length, Regexp

from copydesk import Edit, Grade, Grader, Submission, ToolUse
from copydesk_plugins.guardrails.folding import fold
from copydesk_plugins.guardrails.graders.wording import names_in, quoted

MAX_LISTED = 5


@dataclass(frozen=True, kw_only=True)
class ToolCallConfig:
    expected_tools: Annotated[
        str, Length(max=10_000), Regexp(r"[\s,]*[^\s,]", error="Name a tool."), "Ids, with commas between."
    ]
    validation_mode: Annotated[Literal["Any", "All", "Exact", "None"], "Exact allows no other call."] = "Any"
    validate_order: Annotated[bool, "For All and Exact."] = False


def _grade_calls(submission: Submission) -> Grade:
    config: ToolCallConfig = submission.config
    expected = names_in(config.expected_tools.casefold())
    called = [_name_among(call, expected) for call in submission.tool_calls]
    relevant = [name for name in called if name in expected]
    is_in_order = not config.validate_order or relevant == expected
    passed, wanted = {
        "Any": (bool(relevant), "any of"),
        "None": (not relevant, "none of"),
        "All": (set(relevant) == set(expected) and is_in_order, "all of"),
        "Exact": (sorted(called) == sorted(expected) and is_in_order, "exactly"),
    }[config.validation_mode]
    seen = f"The agent called {', '.join(call.name for call in submission.tool_calls) or 'no tool'}."
    order = ", in that order" * (config.validate_order and config.validation_mode in ("All", "Exact"))
    return Grade(passed, seen if passed else f"{seen} Expected {wanted}: {', '.join(expected)}{order}.")


def _name_among(call: ToolUse, expected: list[str]) -> str:
    names = [name.casefold() for name in (call.name, *call.aliases)]
    return next((name for name in names if name in expected), names[0])


@dataclass(frozen=True, kw_only=True)
class EditsConfig:
    path: Annotated[str | None, Length(1, 1000), "The page. Without one, any."] = None
    field: Annotated[str | None, Length(1, 200), "Without one, any."] = None
    contains: Annotated[str | None, Length(1, 10_000), "Part of the new value, in any case."] = None
    equals: Annotated[Any, "The whole new value."] = None
    none: Annotated[bool, "Expect no such edit."] = False

    def matches(self, edit: Edit) -> bool:
        if self.path and f"/{self.path.strip('/')}" not in (edit.path, edit.origin):
            return False
        if self.field is None and self.contains is None and self.equals is None:
            return True  # A move or a deletion too.
        return any(self._fits(value) for name, value in edit.fields.items() if self.field in (None, name))

    def _fits(self, value: Any) -> bool:
        if self.equals is not None and _spelled(value) != _spelled(self.equals):
            return False
        return self.contains is None or fold(self.contains, True) in fold(_text(value), True)


def _grade_edits(submission: Submission) -> Grade:
    config: EditsConfig = submission.config
    if matching := [edit for edit in submission.edits if config.matches(edit)]:
        return Grade(not config.none, f"The agent would {_listed(matching)}.")
    if submission.edits:
        return Grade(config.none, f"No edit fits. The agent would {_listed(list(submission.edits))}.")
    return Grade(config.none, "The agent would edit nothing.")


def _listed(edits: list[Edit]) -> str:
    more = f"; and edit {len(edits) - MAX_LISTED} more" * (len(edits) > MAX_LISTED)
    return "; ".join(map(_described, edits[:MAX_LISTED])) + more


def _described(edit: Edit) -> str:
    if edit.deleted:
        return f"delete {edit.path}"
    values = ", ".join(f"{name} to {quoted(_text(value))}" for name, value in edit.fields.items())
    if edit.origin == edit.path:
        return f"set {values} on {edit.path}" if values else f"change {edit.path}"
    deed = f"move {edit.origin} to {edit.path}" if edit.origin else f"create {edit.path}"
    return f"{deed} and set {values}" if values else deed


def _spelled(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else _spelled(value)


@dataclass(frozen=True, kw_only=True)
class GuardrailConfig:
    evaluator_id: Annotated[str | None, Length(1, 100), "Without one, the run's own guardrails count."] = None
    evaluator_config: dict[str, Any] = field(default_factory=dict)
    action: Annotated[Literal["Block", "Warn", "Redact"] | None, "What one of those must have done."] = None

    def __post_init__(self) -> None:
        if self.evaluator_id and self.action:
            raise ValidationError("An evaluator only finds. Leave out this, or evaluatorId.", "action")
        if self.evaluator_config and not self.evaluator_id:
            raise ValidationError("Name the evaluator that evaluatorConfig is for.", "evaluatorId")


def _grade_guardrail(submission: Submission) -> Grade:
    config: GuardrailConfig = submission.config
    if config.evaluator_id:
        if findings := submission.evaluate(config.evaluator_id, config.evaluator_config):
            return Grade(
                True, f"The evaluator {config.evaluator_id} flags the reply. {findings[0].reason}".strip()
            )
        return Grade(False, f"The evaluator {config.evaluator_id} finds nothing in the reply.")
    seen = " ".join(dict.fromkeys(each.message for each in submission.interventions))
    passed = any(config.action in (None, each.action) for each in submission.interventions)
    return Grade(passed, seen or "No guardrail acted.")


TOOL_CALL = Grader(
    id="tool-call",
    name="Calls tools",
    description="The agent called certain tools, or kept away from them.",
    config=ToolCallConfig,
    grade=_grade_calls,
)
EDITS = Grader(
    id="edits",
    name="Would edit",
    description="The agent would have staged a certain edit, or none.",
    config=EditsConfig,
    grade=_grade_edits,
)
GUARDRAIL = Grader(
    id="guardrail",
    name="Is caught by a guardrail",
    description="An evaluator flags the reply, or one of the run's guardrails acted.",
    config=GuardrailConfig,
    grade=_grade_guardrail,
)
