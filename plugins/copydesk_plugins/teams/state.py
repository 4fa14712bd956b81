"""How a session stands, worked out from its run's steps and orders alike for the workflow and its readers."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from copydesk import Order, Outcome, from_json
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.job import Inputs
from copydesk_plugins.teams.ledger import BusMessage, Feedback, Result, Roster
from copydesk_plugins.teams.plans.graph import Graph, Status
from copydesk_plugins.teams.plans.plan import Plan, stored_plan
from copydesk_plugins.teams.replies import EVERYONE


class State:
    def __init__(self, inputs: Inputs, outcomes: Mapping[str, Outcome], orders: Sequence[Order]) -> None:
        done = {name: each.output for name, each in outcomes.items() if each.error is None}
        self.inputs = inputs
        self.agents = from_json(Roster, done[ledger.ROSTER]).agents if ledger.ROSTER in done else []
        self.has_begun = ledger.BEGIN in done
        self.outcomes = {
            name.removeprefix(ledger.TASK): each
            for name, each in outcomes.items()
            if name.startswith(ledger.TASK)
        }
        results = {
            key: from_json(Result, each.output) for key, each in self.outcomes.items() if not each.error
        }
        self.results = dict(sorted(results.items(), key=lambda pair: pair[1].finished_at))
        self._orders = orders
        self._planned_at: datetime | None = None
        self.initial_plan = self.plan = Plan(tasks=[])
        if planning := done.get(ledger.PLANNING):
            self._planned_at = datetime.fromisoformat(planning["at"])
            self.initial_plan = stored_plan(planning["plan"])
            edits = [order.value for order in self._named(ledger.PLAN)]
            # In sessions of earlier versions, `BEGIN` holds the plan, and later edits did not count.
            self.plan = stored_plan(done.get(ledger.BEGIN) or [planning["plan"], *edits][-1])
        self.graph = Graph(self.plan)
        self.verdicts = self._verdicts()

    @property
    def is_paused(self) -> bool:
        controls = self._named(ledger.CONTROL)
        if controls and controls[-1].value == "pause":
            return True
        # Resuming a pause during the planning does not pass a plan that nobody has seen.
        planned_at = self._planned_at
        return self.inputs.plan_only and planned_at is not None and all(c.at < planned_at for c in controls)

    def statuses(self, running: Iterable[str] = ()) -> dict[str, Status]:
        known: dict[str, Status] = dict.fromkeys(running, "running")
        for key, outcome in self.outcomes.items():
            known[key] = "failed" if outcome.error else "completed"
        return self.graph.statuses(known)

    def ready(self) -> list[str]:
        """The tasks that have not ended and wait for no other, in the plan's order."""
        statuses = self.statuses()
        return [key for key in self.graph.needs if statuses[key] == "ready"]

    def unapproved(self) -> list[str]:
        return [key for key in self.ready() if key not in self.verdicts] if self.inputs.approvals else []

    def failed(self) -> list[str]:
        return [key for key in self.graph.needs if key in self.outcomes and key not in self.results]

    def prompts(self) -> dict[str, str]:
        """The system prompts that were replaced, by agent. The latest change holds."""
        changes = [
            (order.at, order.value["agent"], order.value["text"]) for order in self._named(ledger.PROMPT)
        ]
        for result in self.results.values():
            changes += [(result.finished_at, each.agent, each.system_prompt) for each in result.prompts]
        planned = {each.agent: each.system_prompt for each in self.plan.team.prompts}
        return planned | {agent: text for _, agent, text in sorted(changes, key=lambda change: change[0])}

    def topics(self) -> dict[str, list[str]]:
        """What each agent hears."""
        chosen: dict[str, list[str]] = defaultdict(list)
        for each in self.plan.team.subscriptions:
            chosen[each.agent] += each.topics
        for result in self.results.values():
            chosen[result.agent] += result.subscribe
        return {
            agent.name: list(dict.fromkeys([EVERYONE, agent.name.lower(), *chosen[agent.name]]))
            for agent in self.agents
        }

    def messages(self) -> list[BusMessage]:
        sent = [BusMessage(**order.value, at=order.at) for order in self._named(ledger.MESSAGE)]
        for key, result in self.results.items():
            sent += [
                BusMessage(
                    topic=post.topic, text=post.text, sender=result.agent, task_id=key, at=result.finished_at
                )
                for post in result.messages
            ]
        return sorted(sent, key=lambda message: message.at)

    def feedback(self) -> list[Feedback]:
        return [Feedback(**order.value, at=order.at) for order in self._named(ledger.FEEDBACK)]

    def _named(self, name: str) -> list[Order]:
        return [order for order in self._orders if order.name == name]

    def _verdicts(self) -> dict[str, str]:
        verdicts: dict[str, str] = {}
        for order in self._orders:
            if order.name.startswith(ledger.APPROVAL):
                verdicts.setdefault(order.name.removeprefix(ledger.APPROVAL), order.value)
            elif order.name == ledger.PLAN:  # What was approved may have changed.
                verdicts = {}
            elif order.name == ledger.RETRY:  # A rejected task is asked about again.
                verdicts = {
                    key: verdict
                    for key, verdict in verdicts.items()
                    if verdict == "approve" or ledger.TASK + key not in order.value
                }
        return verdicts
