"""Which agents somebody may use, and why."""

import dataclasses
from collections.abc import Sequence
from uuid import UUID, uuid4

from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.lookup import get_user
from copydesk.accounts.users import Group, Role, User
from copydesk.agents.access import Access, Place, decide_agent, explain, granted_servers
from copydesk.agents.agent import AGENT, Agent
from copydesk.cancellation import Cancellation
from copydesk.definitions.definition import Definition
from copydesk.definitions.lookup import get_record, sight
from copydesk.definitions.store import Search
from copydesk.errors import Forbidden
from copydesk.mounts.service import Mounts
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.storage import Database, UnitOfWork
from copydesk.subagents.access import explain_subagent, named_subagents

MAX_ON_A_SURFACE = 1000


class Agents:
    def __init__(self, database: Database, registry: Registry, mounts: Mounts) -> None:
        self._mounts = mounts
        self._database = database
        self._registry = registry

    def access(
        self, actor: Actor, key: str, place: Place, user: str | None = None, group_ids: Sequence[UUID] = ()
    ) -> Access:
        """For the actor, for another user, or for an editor in these groups, which need not exist."""
        with self._database.read() as uow:
            agent = AGENT.definition(get_record(uow, AGENT, key, sight(actor, AGENT)))
            sees_all = not actor.is_member
            if user:
                actor.require(Right.ADMINISTER)
                actor = Actor(get_user(uow, user))
            elif group_ids:
                actor = _editor_in(uow, actor, group_ids)
            named, switches = named_subagents(uow, agent.body), read_policy(uow).tools
        self._registry.catch_up()
        granted = self._mounts.tools(actor, granted_servers(agent.body, actor), Cancellation())
        known = [tool for server in self._mounts.known(actor) for tool in server.tools]
        mounted = {tool.id: tool for tool in (*known, *granted)}
        tools = [*self._registry.tools.values(), *mounted.values()]
        subagents = (explain_subagent(each, agent, actor, tools, switches) for each in named)
        return dataclasses.replace(
            explain(agent.body, actor, place, self._registry, tools, switches),
            subagents=[each for each in subagents if each.allowed or sees_all],
        )

    def offered(self, actor: Actor, place: Place) -> list[Definition[Agent]]:
        """Those that the actor may use on a surface, or without one all that are not hidden, by name."""
        keys = {"surfaceId": place.surface_id.casefold()} if place.surface_id else {}
        with self._database.read() as uow:
            records = uow.definitions.listing(Search(AGENT.name, keys), 0, MAX_ON_A_SURFACE).items
        agents = (each for each in map(AGENT.definition, records) if place.surface_id or not each.body.hidden)
        return [each for each in agents if decide_agent(each.body, actor, place, self._registry).allowed]


def usable_agent(
    uow: UnitOfWork, actor: Actor, key: str, place: Place, registry: Registry
) -> Definition[Agent]:
    actor.require(Right.RUN)
    agent = AGENT.definition(get_record(uow, AGENT, key, sight(actor, AGENT)))
    decision = decide_agent(agent.body, actor, place, registry)
    if not decision.allowed:
        raise Forbidden(
            f"The agent {agent.alias!r} cannot run here. {decision.reason} Ask an admin.",
            code=None if agent.body.is_active else "agent_not_active",
        )
    return agent


def _editor_in(uow: UnitOfWork, actor: Actor, group_ids: Sequence[UUID]) -> Actor:
    # Only admins may learn what other people's groups are called, and what they reach.
    is_admin = actor.decide(Right.ADMINISTER).allowed
    groups = uow.accounts.groups_matching((), group_ids) if is_admin else actor.user.groups
    known = {group.id: group for group in groups}
    groups = [known.get(each) or Group(id=each, alias=str(each), name=str(each)) for each in group_ids]
    return Actor(User(id=uuid4(), username="The user", role=Role.EDITOR, groups=groups))
