"""Runs that their caller stays for. They skip the queue, and end when the caller leaves."""

import dataclasses
from uuid import UUID, uuid5

from copydesk.accounts.actor import Actor
from copydesk.errors import NotFound
from copydesk.plugins.registry import Registry
from copydesk.providers.chat import ToolCall
from copydesk.runs.admission import Subject, admit, requested_agent
from copydesk.runs.answers import record_answer, visible_run
from copydesk.runs.executor import Executor
from copydesk.runs.journal import ATTENDANCE, Audience
from copydesk.runs.run import Failure, Run, RunRequest, RunStatus, Turn
from copydesk.runs.transitions import transition
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now


class Turns:
    def __init__(self, database: Database, registry: Registry, executor: Executor) -> None:
        self._database = database
        self._registry = registry
        self._executor = executor

    def begin(
        self,
        actor: Actor,
        request: RunRequest,
        turn: Turn,
        *,
        thread: str = "",
        subject: Subject | None = None,
    ) -> Run:
        """Accept a turn for `carry_out`. Those of one user and thread share a pending change set.

        With a `subject`, that runs instead of the requested agent, and the caller answers for who may use it.
        """
        with self._database.write() as uow:
            return begin_turn(uow, actor, request, turn, self._registry, thread=thread, subject=subject)

    def interrupted(self, actor: Actor, run_id: UUID, thread: str, question: str) -> Run:
        """The actor's own turn in this thread, if it has asked this question or, without one, has ended."""
        with self._database.read() as uow:
            run = visible_run(uow, actor, run_id)
            events = uow.runs.events(run.id, 0, run.last_event)
        asked = {event.data["name"] for event in events if event.type == "run.waiting"}
        fits = question in asked if question else run.status is RunStatus.COMPLETED
        if not fits or run.conversation_id != _conversation(actor, thread):
            raise NotFound(f"This thread has no such interrupt of the run {run_id}.")
        return run

    def handed_over(self, run: Run) -> list[ToolCall]:
        """The calls that a turn has left for its client to make."""
        with self._database.read() as uow:
            events = uow.runs.events(run.id, 0, run.last_event)
        calls = (event.data for event in events if event.type == "tool.call" and event.data.get("client"))
        return [ToolCall(call["id"], call["name"], call["arguments"]) for call in calls]

    def answer(self, actor: Actor, run_id: UUID, answer: str, name: str) -> Run:
        """Answer a waiting turn, for `carry_out` to go on with it."""
        with self._database.write() as uow:
            return answer_turn(uow, actor, run_id, answer, name)

    def carry_out(self, run: Run, audience: Audience | None = None) -> Run:
        """On this thread. Return the run once it has ended or waits."""
        if run.status is not RunStatus.RUNNING:
            self._executor.execute(run.id, run.attempt, audience)
        elif ended := self._executor.execute_claimed(run, audience):
            return ended
        with self._database.read() as uow:
            return uow.runs.get(run.id) or run


def begin_turn(
    uow: UnitOfWork,
    actor: Actor,
    request: RunRequest,
    turn: Turn,
    registry: Registry,
    *,
    thread: str | UUID = "",
    subject: Subject | None = None,
    at_once: bool = False,
) -> Run:
    """`Turns.begin`, in the caller's transaction. `at_once` claims it too, to save a write.

    A `thread` that is an id is the `conversation_id` of one of the actor's earlier runs.
    """
    run = admit(uow, actor, subject or requested_agent(uow, actor, request, registry), request, registry)
    conversation_id = _conversation(actor, thread) if thread else run.id
    run = dataclasses.replace(
        run, turn=turn, conversation_id=conversation_id, attended_until=now() + ATTENDANCE
    )
    if at_once:
        return transition(uow, dataclasses.replace(run, attempt=1, claims=1), RunStatus.RUNNING)
    return transition(uow, run, RunStatus.QUEUED)


def answer_turn(uow: UnitOfWork, actor: Actor, run_id: UUID, answer: str, name: str) -> Run:
    """`Turns.answer`, in the caller's transaction."""
    run = record_answer(uow, actor, run_id, answer, name)
    return transition(uow, dataclasses.replace(run, attended_until=now() + ATTENDANCE), RunStatus.QUEUED)


def end_deserted_turns(database: Database) -> None:
    """Say so of turns whose process has died. With their caller gone, they are not worth finishing."""
    with database.read() as uow:
        deserted = uow.runs.deserted(now())
    for run_id in deserted:
        end_if_deserted(database, run_id)


def end_if_deserted(database: Database, run_id: UUID) -> bool:
    with database.write() as uow:
        run = uow.runs.get(run_id)
        if not (run and run.attended_until and run.attended_until < now()):
            return False
        uow.audit.abandon(run_id)
        failure = Failure("crashed", "The process died during this turn, or lost the database. Ask again.")
        transition(uow, run, RunStatus.FAILED, error=failure)
    return True


def _conversation(actor: Actor, thread: str | UUID) -> UUID:
    return thread if isinstance(thread, UUID) else uuid5(actor.id, thread)
