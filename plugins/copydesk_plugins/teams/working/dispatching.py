"""Starting each task the moment that it may start."""

import functools
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from copydesk import CopydeskError, Flow, Waiting
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.state import State
from copydesk_plugins.teams.working.tasks import do_task

SECONDS_BETWEEN_LOOKS = 0.2
"""How soon an order is heeded while no task ends."""


class Dispatcher:
    """For one attempt at a run."""

    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._running: dict[Future[Any], str] = {}
        self._taken: set[str] = set()
        self._halted: list[Waiting] = []
        """Of tasks that need a tool approved, or more budget."""
        self._seen = (-1, -1)

    def carry_out(self) -> State:
        """Return when no task is left that could run, or raise `Waiting`."""
        with ThreadPoolExecutor(self._flow.settings.concurrency, "team-task") as pool:
            while True:
                self._look()
                if not self._state.has_begun and self._startable():
                    self._flow.step(ledger.BEGIN, lambda _: None, logged=True)
                    self._look()  # For an edit to the plan that came just in time.
                if not self._state.is_paused:
                    self._announce_approvals()
                    self._start_tasks(pool)
                if not self._running:
                    break
                for ended in wait(self._running, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
                    self._collect(ended)
        if self._state.ready():
            self._wait()
        return self._state

    def _look(self) -> None:
        outcomes, orders = self._flow.outcomes(), self._flow.orders()
        if (seen := (len(outcomes), len(orders))) != self._seen:
            self._seen, self._state = seen, State(self._flow.inputs, outcomes, orders)
            self._retries = sum(order.name in (ledger.RETRY, ledger.PLAN) for order in orders)

    def _announce_approvals(self) -> None:
        for key in self._state.unapproved():
            self._flow.notify(f"{ledger.APPROVAL}{key}:{self._retries}", self._question(key))

    def _start_tasks(self, pool: ThreadPoolExecutor) -> None:
        room = self._flow.settings.concurrency - len(self._running)
        for key in self._startable()[:room]:
            self._taken.add(key)
            work = functools.partial(do_task, self._flow, self._state, key)
            self._running[pool.submit(self._flow.step, ledger.TASK + key, work, logged=True)] = key

    def _startable(self) -> list[str]:
        held = {*self._taken, *self._state.unapproved()}
        return [] if self._state.is_paused else [key for key in self._state.ready() if key not in held]

    def _collect(self, ended: Future[Any]) -> None:
        key = self._running.pop(ended)
        try:
            ended.result()
        except Waiting as halt:
            self._halted.append(halt)
        except CopydeskError:
            if ledger.TASK + key not in self._flow.outcomes():  # Then it is the run that has failed.
                raise

    def _wait(self) -> None:
        state = self._state
        if state.is_paused:
            text = "The team is paused." if state.has_begun else "The plan is ready to be checked."
            self._flow.wait(ledger.CONTROL, text, ["resume"])
        if self._halted:
            raise self._halted[0]
        key = state.unapproved()[0]
        self._flow.wait(ledger.APPROVAL + key, self._question(key), ["approve", "reject"], approval=True)

    def _question(self, key: str) -> str:
        task = self._state.graph.tasks[key]
        return f"May {task.agent} start the task {key}? {task.description:.500}"
