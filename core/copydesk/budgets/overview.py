"""Every budget that applies to somebody, and how far each is spent."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import Agent
from copydesk.audit.standings import Standing, agent_holders, budgeted_agents, standings, user_holders
from copydesk.budgets.budget import Budget
from copydesk.definitions.definition import Definition
from copydesk.definitions.store import Search
from copydesk.policy import read_policy
from copydesk.providers.profiles import PROFILE
from copydesk.storage import Database


@dataclass(frozen=True, kw_only=True)
class Overview:
    users: Sequence[Standing]
    """The nearest to their limits first."""
    agents: Sequence[tuple[Definition[Agent], Standing | None]]
    """One that limits only each of its runs has no standing."""
    user_default: Budget | None
    member_default: Budget | None
    """The defaults are for admins only."""


@dataclass(frozen=True)
class Pricing:
    """The site's profiles, by name."""

    priced: list[str]
    unpriced: list[str]


class Budgets:
    def __init__(self, database: Database) -> None:
        self._database = database

    def overview(self, actor: Actor) -> Overview:
        """An admin sees everyone's. Others see their own and, if they are not members, the agents'."""
        sees_all = actor.decide(Right.ADMINISTER).allowed
        with self._database.read() as uow:
            policy = read_policy(uow)
            users = uow.accounts.users(0, sys.maxsize).items if sees_all else [actor.user]
            agents = [] if actor.is_member else budgeted_agents(uow)
            of_agents = {each.id: each for each in standings(uow, agent_holders(agents), policy.currency)}
            of_users = standings(uow, user_holders(users, policy), policy.currency)
            return Overview(
                users=sorted(of_users, key=lambda each: -each.limit.share(each.spent)),
                agents=[(agent, of_agents.get(agent.id)) for agent in agents],
                user_default=policy.user_budget if sees_all else None,
                member_default=policy.member_budget if sees_all else None,
            )

    def pricing(self, actor: Actor) -> Pricing:
        """A member may not know the site's profiles, and gets none."""
        with self._database.read() as uow:
            take = 0 if actor.is_member else sys.maxsize
            profiles = uow.definitions.listing(Search(PROFILE.name), 0, take).items
        return Pricing(
            priced=[each.name for each in profiles if each.body.get("price")],
            unpriced=[each.name for each in profiles if not each.body.get("price")],
        )
