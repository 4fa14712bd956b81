"""Queueing again the runs that are under way, but that no living worker has.

That follows a worker's death, a failure of the database during an attempt, and a restore.
"""

import dataclasses
from uuid import UUID

from copydesk.runs.run import RunStatus
from copydesk.runs.transitions import QUEUED_RUNS, transition
from copydesk.storage import Database, Engine


def rescue_lost_runs(database: Database, engine: Engine) -> None:
    # In this order, whatever moves on between two of the reads is seen by the later one.
    with database.read() as uow:
        if not (under_way := set(uow.runs.in_background())):
            return
        unsent = [each for each in uow.outbox.waiting(QUEUED_RUNS).values() if "runId" in each]
    under_way -= {(UUID(each["runId"]), each["attempt"]) for each in unsent}
    attempts = engine.attempts()
    holders = {None, *living_processes(database)}
    for attempt in under_way:
        if attempt not in attempts or attempts[attempt] not in holders:
            queue_again(database, *attempt)


def living_processes(database: Database) -> set[str]:
    """Those that may have taken something from the queue. Only whoever is on duty may ask."""
    if not database.is_shared:
        return {database.process}
    with database.read() as uow:
        return {member.process for member in uow.crew.members()}


def queue_again(database: Database, run_id: UUID, attempt: int) -> None:
    """Unless the run has moved on from that attempt."""
    with database.write() as uow:
        run = uow.runs.get(run_id)
        if run is None or run.attempt != attempt or not run.status.is_under_way:
            return
        if run.status is RunStatus.RUNNING:
            uow.audit.abandon(run_id)
            run = dataclasses.replace(run, crashes=run.crashes + 1)
        transition(uow, run, RunStatus.QUEUED)
