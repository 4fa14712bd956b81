"""Keeping a run within every budget that applies to it."""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from copydesk.agents.agent import Agent
from copydesk.budgets.budget import Budget, Limit, Spending
from copydesk.policy import read_policy
from copydesk.runs.journal import Journal
from copydesk.runs.run import Question, Run, Waiting
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

REREAD_SECONDS = 1
OWN_BUDGET = "The run's budget"


@dataclass(frozen=True)
class _Account:
    name: str
    limit: Limit
    spent: Callable[[UnitOfWork], Spending]
    cure: str


class Purse:
    """Shared by a run's steps. A call that is under way counts as what it is expected to take."""

    def __init__(
        self, database: Database, run: Run, journal: Journal, agent_now: Callable[[UnitOfWork], Agent]
    ) -> None:
        self.outer: Purse | None = None
        """For a subagent, that of the agent that it works for."""
        self._database = database
        self._run = run
        self._journal = journal
        self._agent_now = agent_now
        self._changed = threading.Condition()
        self._promised: list[Spending] = []
        self._accounts: list[_Account] = []
        self._currency = ""
        self._read_at = -float("inf")

    @contextlib.contextmanager
    def allowance(self, expected: Spending, unpriced_profile: str | None) -> Iterator[None]:
        """Raise `Waiting` if a budget is spent. If calls under way may spend one, wait and see."""
        outer = self.outer.allowance(expected, unpriced_profile) if self.outer else contextlib.nullcontext()
        with outer, self._promising(expected, unpriced_profile):
            yield

    @contextlib.contextmanager
    def _promising(self, expected: Spending, unpriced_profile: str | None) -> Iterator[None]:
        with self._changed:
            while not self._has_room():
                self._changed.wait(REREAD_SECONDS)
            if unpriced_profile and any(account.limit.cost is not None for account in self._accounts):
                self._journal.warn(
                    f"The profile {unpriced_profile!r} has no price, so no budget in money counts it."
                )
            self._promised.append(expected)
        try:
            yield
        finally:
            with self._changed:
                self._promised.remove(expected)
                self._changed.notify_all()

    def open_accounts(self, uow: UnitOfWork) -> None:
        """Read which budgets apply."""
        self._accounts, self._read_at = list(self._accounts_in(uow)), time.monotonic()

    def _has_room(self) -> bool:
        if time.monotonic() - self._read_at > REREAD_SECONDS:
            with self._database.read() as uow:
                self.open_accounts(uow)
        if not self._accounts:
            return True
        self._journal.flush()
        with self._database.read() as uow:
            balances = [(account, account.spent(uow)) for account in self._accounts]
        for account, spent in balances:
            if account.limit.is_reached(spent):
                raise Waiting(
                    Question(reason="budget", name=account.name, text=self._explain(account, spent))
                )
        # The other workers of a sweep are taken to have as much under way as this one.
        seat = self._journal.seat
        promised = self._promised * (seat.crew_size() if seat else 1)
        return not any(account.limit.is_reached(sum(promised, spent)) for account, spent in balances)

    def _accounts_in(self, uow: UnitOfWork) -> Iterator[_Account]:
        run, policy, agent = self._run, read_policy(uow), self._agent_now(uow)
        user, alias = uow.accounts.user(run.user_id), repr(run.feature.alias)
        self._currency = policy.currency

        def by_run(uow: UnitOfWork) -> Spending:
            return uow.usage.spent_as_subagent(run.agent_id, run.id) if self.outer else uow.runs.spent(run.id)

        if run.request.budget:
            yield _Account(OWN_BUDGET, run.request.budget, by_run, "Resume it with a larger one")
        if agent.run_budget:
            cure = "Ask an admin to raise the agent's runBudget"
            yield _Account(f"The budget for one run of {alias}", agent.run_budget, by_run, cure)
        if shared := agent.budget:
            yield _periodic(
                _agent(run.feature.alias),
                shared,
                lambda uow: uow.usage.spent_by_feature(run.feature.id, shared.start(now())),
            )
        if user and not self.outer and (own := policy.budget_of(user)):
            yield _periodic(
                user.username, own, lambda uow: uow.usage.spent_by_user(user.id, own.start(now()))
            )

    def _explain(self, account: _Account, spent: Spending) -> str:
        limit = account.limit
        if limit.tokens is not None and spent.tokens >= limit.tokens:
            amount = f"{spent.tokens:,} of {limit.tokens:,} tokens"
        else:
            amount = f"{spent.cost:,.6g} of {limit.cost:,.6g} {self._currency}"
        return f"{account.name} is spent: {amount}. {account.cure}."


def is_held_by(run: Run, holder_type: str, name: str) -> bool:
    """Whether it waits for the daily or monthly budget of this user or agent."""
    whose = _agent(name) if holder_type == "agent" else name
    return bool(run.waiting and run.waiting.name.endswith(f"ly budget of {whose}"))


def _agent(alias: str) -> str:
    return f"the agent {alias!r}"


def _periodic(whose: str, budget: Budget, spent: Callable[[UnitOfWork], Spending]) -> _Account:
    name = f"The {'daily' if budget.period == 'day' else 'monthly'} budget of {whose}"
    return _Account(name, budget, spent, f"Ask an admin to raise it, or wait for the next {budget.period}")
