"""Starting, watching and steering runs."""

import dataclasses
import textwrap
import time
from collections.abc import Collection, Iterator
from uuid import UUID, uuid4

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.agents.access import Place, decide_place
from copydesk.agents.agent import AGENT, Agent
from copydesk.content.selectors import parse_selectors
from copydesk.definitions.definition import Definition
from copydesk.definitions.lookup import get_record
from copydesk.errors import Conflict, CopydeskError, Forbidden, InvalidInput, NotFound
from copydesk.plugins.registry import Registry
from copydesk.runs.estimate import Estimate, estimate
from copydesk.runs.plan import make_plan
from copydesk.runs.run import ANSWER, RETRY, Event, Run, RunRequest, RunStatus, StepRecord, StepStatus
from copydesk.runs.transitions import transition
from copydesk.runs.worker import Worker
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing, check_json, now

POLL_SECONDS = 0.1
EVENT_BATCH = 1000


class Runs:
    """A run exists only for its user and for admins."""

    def __init__(self, database: Database, registry: Registry, worker: Worker) -> None:
        self._database = database
        self._registry = registry
        self._worker = worker

    def start(self, actor: Actor, request: RunRequest) -> Run:
        """Accept a run. From here on it ends, and says how, whatever happens to this process."""
        with self._database.write() as uow:
            agent = self._usable_agent(uow, actor, request)
            parse_selectors(uow, actor.reach(), request.each)
            request = dataclasses.replace(request, agent=agent.alias)
            try:
                make_plan(agent.body, request, self._registry)
            except InvalidInput:
                raise
            except CopydeskError:
                pass  # A fault of the agent's fails the run, on the worker, which may have other plugins.
            run = Run(
                id=uuid4(),
                user_id=actor.id,
                agent_id=agent.id,
                title=_title(agent, request),
                request=request,
                definition=schemas.dump(agent.body),
                created_at=now(),
            )
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def estimate(self, actor: Actor, request: RunRequest) -> Estimate:
        with self._database.read() as uow:
            plan = make_plan(self._usable_agent(uow, actor, request).body, request, self._registry)
            return estimate(uow, actor, plan, request.limit, self._registry)

    def get(self, actor: Actor, run_id: UUID) -> Run:
        with self._database.read() as uow:
            return _visible(uow, actor, run_id)

    def listing(self, actor: Actor, skip: int = 0, take: int = 100) -> Listing[Run]:
        with self._database.read() as uow:
            return uow.runs.listing(None if actor.is_admin else actor.id, skip, take)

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
            return uow.runs.items(_visible(uow, actor, run_id).id, status, among, skip, take)

    def follow(self, actor: Actor, run_id: UUID, after: int = 0) -> Iterator[list[Event]]:
        """Batches of events until the run ends or waits. While nothing happens, they are empty."""
        self.get(actor, run_id)
        return self._batches(run_id, after)

    def cancel(self, actor: Actor, run_id: UUID) -> Run:
        """Stop at once. What finished items staged stays for review."""
        with self._database.write() as uow:
            run = _visible(uow, actor, run_id)
            if run.status.is_under_way or run.status is RunStatus.WAITING:
                run = transition(uow, run, RunStatus.CANCELLED)
        self._worker.executor.interrupt(run_id)
        return run

    def answer(self, actor: Actor, run_id: UUID, answer: str, name: str | None = None) -> Run:
        """Naming the question keeps an answer that is sent twice from answering the next one too."""
        actor.require(Right.RUN)
        check_json(answer, "The answer")
        with self._database.write() as uow:
            run = _visible(uow, actor, run_id)
            if run.waiting is None or name not in (None, run.waiting.name):
                raise Conflict(f"The run is {run.status}, and this question is not open. Read the run again.")
            if run.waiting.choices and answer not in run.waiting.choices:
                raise InvalidInput(f"The answer must be one of: {', '.join(run.waiting.choices)}.")
            uow.runs.add_step(run.id, StepRecord(name=ANSWER + run.waiting.name, output=answer))
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def retry(self, actor: Actor, run_id: UUID) -> Run:
        """Do what failed or was never reached, and nothing that succeeded."""
        actor.require(Right.RUN)
        with self._database.write() as uow:
            run = _visible(uow, actor, run_id)
            unfinished = run.status in (RunStatus.FAILED, RunStatus.CANCELLED)
            if not (unfinished or (run.status is RunStatus.COMPLETED and run.items.failed)):
                raise Conflict(f"The run is {run.status}, and has nothing to retry.")
            # The cure for a failure is often a change to the agent, so a retry takes it as it is now.
            agent = self._usable_agent(uow, actor, dataclasses.replace(run.request, agent=str(run.agent_id)))
            failed = uow.runs.remove_failed_steps(run.id)
            uow.runs.add_step(run.id, StepRecord(name=f"{RETRY}{run.attempt}", output=failed))
            run = dataclasses.replace(
                run,
                definition=schemas.dump(agent.body),
                items=dataclasses.replace(run.items, failed=0),
                crashes=0,
            )
            run = transition(uow, run, RunStatus.QUEUED)
        self._worker.wake()
        return run

    def _usable_agent(self, uow: UnitOfWork, actor: Actor, request: RunRequest) -> Definition[Agent]:
        actor.require(Right.RUN)
        agent = AGENT.definition(get_record(uow, AGENT, request.agent))
        place = Place(surface_id=request.surface_id, section=request.section, entity_type=request.entity_type)
        decision = decide_place(agent.body, place, self._registry)
        if not decision.allowed:
            raise Forbidden(f"The agent {agent.alias!r} cannot run here. {decision.reason} Ask an admin.")
        return agent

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


def _visible(uow: UnitOfWork, actor: Actor, run_id: UUID) -> Run:
    run = uow.runs.get(run_id)
    if run is None or not (actor.is_admin or run.user_id == actor.id):
        raise NotFound(f"There is no run {run_id}. `copydesk runs list` shows those that exist.")
    return run


def _title(agent: Definition[Agent], request: RunRequest) -> str:
    task = request.prompt[:1000] or ", ".join(f"{name} “{value}”" for name, value in request.inputs.items())
    return textwrap.shorten(f"{agent.name}: {task}" if task.strip() else agent.name, 120, placeholder="…")
