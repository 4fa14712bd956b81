"""What journals have gathered, on its way to the database."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.providers.chat import Usage
from copydesk.runs.run import Counts, Event, StepRecord
from copydesk.storage import UnitOfWork


@dataclass(frozen=True)
class Batch:
    run_id: UUID
    events: list[Event]
    entries: list[AuditEntry]
    steps: list[StepRecord]
    items: Counts | None = None


def write_batch(uow: UnitOfWork, batch: Batch) -> None:
    try:
        write_batches(uow, [batch])
    except Exception:  # Only its bills are tried again: what cannot be stored would keep the run from ending.
        batch.events.clear()
        batch.steps.clear()
        raise


def write_batches(uow: UnitOfWork, batches: Sequence[Batch]) -> None:
    uow.runs.add_events_of({batch.run_id: batch.events for batch in batches if batch.events})
    all_calls = []
    for batch in batches:
        for step in batch.steps:
            uow.runs.add_step(batch.run_id, step)
        calls = [
            each for each in batch.entries if each.kind == "model" and each.status is not AuditStatus.RUNNING
        ]
        if batch.items or calls:
            usage = sum((Usage(call.input_tokens, call.output_tokens) for call in calls), Usage())
            uow.runs.advance(batch.run_id, batch.items, usage, sum(call.cost for call in calls))
        all_calls += calls
    uow.audit.save([entry for batch in batches for entry in batch.entries])
    uow.usage.add(all_calls)
