"""What a test needs of a site, and the ways in which a change lets more pass it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from copydesk.definitions.callouts import absent, weakened_parts
from copydesk.definitions.definition import Shift
from copydesk.plugins.registry import Registry

if TYPE_CHECKING:
    from copydesk.evals.definition import Criterion, Eval


def lacks(test: "Eval", registry: Registry) -> list[str]:
    return absent("grader", (each.grader_type_id for each in test.graders), registry.graders)


def widenings(shift: Shift["Eval"]) -> Iterator[str]:
    old, new = shift.old, shift.new
    if old is None:
        return
    if old.is_active and not new.is_active:
        yield "It is switched off."
    if new.test_target_id != old.test_target_id:
        yield f"It tests {shift.alias(new.test_target_id)!r} instead of {shift.alias(old.test_target_id)!r}."
    if _conditions(new) != _conditions(old):
        yield "It asks something else, or with another profile or other contexts."
    if new.run_count < old.run_count or {each.name for each in old.variations} - {
        each.name for each in new.variations
    }:
        yield "It has fewer runs or variations."
    yield from weakened_parts("grader", old.graders, new.graders, _weakenings)


def _conditions(test: "Eval") -> tuple[object, ...]:
    return test.test_feature_config, test.profile_id, set(test.context_ids)


def _weakenings(old: "Criterion", new: "Criterion") -> Iterator[str]:
    if old.severity == "Error" and new.severity != "Error":
        yield "no longer fails a run"
    was, now = ((each.grader_type_id.casefold(), each.config, each.negate) for each in (old, new))
    if was != now:
        yield "checks something else"
