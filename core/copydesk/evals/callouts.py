"""What a test needs of a site, and the ways in which a change lets more pass it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from copydesk.definitions.callouts import absent
from copydesk.definitions.definition import Shift
from copydesk.plugins.registry import Registry

if TYPE_CHECKING:
    from copydesk.evals.definition import Criterion, Eval


def lacks(test: "Eval", registry: Registry) -> list[str]:
    return absent("grader", (each.grader_type_id for each in test.graders), registry.graders)


def widenings(shift: Shift["Eval"]) -> Iterator[str]:
    if shift.old is None:
        return
    if shift.old.is_active and not shift.new.is_active:
        yield "It is switched off."
    graders = shift.new.graders
    for old in shift.old.graders:
        if any(not any(_weakenings(old, new)) for new in graders):
            continue
        heirs = [new for new in graders if new.id == old.id] or [
            new for new in graders if new.name == old.name
        ]
        for how in _weakenings(old, heirs[0]) if heirs else ["is removed"]:
            yield f"Its grader {old.name!r} {how}."


def _weakenings(old: "Criterion", new: "Criterion") -> Iterator[str]:
    if old.severity == "Error" and new.severity != "Error":
        yield "no longer fails a run"
    was, now = ((each.grader_type_id.casefold(), each.config, each.negate) for each in (old, new))
    if was != now:
        yield "checks something else"
