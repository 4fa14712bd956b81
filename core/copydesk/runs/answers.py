"""Who sees a run, and giving a waiting one what it waits for."""

import dataclasses
from typing import Any
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.errors import Conflict, Forbidden, InvalidInput, NotFound, with_command
from copydesk.runs.orders import add_order, require_own_name, require_room
from copydesk.runs.run import ANSWER, Run, RunStatus, StepRecord
from copydesk.storage import UnitOfWork
from copydesk.values import check_json


def oversees(actor: Actor) -> bool:
    return actor.is_admin and actor.holds("admin", "review")


def sees(actor: Actor, run: Run) -> bool:
    return oversees(actor) or (run.user_id == actor.id and all(map(actor.reach().covers, run.roots)))


def visible_run(uow: UnitOfWork, actor: Actor, run_id: UUID, *, outcome: bool = True) -> Run:
    run = uow.runs.get(run_id, outcome=outcome)
    if run and sees(actor, run):
        return run
    raise with_command(NotFound(f"There is no run {run_id}."), "`copydesk runs list` shows those that exist.")


def record_answer(uow: UnitOfWork, actor: Actor, run_id: UUID, answer: str, name: str | None) -> Run:
    """Naming the question keeps an answer that is sent twice from answering the next one too."""
    Actor(actor.user).require(Right.RUN)
    check_json(answer, "The answer")
    run = visible_run(uow, actor, run_id)
    question = run.waiting
    if question is None or name not in (None, question.name):
        raise Conflict(f"The run is {run.status}, and this question is not open. Read the run again.")
    if question.reason == "budget":
        raise Conflict(f"The run asks nothing. {question.text}")
    is_approval = question.reason == "approval"
    _require_say(actor, run, is_approval=is_approval)
    if question.choices and answer not in question.choices:
        message = f"The answer must be one of: {', '.join(question.choices)}."
        raise InvalidInput(message, errors={"answer": [message]})
    if is_approval:
        if name is None:
            message = "Give the name of the question, so that the answer cannot reach a later call."
            raise InvalidInput(message, errors={"name": [message]})
        _log_verdict(uow, actor, run, name, answer, **{"tool": question.call.tool} if question.call else {})
    if question.takes_order:
        add_order(uow, run.id, question.name, answer)
    else:
        uow.runs.add_step(run.id, StepRecord(name=ANSWER + question.name, output=answer))
    return run


def record_order(
    uow: UnitOfWork, actor: Actor, run_id: UUID, name: str, value: Any, *, approval: bool, wakes: bool
) -> Run:
    Actor(actor.user).require(Right.RUN)
    run = visible_run(uow, actor, run_id)
    # The workflow could not tell it from an answer to that question.
    approval |= run.waiting is not None and (run.waiting.reason, run.waiting.name) == ("approval", name)
    _require_say(actor, run, is_approval=approval)
    require_own_name(name)
    if wakes and run.status is RunStatus.COMPLETED and not run.items.failed:
        raise Conflict("The run has completed, so it can no longer heed this. Start another.")
    require_room(uow, run.id)
    add_order(uow, run.id, name, value)
    if approval:
        _log_verdict(uow, actor, run, name, str(value))
    return run


def _require_say(actor: Actor, run: Run, *, is_approval: bool) -> None:
    if run.request.space == "private" and run.user_id != actor.id and not is_approval:
        raise Forbidden(
            "The run works in its user's private space, so only they can answer. You can cancel it."
        )
    # A program that only chats must not be able to approve its own calls.
    actor.require_scope("review" if is_approval else "chat")


def _log_verdict(uow: UnitOfWork, actor: Actor, run: Run, name: str, verdict: str, **details: str) -> None:
    entry = entries.change(actor, f"run.{verdict[:100]}", run.id, **details, question=name)
    uow.audit.save([dataclasses.replace(entry, run_id=run.id)])
