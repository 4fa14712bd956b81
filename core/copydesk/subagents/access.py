"""Whom an agent may delegate to, and with which tools."""

from collections.abc import Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor, Decision
from copydesk.agents.access import SubagentAccess, decide_tool, decide_user
from copydesk.agents.agent import AGENT, Agent
from copydesk.definitions.definition import Definition
from copydesk.storage import UnitOfWork
from copydesk.tools.availability import Switches
from copydesk.tools.tool import Tool

MAX_DEPTH = 3
"""How many subagents may work one for another."""


def named_subagents(uow: UnitOfWork, agent: Agent) -> list[Definition[Agent]]:
    records = uow.definitions.by_ids(set(agent.subagent_ids)) if agent.subagent_ids else {}
    return [AGENT.definition(records[each]) for each in dict.fromkeys(agent.subagent_ids) if each in records]


def decide_subagent(subagent: Definition[Agent], actor: Actor, chain: Sequence[UUID]) -> Decision:
    """`chain` holds the agents at work, from the run's own to the one that would delegate."""
    if subagent.id in chain:
        return Decision(False, "It would be working for itself.")
    if len(chain) > MAX_DEPTH:
        return Decision(False, f"Subagents go {MAX_DEPTH} levels deep.")
    if subagent.body.agent_type != "standard":
        return Decision(False, "Only a standard agent can be a subagent.")
    return decide_user(subagent.body, actor)


def usable_subagents(
    uow: UnitOfWork, agent: Agent, actor: Actor, chain: Sequence[UUID]
) -> list[Definition[Agent]]:
    return [each for each in named_subagents(uow, agent) if decide_subagent(each, actor, chain).allowed]


def explain_subagent(
    subagent: Definition[Agent],
    parent: Definition[Agent],
    actor: Actor,
    tools: Sequence[Tool],
    switches: Switches,
) -> SubagentAccess:
    decision = decide_subagent(subagent, actor, [parent.id])
    tool_ids = sorted(
        tool.id
        for tool in tools
        if decision.allowed
        and all(decide_tool(each.body, tool, actor, switches).allowed for each in (parent, subagent))
    )
    return SubagentAccess(subagent.id, subagent.alias, decision.allowed, decision.reason, tool_ids)
