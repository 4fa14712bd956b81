"""What an agent needs of the site that it is deployed to."""

from collections.abc import Iterator
from itertools import filterfalse
from typing import TYPE_CHECKING, Any
from uuid import UUID

from copydesk import schemas
from copydesk.definitions.callouts import absent
from copydesk.definitions.references import each
from copydesk.errors import InvalidInput
from copydesk.mounts.names import aliases_in, is_mounted
from copydesk.plugins.registry import Registry
from copydesk.schemas import MemberAlias
from copydesk.tools.names import ToolNames

if TYPE_CHECKING:
    from copydesk.agents.agent import Agent, StandardConfig


def lacks(agent: "Agent", registry: Registry) -> Iterator[str]:
    config = agent.config
    if config.TYPE == "orchestrated":
        if config.workflow_id:
            yield from _workflow_lacks(config.workflow_id, config.settings, registry)
        return
    ids, scopes = _named_tools(config)
    names = ToolNames.of(registry.tools)
    yield from absent("tool", filterfalse(is_mounted, ids), names.tools)
    yield from absent("tool scope", filterfalse(is_mounted, scopes), names.scopes)


def denied_groups(agent: "Agent") -> list[UUID]:
    groups = agent.config.user_group_permissions if agent.config.TYPE == "standard" else {}
    return [key for key, group in groups.items() if group.denied_tool_ids or group.denied_tool_scope_ids]


def named_aliases(agent: "Agent", registry: Registry) -> list[tuple[str, str]]:
    if agent.config.TYPE == "standard":
        return [("mcp-server", alias) for alias in sorted(aliases_in(*_named_tools(agent.config)))]
    return [("agent", alias) for alias in member_aliases(agent, registry)]


def member_aliases(agent: "Agent", registry: Registry) -> list[str]:
    """Those of the agents that its workflow's settings name, folded. Faulty settings name none."""
    config = agent.config
    if config.TYPE == "standard":
        return []
    workflow = registry.workflows.get((config.workflow_id or "").casefold())
    if not (workflow and workflow.settings):
        return []
    try:
        settings: Any = schemas.load(workflow.settings, config.settings or {}, "")
    except Exception:  # A plugin's own check may raise anything, which `lacks` reports.
        return []
    marked = (name for name, notes in schemas.markers(workflow.settings).items() if MemberAlias in notes)
    return sorted(
        {str(alias).casefold() for name in marked for alias in each(getattr(settings, name)) if alias}
    )


def _named_tools(config: "StandardConfig") -> tuple[list[str], list[str]]:
    ids, scopes = list(config.allowed_tool_ids), list(config.allowed_tool_scope_ids)
    for group in config.user_group_permissions.values():
        ids += group.allowed_tool_ids + group.denied_tool_ids
        scopes += group.allowed_tool_scope_ids + group.denied_tool_scope_ids
    return ids, scopes


def _workflow_lacks(wanted: str, settings: Any, registry: Registry) -> Iterator[str]:
    workflow = registry.workflows.get(wanted.casefold())
    if workflow is None:
        yield f"the workflow {wanted!r}"
    elif workflow.settings:
        try:
            schemas.load(workflow.settings, {} if settings is None else settings, "", strict=True)
        except Exception as error:  # A plugin's own check may raise anything, and may quote a value.
            keys = ", ".join(filter(None, error.errors)) if isinstance(error, InvalidInput) else ""
            yield f"a workflow {wanted!r} that accepts its settings" + (keys and f" ({keys})")
