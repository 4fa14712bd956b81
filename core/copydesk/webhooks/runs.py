"""Noting, in the transaction that ends or halts a run, what each webhook is to be sent."""

from copydesk import schemas
from copydesk.runs.run import Run
from copydesk.storage import UnitOfWork
from copydesk.values import now
from copydesk.webhooks.announcement import Announcement
from copydesk.webhooks.queue import listening_to


def announce_run(uow: UnitOfWork, run: Run, event: str, text: str = "") -> None:
    """Not a chat turn, whose caller is there to see it, nor what is private."""
    if run.turn or run.request.space == "private" or not (webhooks := listening_to(uow, event)):
        return
    data = {
        "runId": str(run.id),
        "agent": run.feature.alias,
        "title": run.title,
        "status": str(run.status),
        "text": text or (run.waiting.text if run.waiting else run.error.message if run.error else ""),
        "error": schemas.dump(run.error) if run.error else None,
        "changeSetId": str(run.change_set_id) if run.change_set_id else None,
    }
    moment = now()
    payload = {"type": event, "timestamp": moment.isoformat(), "data": data}
    uow.webhooks.add(
        [
            Announcement(webhook_id=each.id, event=event, payload=payload, queued_at=moment, due_at=moment)
            for each in webhooks
        ]
    )
