"""One session, as it stood when it was opened, and what can be done with it."""

import dataclasses
import functools
from collections.abc import Collection
from datetime import datetime
from typing import Any
from uuid import UUID

from copydesk import Conflict, InvalidInput, NotFound, Workbench, from_json
from copydesk_plugins.teams import ledger
from copydesk_plugins.teams.job import Inputs
from copydesk_plugins.teams.plans.plan import MAX_TEXT_LENGTH, Task, seat_named
from copydesk_plugins.teams.plans.reading import read_plan, topic_of
from copydesk_plugins.teams.replies import EVERYONE
from copydesk_plugins.teams.sessions import view
from copydesk_plugins.teams.sessions.view import ENDED, Command, Loading, SessionStatus, SessionView
from copydesk_plugins.teams.state import State

RATINGS = range(1, 6)
_SHOWN_EVENTS = (
    "run.running",
    "run.waiting",
    "warning",
    "notice",
    "step.ended",
    "order",
    ledger.TASK_STARTED,
)


class Session:
    """A method that changes it returns it as it then is, or raises `Conflict` if it does not fit."""

    def __init__(self, bench: Workbench, run_id: UUID) -> None:
        self.id, self.runs = run_id, bench.runs
        self._bench = bench
        self.run = bench.runs.get(run_id)

    @functools.cached_property
    def state(self) -> State:
        inputs = from_json(Inputs, self.run["request"]["inputs"])
        return State(inputs, self.runs.outcomes(self.run), self.runs.orders(self.run))

    @property
    def status(self) -> SessionStatus:
        status = view.summary_of(self.run).status
        if status in ENDED or status == "paused":
            return status
        return "paused" if self.state.is_paused else "running" if self.state.agents else status

    @property
    def commands(self) -> list[Command]:
        status, is_waiting = self.status, self.run["status"] == "waiting"
        fitting: dict[Command, bool] = {
            "pause": status in ("pending", "running"),
            "resume": status == "paused" and self.state.is_paused,
            "cancel": status not in ENDED,
            "retry": status in ("failed", "cancelled") or (is_waiting and bool(self.state.failed())),
        }
        return [command for command, fits in fitting.items() if fits]

    @property
    def awaiting_approval(self) -> list[str]:
        return [] if self.status in ENDED or self.state.is_paused else self.state.unapproved()

    @property
    def plan_is_editable(self) -> bool:
        state = self.state
        is_held = state.is_paused or (state.inputs.approvals and not state.verdicts)
        return bool(state.plan.tasks) and is_held and not (state.has_begun or self.status in ENDED)

    def view(self) -> SessionView:
        events = self.runs.events(self.run, _SHOWN_EVENTS)
        # Read after them, so that all which it does not show is still to come in the stream.
        return self.again()._view(events)

    def _view(self, events: list[tuple[int, dict[str, Any]]]) -> SessionView:
        state = self.state
        starts, at_work = {}, list[str]()
        for _, event in events:
            if event["type"] == ledger.TASK_STARTED:
                starts[event["task"]] = datetime.fromisoformat(event["at"])
                at_work.append(event["task"])
            elif event["type"] == "run.running":
                at_work = []
        running = at_work if self.run["status"] == "running" or self._waiting_for() == "tool" else []
        summary, last_event = view.summary_of(self.run), events[-1][0] if events else 0
        goal = summary.goal or state.plan.high_level_goal
        return SessionView(
            **vars(dataclasses.replace(summary, status=self.status, goal=goal)),
            commands=self.commands,
            waiting_for=self._waiting_for(),
            loading=self._loading(last_event),
            error=self.run["error"] and self.run["error"]["message"],
            output=self.run["output"],
            warnings=list(
                dict.fromkeys(event["message"] for _, event in events if event["type"] == "warning")
            ),
            plan=state.plan.as_json() if state.plan.tasks else None,
            plan_is_editable=self.plan_is_editable,
            agents=view.agents_of(state),
            tasks=view.tasks_of(state, starts, running, self.awaiting_approval),
            artifacts=[artifact for artifact, _ in view.artifacts_of(state).values()],
            messages=state.messages(),
            feedback=state.feedback(),
            last_event=last_event,
        )

    def control(self, command: Command) -> "Session":
        self._require(command)
        if command == "cancel":
            self.runs.cancel(self.run)
        elif command == "retry":
            self._retry(self.state.failed() if self.run["status"] == "waiting" else None)
        else:
            self.runs.order(self.run, ledger.CONTROL, command)
        return self.again()

    def retry_task(self, key: str) -> "Session":
        if self._task(key).id not in self.state.failed():
            raise Conflict(f"The task {key} has not failed, so it has nothing to retry.")
        if "retry" not in self.commands:
            raise Conflict("Other tasks are still running. Retry when they have ended, or pause the team.")
        self._retry([key])
        return self.again()

    def judge(self, key: str, *, approve: bool) -> "Session":
        if self._task(key).id not in self.awaiting_approval:
            raise Conflict(f"The task {key} is not waiting for approval.")
        verdict = "approve" if approve else "reject"
        self.runs.order(self.run, ledger.APPROVAL + key, verdict, approval=True)
        if (after := self.again()).state.verdicts.get(key) != verdict:
            raise Conflict(f"Someone else has just judged or changed the task {key}. Look at it again.")
        return after

    def replace_plan(self, plan: Any) -> "Session":
        if not self.plan_is_editable:
            raise Conflict(
                "A plan can be edited only while it waits for its first task. Run it in a new session."
            )
        checked = read_plan(plan, self.state.agents)
        self.runs.order(
            self.run, ledger.PLAN, checked.as_json(), wakes=not self.state.is_paused, before_step=ledger.BEGIN
        )
        if (after := self.again()).state.plan != checked:
            raise Conflict("Someone else has just changed the plan, so this edit does not count.")
        return after

    def go_ahead(self, plan: Any = None) -> "Session":
        """Resume, perhaps with another plan."""
        self._require("resume")
        return (self if plan is None else self.replace_plan(plan)).control("resume")

    def replace_prompt(self, agent: str, text: str) -> "Session":
        """For the tasks that start from now on, in this session only."""
        self._require_future()
        return self._note(ledger.PROMPT, agent=self._agent(agent), text=_given(text, "text"))

    def publish(self, text: str, topic: str = EVERYONE) -> "Session":
        self._require_future()
        sender, topic = self._bench.user["username"], topic_of(topic) or EVERYONE
        return self._note(ledger.MESSAGE, topic=topic, text=_given(text, "text"), sender=sender)

    def give_feedback(
        self, rating: int | None, comment: str = "", *, task_id: str | None = None, agent: str | None = None
    ) -> "Session":
        if rating not in RATINGS if rating is not None else not comment.strip():
            message = "Give a rating from 1 to 5, a comment, or both."
            raise InvalidInput(message, errors={"rating": [message]})
        task = self._task(task_id) if task_id else None
        return self._note(
            ledger.FEEDBACK,
            task_id=task and task.id,
            agent=self._agent(agent) if agent else task and task.agent,
            rating=rating,
            comment=comment.strip() and _given(comment, "comment"),
            author=self._bench.user["username"],
        )

    def again(self) -> "Session":
        return Session(self._bench, self.id)

    def _waiting_for(self) -> Any:
        if not (question := self.run["waiting"]):
            return None
        return "tool" if question["call"] else {"pause": "resume"}.get(question["reason"], question["reason"])

    def _loading(self, after: int) -> Loading | None:
        reports = self.runs.events(self.run, ["progress"], after) if self.run["status"] == "running" else []
        if not reports:
            return None
        number, latest = reports[-1]
        if latest["done"] == latest["total"] or self.runs.events(self.run, after=number):
            return None
        return Loading(what=latest["what"], done=latest["done"], total=latest["total"])

    def _require(self, command: Command) -> None:
        if command not in self.commands:
            reason = f" {self.run['waiting']['text']}" if self.run["waiting"] else ""
            fitting = f" It takes: {', '.join(self.commands)}." if self.commands else ""
            raise Conflict(f"The session is {self.status}, so {command} does not fit.{reason}{fitting}")

    def _require_future(self) -> None:
        if self.status == "completed":
            raise Conflict("The session has completed, so no task is left to heed this.")

    def _retry(self, keys: Collection[str] | None) -> None:
        state = self.state
        # A pause does not outlast the session's end, but a plan that was never passed must still be.
        if self.status in ENDED and state.is_paused and (state.has_begun or not state.inputs.plan_only):
            self.runs.order(self.run, ledger.CONTROL, "resume")
        self.runs.retry(self.run, keys and [ledger.TASK + key for key in keys])

    def _note(self, name: str, /, **value: Any) -> "Session":
        self.runs.order(self.run, name, value, wakes=False)
        return self.again()

    def _task(self, key: str) -> Task:
        if key not in self.state.graph.tasks:
            raise NotFound(f"The plan has no task {key[:100]!r}.", code="task_not_found")
        return self.state.graph.tasks[key]

    def _agent(self, name: str) -> str:
        if not (seat := seat_named(self.state.agents, name)):
            known = ", ".join(agent.name for agent in self.state.agents) or "nobody yet"
            raise NotFound(f"The team has no agent {name[:100]!r}. It has {known}.", code="agent_not_found")
        return seat.name


def _given(text: str, field: str) -> str:
    if not 0 < len(text.strip()) <= MAX_TEXT_LENGTH:
        message = f"Give a {field} of 1 to {MAX_TEXT_LENGTH:,} characters."
        raise InvalidInput(message, errors={field: [message]})
    return text.strip()
