"""From outcomes to the changes that a plan shows."""

from collections.abc import Iterator, Sequence
from uuid import UUID

from copydesk.definitions.definition import Shift
from copydesk.definitions.references import as_id
from copydesk_deploy.layout import layout_of
from copydesk_deploy.plan import PlannedChange
from copydesk_deploy.planning.merging import differing
from copydesk_deploy.planning.naming import Names, opened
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
    differences = differing(outcome.before or {}, after.document) if after else ()
    fields = names.fields(
        (path, was, now)
        for each in differences
        for path, was, now in opened(*each)
        if old or (path != ("alias",) and path[-1] != "$type" and now not in (None, [], {}))
    )
    return PlannedChange(
        kind=kind.name,
        alias=outcome.alias,
        action=outcome.action,
        id=outcome.intent.id,
        fields=fields,
        widens=widenings(outcome, state, names),
    )


def widenings(outcome: Outcome, state: State, names: Names) -> list[str]:
    kind = outcome.intent.kind
    if outcome.after is None:
        return [kind.loss] if kind.loss else []
    old = state.checked(outcome.old).body if outcome.old else None
    return list(
        kind.widenings(Shift(old=old, new=outcome.after.body, registry=state.registry, alias=names.of))
    )


def _needs_first(outcomes: Sequence[Outcome]) -> Iterator[Outcome]:
    """A guardrail and its judge's profile may need each other. Then either may come first."""
    waiting: dict[UUID | None, Outcome] = {each.intent.id: each for each in outcomes}
    for start in outcomes:
        trail = [(start, needs(start))] if waiting.pop(start.intent.id, None) else []
        while trail:
            outcome, unseen = trail[-1]
            if needed := next((waiting.pop(each) for each in unseen if each in waiting), None):
                trail.append((needed, needs(needed)))
            else:
                trail.pop()
                yield outcome


def needs(outcome: Outcome) -> Iterator[UUID | None]:
    document = outcome.after.document if outcome.after else outcome.before or {}
    return (as_id(name) for _, name in layout_of(outcome.intent.kind).references(document))
