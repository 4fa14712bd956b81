"""Changing a run's status. Each change is logged, and a queued run reaches the engine through the outbox."""

import dataclasses
from typing import Any

from copydesk import schemas
from copydesk.runs.run import Event, Failure, Question, Run, RunStatus
from copydesk.storage import UnitOfWork
from copydesk.values import now
from copydesk.webhooks.runs import announce_run

QUEUED_RUNS = "run.queued"
"""The outbox's topic for all that the engine is to start: attempts at runs, and the timers of schedules."""


def transition(
    uow: UnitOfWork,
    run: Run,
    status: RunStatus,
    *,
    output: Any = None,
    error: Failure | None = None,
    waiting: Question | None = None,
) -> Run:
    ended = not status.is_under_way and status is not RunStatus.WAITING
    if run.turn and status is RunStatus.COMPLETED:  # The client keeps the conversation.
        run = dataclasses.replace(run, turn=dataclasses.replace(run.turn, messages=[], client_tools=[]))
    run = dataclasses.replace(
        run,
        status=status,
        output=output,
        error=error,
        waiting=waiting,
        attempt=run.attempt + (status is RunStatus.QUEUED),
        finished_at=now() if ended else None,
        attended_until=run.attended_until if status.is_under_way else None,
    )
    uow.runs.save(run)
    if run.items.total:
        uow.crew.withdraw_all(run.id)
    detail = error or waiting
    uow.runs.add_events(run.id, [Event(f"run.{status}", schemas.dump(detail) if detail else {})])
    if status is RunStatus.QUEUED and not run.attended_until:
        uow.outbox.add(QUEUED_RUNS, {"runId": str(run.id), "attempt": run.attempt})
    if not status.is_under_way:
        announce_run(uow, run, f"run.{status}")
    return run
