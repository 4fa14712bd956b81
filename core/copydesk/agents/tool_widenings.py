"""The tools that a change gives an agent, judged by what the names stand for and not by their spelling."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING
from uuid import UUID

from copydesk.definitions.callouts import spellings
from copydesk.plugins.registry import Registry
from copydesk.runs.workflow import scopes_of
from copydesk.tools.names import Power, ToolNames

if TYPE_CHECKING:
    from copydesk.agents.agent import GroupPermissions, OrchestratedConfig, StandardConfig


def gained_tools(
    old: "StandardConfig | None", new: "StandardConfig", registry: Registry, alias: Callable[[UUID], str]
) -> Iterator[str]:
    names = ToolNames.of(registry.tools)
    old_groups, new_groups = old.user_group_permissions if old else {}, new.user_group_permissions
    had, has = _granted(names, old), _granted(names, new)
    for what, _ in _beyond(names, new.allowed_tool_ids, new.allowed_tool_scope_ids, had):
        yield f"It gains {what}."
    for key, group in new_groups.items():
        no_news = had | has | _granted(names, old_groups.get(key)) | _denied(names, group)
        for what, _ in _beyond(names, group.allowed_tool_ids, group.allowed_tool_scope_ids, no_news):
            yield f"It gains {what} for the group {alias(key)!r}."
    # A user may be in several groups, so one group's denial also holds back what another is granted.
    on_offer = has.union(*(_granted(names, group) for group in new_groups.values()))
    for key, group in old_groups.items():
        kept = _denied(names, new_groups.get(key))
        for what, freed in _beyond(names, group.denied_tool_ids, group.denied_tool_scope_ids, kept):
            if names.may_overlap(freed, on_offer):
                yield f"It no longer denies {what} to the group {alias(key)!r}."


def gained_workflow(
    old: "OrchestratedConfig | None", new: "OrchestratedConfig", registry: Registry
) -> Iterator[str]:
    was, now = (old and old.workflow_id) or "", new.workflow_id
    if now and now.casefold() != was.casefold():
        yield f"It runs the workflow {now!r}" + (f" instead of {was!r}." if was else ".")
    had, has = (spellings(workflow_scopes(each, registry) if each else ()) for each in (old, new))
    yield from (f"Its workflow gains the tool scope {has[key]!r}." for key in has if key not in had)


def workflow_scopes(config: "OrchestratedConfig", registry: Registry) -> list[str]:
    workflow = registry.workflows.get((config.workflow_id or "").casefold())
    return scopes_of(workflow, config.settings) if workflow else []


def _granted(names: ToolNames, lists: "StandardConfig | GroupPermissions | None") -> set[Power]:
    return names.powers(lists.allowed_tool_ids, lists.allowed_tool_scope_ids) if lists else set()


def _denied(names: ToolNames, lists: "GroupPermissions | None") -> set[Power]:
    return names.powers(lists.denied_tool_ids, lists.denied_tool_scope_ids) if lists else set()


def _beyond(
    names: ToolNames, ids: list[str], scopes: list[str], known: set[Power]
) -> Iterator[tuple[str, set[Power]]]:
    """Each name that stands for more than `known` and the names before it, with what it adds."""
    for name in scopes:
        if more := names.powers(scopes=[name]) - known:
            known = known | more
            yield f"the tool scope {name!r}", more
    for name in ids:
        if more := names.powers([name]) - known:
            known = known | more
            yield f"the tool {name!r}", more
