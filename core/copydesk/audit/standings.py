"""How much of each budget is spent."""

import functools
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from copydesk.accounts.users import User
from copydesk.agents.agent import AGENT, Agent
from copydesk.audit.queries import UsageQuery
from copydesk.budgets.budget import Budget, Limit, Spending
from copydesk.definitions.definition import Definition
from copydesk.definitions.store import Search
from copydesk.policy import Policy
from copydesk.storage import UnitOfWork
from copydesk.values import now

HolderType = Literal["user", "agent"]


@dataclass(frozen=True)
class Holder:
    type: HolderType
    id: UUID
    name: str
    budget: Budget


@dataclass(frozen=True, kw_only=True)
class Standing:
    type: HolderType
    id: UUID
    name: str
    period: Literal["day", "month"]
    since: Annotated[datetime, "When this period began."]
    limit: Limit
    spent: Spending
    is_reached: bool
    currency: str


def user_holders(users: Iterable[User], policy: Policy) -> list[Holder]:
    return [Holder("user", u.id, u.username, budget) for u in users if (budget := policy.budget_of(u))]


def all_holders(uow: UnitOfWork, policy: Policy) -> Iterator[Holder]:
    yield from user_holders(uow.accounts.users(0, sys.maxsize).items, policy)
    yield from agent_holders(budgeted_agents(uow))


def budgeted_agents(uow: UnitOfWork) -> list[Definition[Agent]]:
    records = uow.definitions.listing(Search(AGENT.name), 0, sys.maxsize).items
    # Few agents have a budget, and loading a body is slow.
    return [
        AGENT.definition(each) for each in records if each.body.get("budget") or each.body.get("runBudget")
    ]


def agent_holders(agents: Iterable[Definition[Agent]]) -> list[Holder]:
    return [Holder("agent", each.id, each.alias, each.body.budget) for each in agents if each.body.budget]


def standings(uow: UnitOfWork, holders: Iterable[Holder], currency: str) -> Iterator[Standing]:
    moment = now()

    @functools.cache  # One query for each type and period, however many holders there are.
    def spending(holder_type: HolderType, since: datetime) -> dict[str, Spending]:
        shares = uow.usage.sums_by(holder_type, UsageQuery(from_=since, to=moment))
        return {share.key: Spending(share.sums.total_tokens, share.sums.cost) for share in shares}

    for holder in holders:
        budget, since = holder.budget, holder.budget.start(moment)
        spent = spending(holder.type, since).get(str(holder.id), Spending())
        yield Standing(
            type=holder.type,
            id=holder.id,
            name=holder.name,
            period=budget.period,
            since=since,
            limit=budget,
            spent=spent,
            is_reached=budget.is_reached(spent),
            currency=currency,
        )
