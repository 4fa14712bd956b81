"""Noting, in the transaction of a change, what the engine and the triggers are to do."""

from copydesk.content.events import Event
from copydesk.content.reach import SITE
from copydesk.runs.transitions import QUEUED_RUNS
from copydesk.schedules.schedule import SavedSchedule
from copydesk.schedules.timing import CREATED, PUBLISHED
from copydesk.storage import UnitOfWork

TRIGGERED = "schedule.triggered"
MAX_PAGES = 5000
"""Of one triggered run. The rest go to the next."""

_WITHOUT_NEW_VERSION = ("content.schedule", "content.unpublish")


def save_and_arm(uow: UnitOfWork, schedule: SavedSchedule) -> None:
    """A timer that was set before stays, and does nothing when it finds another `next_at`."""
    uow.schedules.save(schedule)
    if schedule.next_at:
        uow.outbox.add(QUEUED_RUNS, {"scheduleId": str(schedule.id), "at": schedule.next_at.isoformat()})


def queue_triggers(uow: UnitOfWork, event: Event) -> None:
    pages = [page for page in event.pages if page.space == SITE and not page.deleted]
    if event.action == "content.publish":
        when, versions = PUBLISHED, [(str(page.id), page.published_version) for page in pages]
    elif event.action not in _WITHOUT_NEW_VERSION:
        when, versions = CREATED, [(str(page.id), 1) for page in pages if page.version == 1]
    else:
        return
    for schedule_id in uow.schedules.listening_to(when) if versions else ():
        for start in range(0, len(versions), MAX_PAGES):
            part = dict(versions[start : start + MAX_PAGES])
            uow.outbox.add(TRIGGERED, {"scheduleId": str(schedule_id), "versions": part})
