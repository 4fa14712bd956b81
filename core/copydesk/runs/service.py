"""Starting, watching and steering runs."""

import dataclasses
import time
from collections.abc import Collection, Iterator
from uuid import UUID

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.agents.agent import AGENT
from copydesk.budgets.budget import Limit
from copydesk.errors import Conflict
from copydesk.plugins.registry import Registry
from copydesk.runs.admission import admit, requested_agent
from copydesk.runs.answers import oversees, record_answer, visible_run
from copydesk.runs.citations import Retrieved, with_citations
from copydesk.runs.estimate import Estimate, estimate
from copydesk.runs.plan import make_plan
from copydesk.runs.run import RETRY, SOURCES, Event, Run, RunRequest, RunStatus, StepRecord, StepStatus
from copydesk.runs.store import RunFilter
from copydesk.runs.transitions import transition
from copydesk.runs.worker import Worker
from copydesk.storage import Database
from copydesk.values import Listing

POLL_SECONDS = 0.1
EVENT_BATCH = 1000


class Runs:
    """A run exists only for admins, and for its user while they reach all that it could read."""

    def __init__(self, database: Database, registry: Registry, worker: Worker) -> None:
        self._database = database
        self._registry = registry
        self._worker = worker

    def start(self, actor: Actor, request: RunRequest, conversation_id: UUID | None = None) -> Run:
        """Accept a run. From here on it ends, and says how, whatever happens to this process.

        Given a conversation, it adds to that one's pending change set. The caller answers for who may.
        """
        with self._database.write() as uow:
            subject = requested_agent(uow, actor, request, self._registry)
            run = admit(uow, actor, subject, request, self._registry)
            run = dataclasses.replace(run, conversation_id=conversation_id or run.id)
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def estimate(self, actor: Actor, request: RunRequest) -> Estimate:
        with self._database.read() as uow:
            subject = requested_agent(uow, actor, request, self._registry)
            request = admit(uow, actor, subject, request, self._registry).request
            return estimate(
                uow, actor, make_plan(subject.agent, request, self._registry), request, self._registry
            )

    def get(self, actor: Actor, run_id: UUID) -> Run:
        with self._database.read() as uow:
            run = visible_run(uow, actor, run_id)
            if run.status is not RunStatus.COMPLETED or run.items.total:
                return run
            record = uow.runs.steps(run_id).get(SOURCES)
        found = [Retrieved(**each) for each in record.output] if record else []
        return dataclasses.replace(run, sources=with_citations(found, run.output))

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
            return uow.runs.items(visible_run(uow, actor, run_id).id, status, among, skip, take)

    def follow(self, actor: Actor, run_id: UUID, after: int = 0) -> Iterator[list[Event]]:
        """Batches of events until the run ends or waits. While nothing happens, they are empty."""
        self.get(actor, run_id)
        return self._batches(run_id, after)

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

    def retry(self, actor: Actor, run_id: UUID) -> Run:
        """Do what failed or was never reached, and nothing that succeeded."""
        actor.require(Right.RUN)
        with self._database.write() as uow:
            run = visible_run(uow, actor, run_id)
            unfinished = run.status in (RunStatus.FAILED, RunStatus.CANCELLED)
            if not (unfinished or (run.status is RunStatus.COMPLETED and run.items.failed)):
                raise Conflict(f"The run is {run.status}, and has nothing to retry.")
            if run.feature.type != AGENT.name:
                raise Conflict(
                    f"Only an agent's run can be retried. Run the {run.feature.type} again instead."
                )
            # The cure for a failure is often a change to the agent, so a retry takes it as it is now.
            request = dataclasses.replace(run.request, agent=str(run.agent_id))
            subject = requested_agent(uow, actor, request, self._registry)
            failed = uow.runs.remove_failed_steps(run.id)
            uow.runs.add_step(run.id, StepRecord(name=f"{RETRY}{run.attempt}", output=failed))
            run = dataclasses.replace(
                run,
                feature=subject.feature,
                definition=schemas.dump(subject.agent),
                items=dataclasses.replace(run.items, failed=0),
                crashes=0,
            )
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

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
