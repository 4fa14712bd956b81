"""Starting, watching and steering runs."""

import dataclasses
import time
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import UUID, uuid5

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.agents.access import decide_user
from copydesk.agents.agent import AGENT, Agent
from copydesk.budgets.budget import Limit
from copydesk.definitions.definition import Definition
from copydesk.definitions.store import Search
from copydesk.errors import Conflict
from copydesk.plugins.registry import Registry
from copydesk.runs.admission import admit, requested_agent
from copydesk.runs.answers import oversees, record_answer, record_order, visible_run
from copydesk.runs.citations import Retrieved, with_citations
from copydesk.runs.estimate import Estimate, Estimator
from copydesk.runs.orders import RETRIED, Order, add_order, orders_after
from copydesk.runs.outcomes import Outcome, outcomes_in
from copydesk.runs.plan import make_plan, plan_if_sound
from copydesk.runs.progress import Progress, progress_of
from copydesk.runs.room import given_room
from copydesk.runs.run import (
    RETRY,
    SOURCES,
    STEP,
    Event,
    Reported,
    Run,
    RunRequest,
    RunStatus,
    StepRecord,
    StepStatus,
)
from copydesk.runs.store import RunFilter
from copydesk.runs.transitions import transition
from copydesk.runs.trials import rest_id, rest_request, trial_id_of
from copydesk.runs.worker import Worker
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing

POLL_SECONDS = 0.1
EVENT_BATCH = 1000
MAX_AGENTS = 1000


