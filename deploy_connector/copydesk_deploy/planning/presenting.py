"""From outcomes to the changes that a plan shows."""

from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from copydesk.definitions.definition import Shift
from copydesk.definitions.references import as_id
from copydesk.values import ABSENT
from copydesk_deploy.layout import Path, layout_of
from copydesk_deploy.plan import FieldChange, PlannedChange
from copydesk_deploy.planning.merging import differing
from copydesk_deploy.planning.naming import Names
from copydesk_deploy.planning.reconciling import Outcome
from copydesk_deploy.state import State


def in_order(outcomes: Sequence[Outcome], state: State) -> list[Outcome]:
    """Those that change something: each after what it needs, then the deletions the other way round."""
    ranks = {name: rank for rank, name in enumerate(state.registry.kinds)}
    changing = sorted(
        (each for each in outcomes if each.action),
        key=lambda each: (ranks[each.intent.kind.name], (each.intent.about.alias or "").casefold()),
    )
    written, deleted = (
        [each for each in changing if each.after],
        [each for each in changing if not each.after],
    )
    return [*_needs_first(written), *reversed(list(_needs_first(deleted)))]


def shown(outcome: Outcome, state: State, names: Names) -> PlannedChange:
    assert outcome.action
    kind, after, old = outcome.intent.kind, outcome.after, outcome.old
    fields: list[tuple[Path, Any, Any]] = []
    widens: list[str] = []
    if after:
        fields += (
            change for each in differing(outcome.before or {}, after.document) for change in _opened(*each)
        )
        shift = Shift(
            old=state.checked(old).body if old else None,
            new=after.body,
            registry=state.registry,
            alias=names.of,
        )
        widens += kind.widenings(shift)
    return PlannedChange(
        kind=kind.name,
        alias=outcome.alias,
        action=outcome.action,
        id=outcome.intent.id,
        fields=[
            FieldChange(path=names.of_path(path), before=names.within(was), after=names.within(now))
            for path, was, now in fields
            if old or (path != ("alias",) and path[-1] != "$type" and now not in (None, [], {}))
        ],
        widens=widens,
    )


def _opened(path: Path, before: Any, after: Any) -> Iterator[tuple[Path, Any, Any]]:
    """A new definition's objects are shown field by field, as a changed one's are."""
    if before is ABSENT and isinstance(after, dict) and after and len(path) == 1:
        yield from (((*path, key), ABSENT, part) for key, part in after.items())
    else:
        yield path, before, after


def _needs_first(outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    """A guardrail and its judge's profile may need each other. Then either may come first."""
    waiting: dict[UUID | None, Outcome] = {each.intent.id: each for each in outcomes}
    for start in outcomes:
        trail = [(start, _needs(start))] if waiting.pop(start.intent.id, None) else []
        while trail:
            outcome, needs = trail[-1]
            if needed := next((waiting.pop(each) for each in needs if each in waiting), None):
                trail.append((needed, _needs(needed)))
            else:
                trail.pop()
                yield outcome


def _needs(outcome: Outcome) -> Iterator[UUID | None]:
    document = outcome.after.document if outcome.after else outcome.before or {}
    return (as_id(name) for _, name in layout_of(outcome.intent.kind).references(document))
