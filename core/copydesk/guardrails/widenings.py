"""The ways in which a change lets more pass a guardrail. A rule's config is never quoted."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from copydesk.definitions.callouts import weakened_parts
from copydesk.definitions.definition import Shift

if TYPE_CHECKING:
    from copydesk.guardrails.guardrail import Guardrail, Rule

_STRENGTH = {"Warn": 0, "Redact": 1, "Block": 2}
_READS = {"PreGenerate": "what models are sent", "PostGenerate": "what models reply"}


def widenings(shift: Shift["Guardrail"]) -> Iterator[str]:
    return weakened_parts("rule", shift.old.rules if shift.old else (), shift.new.rules, _weakenings)


def _weakenings(old: "Rule", new: "Rule") -> Iterator[str]:
    if _STRENGTH[new.action] < _STRENGTH[old.action]:
        yield f"{new.action.lower()}s instead of {old.action.lower()}ing"
    if new.phase != old.phase:
        yield f"no longer checks {_READS[old.phase]}"
    if new.evaluator_id.casefold() != old.evaluator_id.casefold():
        yield f"uses the evaluator {new.evaluator_id!r} instead of {old.evaluator_id!r}"
    elif new.config != old.config:
        yield "has another config, and may catch less"
