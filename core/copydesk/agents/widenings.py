"""The ways in which a change lets an agent do more."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from copydesk.agents.surfaces import Surface
from copydesk.agents.tool_widenings import gained_tools, gained_workflow
from copydesk.budgets.widenings import loosened
from copydesk.definitions.callouts import Rule, admits_more, shared_widenings, spellings
from copydesk.definitions.definition import Shift
from copydesk.plugins.registry import Registry

if TYPE_CHECKING:
    from copydesk.agents.agent import Agent, Scope

_SEES_ALL = Surface(id="", supported_scope_dimensions=("section", "entityType"))


def widenings(shift: Shift["Agent"]) -> Iterator[str]:
    old, new = shift.old, shift.new
    yield from _config_widenings(shift)
    if new.apply_at_once and not (old and old.apply_at_once):
        yield "It applies its changes at once, without review."
    if new.open_to_members and not (old and old.open_to_members):
        yield "It is opened to members."
    if old is None:
        return
    yield from shared_widenings(shift)
    yield from loosened("budget", old.budget, new.budget)
    yield from loosened("budget for one run", old.run_budget, new.run_budget)
    if old.group_ids and not new.group_ids:
        yield "It is no longer limited to certain groups."
    for group_id in dict.fromkeys(new.group_ids if old.group_ids else ()):
        if group_id not in old.group_ids:
            yield f"It is opened to the group {shift.alias(group_id)!r}."
    yield from _place_widenings(old, new, shift.registry)


def _config_widenings(shift: Shift["Agent"]) -> Iterator[str]:
    old, new = shift.old.config if shift.old else None, shift.new.config
    if new.TYPE == "orchestrated":
        flow = old if old and old.TYPE == "orchestrated" else None
        yield from gained_workflow(flow, new, shift.registry)
        if flow and flow.settings != new.settings and shift.new.apply_at_once:
            yield "Its workflow has other settings, and applies its changes without review."
        return
    was = old if old and old.TYPE == "standard" else None
    yield from gained_tools(was, new, shift.registry, shift.alias)
    for subagent_id in dict.fromkeys(new.subagent_ids):
        if not (was and subagent_id in was.subagent_ids):
            yield f"It may delegate to the agent {shift.alias(subagent_id)!r}."
    if new.uses_memory and not (was and was.uses_memory):
        yield "It reads and adds to its users' memories."
    if was and new.max_steps > was.max_steps:
        yield f"It may take {new.max_steps} steps instead of {was.max_steps}."


def _place_widenings(old: "Agent", new: "Agent", registry: Registry) -> Iterator[str]:
    had, has = spellings(old.surface_ids), spellings(new.surface_ids)
    yield from (f"It is offered on the surface {has[key]!r}." for key in has if key not in had)
    if old.scope is None or old.scope == new.scope:
        return
    kept = (registry.surfaces.get(key, Surface(id=key)) for key in has if key in had)
    if any(admits_more(*_rules(old.scope, on), *_rules(new.scope, on)) for on in (_SEES_ALL, *kept)):
        yield "Its scope rules offer it in more places."


def _rules(scope: "Scope | None", surface: Surface) -> tuple[Sequence[Rule], Sequence[Rule]]:
    """The allow and deny rules, as this surface reads them."""
    sections, types = surface.looks_at("section"), surface.looks_at("entityType")
    allow, deny = (
        [(rule.sections if sections else None, rule.entity_types if types else None) for rule in rules]
        for rules in ((scope.allow_rules, scope.deny_rules) if scope else ([], []))
    )
    return allow or [(None, None)], deny