class Runs:
    """A run exists only for admins, and for its user while they reach all that it could read."""

    def __init__(self, database: Database, registry: Registry, worker: Worker) -> None:
        self._database = database
        self._registry = registry
        self._worker = worker

    def startable(self, actor: Actor) -> list[Definition[Agent]]:
        """The agents that the actor may run and that are not hidden, by name."""
        actor.require(Right.RUN)
        with self._database.read() as uow:
            records = uow.definitions.listing(Search(AGENT.name), 0, MAX_AGENTS).items
        agents = map(AGENT.definition, records)
        return [each for each in agents if not each.body.hidden and decide_user(each.body, actor).allowed]

    def start(
        self,
        actor: Actor,
        request: RunRequest,
        conversation_id: UUID | None = None,
        known: Sequence[StepRecord] = (),
    ) -> Run:
        """Accept a run. From here on it ends, and says how, whatever happens to this process.

        Given a conversation, it adds to that one's pending change set. The caller answers for who may.
        `known` are records that it begins with.
        """
        if conversation_id:  # A trial begins a job. A run that copies its request does not begin another.
            request = dataclasses.replace(request, trial=False)
        with self._database.write() as uow:
            run = self._admit(uow, actor, request)
            run = dataclasses.replace(run, conversation_id=conversation_id or run.id)
            run = transition(uow, run, RunStatus.QUEUED)
            for record in known:
                uow.runs.add_step(run.id, record)
        self._worker.wake()
        return run

    def start_once(self, actor: Actor, request: RunRequest, key: str) -> Run:
        """The same request with the same key, as from a double click, gives the run that it gave before."""
        run_id = uuid5(actor.id, repr((key, request)))
        with self._database.write() as uow:
            uow.accounts.user_known_as(actor.id)  # A lock: the second click waits here for the first.
            if uow.runs.get(run_id):
                return visible_run(uow, actor, run_id)
            run = dataclasses.replace(self._admit(uow, actor, request), id=run_id, conversation_id=run_id)
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def start_rest(self, actor: Actor, trial_id: UUID) -> Run:
        """Do the pages that a trial left, into its change set. Asked again, it gives the same run."""
        actor.require(Right.RUN)
        with self._database.write() as uow:
            trial = visible_run(uow, actor, trial_id)
            if uow.runs.get(rest_id(trial_id)):
                return visible_run(uow, actor, rest_id(trial_id))
            run = self._admit(uow, actor, rest_request(uow, actor, trial))
            run = dataclasses.replace(run, id=rest_id(trial_id), conversation_id=trial.conversation_id)
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def estimate(self, actor: Actor, request: RunRequest) -> Estimate:
        with self._database.read() as uow:
            return self._estimator(uow, actor, request).estimate()

    def estimate_rest(self, actor: Actor, trial_id: UUID) -> Estimate:
        with self._database.read() as uow:
            trial = visible_run(uow, actor, trial_id)
            return self._estimator(uow, actor, rest_request(uow, actor, trial)).estimate(trial)

    def get(self, actor: Actor, run_id: UUID) -> Run:
        with self._database.read() as uow:
            run = visible_run(uow, actor, run_id)
            if run.status is not RunStatus.COMPLETED or run.items.total:
                return run
            record = uow.runs.steps(run_id).get(SOURCES)
        found = [Retrieved(**each) for each in record.output] if record else []
        return dataclasses.replace(run, sources=with_citations(found, run.output))

    def progress(self, actor: Actor, run_id: UUID) -> Progress:
        with self._database.read() as uow:
            return progress_of(uow, actor, visible_run(uow, actor, run_id))

    def listing(
        self, actor: Actor, skip: int = 0, take: int = 100, status: RunStatus | None = None
    ) -> Listing[Run]:
        return self.find(actor, RunFilter(statuses=[status] if status else []), skip, take)

    def find(self, actor: Actor, wanted: RunFilter, skip: int = 0, take: int = 100) -> Listing[Run]:
        with self._database.read() as uow:
            return uow.runs.listing(
                None if oversees(actor) else (actor.id, actor.reach()), wanted, skip, take
            )

    def items(
        self,
        actor: Actor,
        run_id: UUID,
        status: StepStatus | None = None,
        among: Collection[str] | None = None,
        skip: int = 0,
        take: int | None = None,
    ) -> Listing[StepRecord]:
        """How each finished item of a sweep ended."""
        with self._database.read() as uow:
            return uow.runs.items(
                visible_run(uow, actor, run_id, outcome=False).id, status, among, skip, take
            )

    def findings(
        self, actor: Actor, run_id: UUID, skip: int = 0, take: int | None = None
    ) -> Listing[Reported]:
        """What the run's items have reported so far, and those of its trial."""
        with self._database.read() as uow:
            trial_id = trial_id_of(visible_run(uow, actor, run_id))
            trial = [visible_run(uow, actor, trial_id).id] if trial_id else []
            return uow.runs.findings([run_id, *trial], skip, take)

    def follow(self, actor: Actor, run_id: UUID, after: int = 0) -> Iterator[list[Event]]:
        """Batches of events until the run ends or waits. While nothing happens, they are empty."""
        self.get(actor, run_id)
        return self._batches(run_id, after)

    def events(self, actor: Actor, run_id: UUID, types: Collection[str], after: int) -> list[Event]:
        with self._database.read() as uow:
            return uow.runs.events(visible_run(uow, actor, run_id, outcome=False).id, after, None, types)

    def outcomes(self, actor: Actor, run_id: UUID) -> dict[str, Outcome]:
        with self._database.read() as uow:
            return outcomes_in(uow.runs.steps(visible_run(uow, actor, run_id, outcome=False).id))

    def orders(self, actor: Actor, run_id: UUID) -> list[Order]:
        with self._database.read() as uow:
            return list(orders_after(uow, visible_run(uow, actor, run_id, outcome=False).id, 0).values())

    def order(
        self,
        actor: Actor,
        run_id: UUID,
        name: str,
        value: Any,
        *,
        approval: bool = False,
        wakes: bool = True,
        before_step: str | None = None,
    ) -> Run:
        """Tell a run something. If that `wakes` it, one that waits is entered again."""
        with self._database.write() as uow:
            run = record_order(uow, actor, run_id, name, value, approval=approval, wakes=wakes)
            # The run is locked by now, so the step cannot end between this look and the commit.
            if before_step and uow.runs.steps(run_id, [STEP + before_step]):
                raise Conflict("The run has just gone on, so this does not count. Look at it again.")
            if wakes and run.status is RunStatus.WAITING:
                run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def cancel(self, actor: Actor, run_id: UUID) -> Run:
        """Stop at once. What finished items staged stays for review."""
        with self._database.write() as uow:
            run = visible_run(uow, actor, run_id)
            if run.status.is_under_way or run.status is RunStatus.WAITING:
                run = transition(uow, run, RunStatus.CANCELLED)
        self._worker.executor.interrupt(run_id)
        return run

    def answer(self, actor: Actor, run_id: UUID, answer: str, name: str | None = None) -> Run:
        with self._database.write() as uow:
            run = transition(uow, record_answer(uow, actor, run_id, answer, name), RunStatus.QUEUED)
        self._worker.wake()
        return run

    def resume(self, actor: Actor, run_id: UUID, budget: Limit | None = None) -> Run:
        """Go on after a budget was spent, perhaps with a new one. It pauses again if one still is."""
        actor.require(Right.RUN)
        with self._database.write() as uow:
            run = visible_run(uow, actor, run_id)
            if run.waiting is None or run.waiting.reason != "budget":
                raise Conflict(f"The run is {run.status}, and no budget is holding it up. Read it again.")
            request = dataclasses.replace(run.request, budget=budget or run.request.budget)
            run = transition(uow, dataclasses.replace(run, request=request), RunStatus.QUEUED)
        self._worker.wake()
        return run

    def retry(self, actor: Actor, run_id: UUID, steps: Collection[str] | None = None) -> Run:
        """Do what failed or was never reached, and nothing that succeeded.

        Given the names of steps, the other failures stand, and the run may be one that waits.
        """
        actor.require(Right.RUN)
        user_id = self.get(actor, run_id).user_id
        with self._database.write() as uow:
            uow.accounts.user_known_as(user_id)  # Before the run, in the order of a workbench's locks.
            run = visible_run(uow, actor, run_id)
            unfinished = run.status in (RunStatus.FAILED, RunStatus.CANCELLED)
            waits = run.status is RunStatus.WAITING and bool(steps)
            if not (unfinished or waits or (run.status is RunStatus.COMPLETED and run.items.failed)):
                raise Conflict(f"The run is {run.status}, and has nothing to retry.")
            if run.request.trial and uow.runs.get(rest_id(run.id)):
                raise Conflict("The rest of this trial has taken over its failures. Retry that run instead.")
            if run.feature.type != AGENT.name:
                raise Conflict(
                    f"Only an agent's run can be retried. Run the {run.feature.type} again instead."
                )
            # The cure for a failure is often a change to the agent, so a retry takes it as it is now.
            request = dataclasses.replace(run.request, agent=str(run.agent_id))
            subject = requested_agent(uow, actor, request, self._registry)
            if run.subject and not waits:
                run = given_room(uow, run, plan_if_sound(subject.agent, request, self._registry))
            among = None if steps is None else [STEP + name for name in steps]
            failed = uow.runs.remove_failed_steps(run.id, among)
            if orders_after(uow, run.id, 0):  # Its workflow must know which of them came before this.
                add_order(uow, run.id, RETRIED, [name.removeprefix(STEP) for name in failed])
            uow.runs.add_step(run.id, StepRecord(name=f"{RETRY}{run.attempt}", output=failed))
            run = dataclasses.replace(
                run,
                feature=subject.feature,
                definition=schemas.dump(subject.agent),
                items=dataclasses.replace(run.items, failed=0) if steps is None else run.items,
                crashes=0,
            )
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def _admit(self, uow: UnitOfWork, actor: Actor, request: RunRequest) -> Run:
        return admit(
            uow, actor, requested_agent(uow, actor, request, self._registry), request, self._registry
        )

    def _estimator(self, uow: UnitOfWork, actor: Actor, request: RunRequest) -> Estimator:
        subject = requested_agent(uow, actor, request, self._registry)
        run = admit(uow, actor, subject, request, self._registry)
        plan = make_plan(subject.agent, run.request, self._registry)
        return Estimator(uow, actor, run, plan, self._registry, self._worker.executor.models)

    def _batches(self, run_id: UUID, after: int) -> Iterator[list[Event]]:
        while True:
            with self._database.read() as uow:
                status, _ = uow.runs.state(run_id)
                events = uow.runs.events(run_id, after, EVENT_BATCH)
            yield events
            after = events[-1].number if events else after
            if len(events) < EVENT_BATCH:
                if not status.is_under_way:
                    return
                time.sleep(POLL_SECONDS)
