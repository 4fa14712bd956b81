"""Where an agent may be used, and with which tools. Every answer comes with its reason."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated
from uuid import UUID

from copydesk.accounts.actor import Actor, Decision, Right
from copydesk.agents.agent import Agent, GroupPermissions, OrchestratedConfig, ScopeRule
from copydesk.agents.surfaces import Surface
from copydesk.agents.tool_widenings import workflow_scopes
from copydesk.mounts.names import aliases_in, is_mounted
from copydesk.plugins.registry import Registry
from copydesk.tools.availability import Switches, decide_availability
from copydesk.tools.client import ClientTool
from copydesk.tools.names import EVERY_SCOPE
from copydesk.tools.tool import Tool


@dataclass(frozen=True, kw_only=True)
class Place:
    """Where a user stands. Without a surface, neither surfaces nor scope rules apply."""

    surface_id: str | None = None
    section: str | None = None
    entity_type: str | None = None


@dataclass(frozen=True)
class ToolAccess:
    id: str
    allowed: bool
    reason: str
    needs_approval: bool


@dataclass(frozen=True)
class SubagentAccess:
    id: UUID
    alias: str
    allowed: bool
    reason: str
    tool_ids: Annotated[list[str], "Those that it has while it works for this agent and user."]


@dataclass(frozen=True)
class Access:
    available: bool
    reason: str
    tools: list[ToolAccess]
    workflow_scope_ids: list[str]
    content_roots: Annotated[list[str], "The subtrees of the site that it reaches for this user."]
    subagents: list[SubagentAccess] = field(default_factory=list)


def explain(
    agent: Agent, actor: Actor, place: Place, registry: Registry, tools: Iterable[Tool], switches: Switches
) -> Access:
    available, decided = decide_agent(agent, actor, place, registry), []
    for tool in sorted(tools, key=lambda tool: tool.id):
        decision = decide_tool(agent, tool, actor, switches)
        decided.append(ToolAccess(tool.id, decision.allowed, decision.reason, tool.destructive))
    scopes = workflow_scopes(agent.config, registry) if isinstance(agent.config, OrchestratedConfig) else []
    return Access(available.allowed, available.reason, decided, scopes, list(actor.reach().roots))


def decide_agent(agent: Agent, actor: Actor, place: Place, registry: Registry) -> Decision:
    who = decide_user(agent, actor)
    where = _decide_place(agent, place, registry) if who.allowed else who
    return Decision(True, f"{who.reason} {where.reason}") if where.allowed else where


def decide_user(agent: Agent, actor: Actor) -> Decision:
    name, right = actor.user.username, actor.decide(Right.RUN)
    if not agent.is_active:
        return Decision(False, "It is switched off.")
    if actor.is_member and not agent.open_to_members:
        return Decision(False, f"It is not open to members, and {name} is one.")
    if not right.allowed or not agent.group_ids or actor.is_admin:
        return right
    for group in actor.user.groups:
        if group.id in agent.group_ids:
            return Decision(True, f"It is open to the group {group.alias!r}.")
    return Decision(False, f"It is limited to groups that {name} is not in.")


def _decide_place(agent: Agent, place: Place, registry: Registry) -> Decision:
    if not place.surface_id:
        return Decision(True, "No surface was named, so scope rules do not apply.")
    if not _holds(agent.surface_ids, place.surface_id):
        return Decision(False, f"It is not offered on the surface {place.surface_id!r}.")
    if agent.scope is None:
        return Decision(True, "It has no scope rules.")
    surface = registry.surfaces.get(place.surface_id.casefold(), Surface(id=place.surface_id))
    for rules, allowed, verb in (
        (agent.scope.deny_rules, False, "Deny"),
        (agent.scope.allow_rules, True, "Allow"),
    ):
        for number, rule in enumerate(rules, 1):
            if _matches(rule, surface, place):
                return Decision(allowed, f"{verb} rule {number} matches.")
    if agent.scope.allow_rules:
        return Decision(False, "No allow rule matches.")
    return Decision(True, "No deny rule matches, and it has no allow rules.")


def _matches(rule: ScopeRule, surface: Surface, place: Place) -> bool:
    dimensions = (
        ("section", rule.sections, place.section),
        ("entityType", rule.entity_types, place.entity_type),
    )
    return all(
        not listed or not surface.looks_at(name) or _holds(listed, value)
        for name, listed, value in dimensions
    )


def decide_tool(agent: Agent, tool: Tool | ClientTool, actor: Actor, switches: Switches) -> Decision:
    """Of what the site makes available: agent grants and group grants, less group denials."""
    if isinstance(tool, Tool) and not (available := decide_availability(tool, switches)).allowed:
        return available
    if isinstance(tool, Tool) and tool.system:
        return Decision(True, "It is a system tool.")
    config = agent.config
    if isinstance(config, OrchestratedConfig):
        return Decision(False, "An orchestrated agent has only system tools.")
    own = GroupPermissions(
        allowed_tool_ids=config.allowed_tool_ids, allowed_tool_scope_ids=config.allowed_tool_scope_ids
    )
    sources = {"The agent": own} | {
        f"The group {group.alias!r}": config.user_group_permissions[group.id]
        for group in actor.user.groups
        if group.id in config.user_group_permissions
    }
    for source, lists in sources.items():
        if how := _named(tool, lists.denied_tool_ids, lists.denied_tool_scope_ids):
            return Decision(False, f"{source} denies {how}.")
    for source, lists in sources.items():
        if how := _named(tool, lists.allowed_tool_ids, lists.allowed_tool_scope_ids):
            return Decision(True, f"{source} grants {how}.")
    if isinstance(tool, ClientTool) and not tool.needs_grant:
        return Decision(True, "It is the client's own.")
    return Decision(False, f"Nothing grants it or its scope {tool.scope!r}.")


def decide_member_tool(scopes: list[str], tool: Tool | ClientTool) -> Decision:
    """Whether a workflow with these scopes lets its members have the tool."""
    if isinstance(tool, Tool) and (tool.system or _named(tool, [], scopes)):
        return Decision(True, "The workflow allows it.")
    return Decision(False, f"The workflow lacks its scope {tool.scope!r}.")


def granted_servers(agent: Agent, actor: Actor) -> set[str]:
    """The aliases of the MCP servers that could have a tool for this user, known without asking any."""
    config = agent.config
    if isinstance(config, OrchestratedConfig):
        return set()
    groups = [lists for key, lists in config.user_group_permissions.items() if key in actor.group_ids]
    granted = aliases_in(config.allowed_tool_ids, config.allowed_tool_scope_ids).union(
        *(aliases_in(lists.allowed_tool_ids, lists.allowed_tool_scope_ids) for lists in groups)
    )
    return granted.difference(*(aliases_in((), lists.denied_tool_scope_ids) for lists in groups))


def _named(tool: Tool | ClientTool, ids: list[str], scopes: list[str]) -> str | None:
    aliases, other_scopes = (tool.aliases, tool.scope_aliases) if isinstance(tool, Tool) else ((), ())
    for name in (tool.id, *aliases) if ids else ():
        if _holds(ids, name):
            return "it" if name == tool.id else f"it as {name!r}"
    for scope in (tool.scope, *other_scopes) if scopes else ():
        if _holds(scopes, scope):
            return f"its scope {scope!r}"
    if _holds(scopes, EVERY_SCOPE) and isinstance(tool, Tool) and not is_mounted(tool.id):
        return "every plugin's tools"
    return None


def _holds(names: Iterable[str], wanted: str | None) -> bool:
    return wanted is not None and wanted.casefold() in map(str.casefold, names)
