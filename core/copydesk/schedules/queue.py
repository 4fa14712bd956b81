"""Noting, in the transaction of a change, what the engine and the triggers are to do."""

import itertools
from collections.abc import Sequence
from uuid import UUID

from copydesk.content.items import Item
from copydesk.content.reach import SITE
from copydesk.runs.transitions import QUEUED_RUNS
from copydesk.schedules.schedule import SavedSchedule
from copydesk.schedules.timing import CREATED, PUBLISHED
from copydesk.storage import UnitOfWork

TRIGGERED = "schedule.triggered"
MAX_PAGES = 5000
"""Of one triggered run. The rest go to the next."""


def save_and_arm(uow: UnitOfWork, schedule: SavedSchedule) -> None:
    """A timer that was set before stays, and does nothing when it finds another `next_at`."""
    uow.schedules.save(schedule)
    if schedule.next_at:
        uow.outbox.add(QUEUED_RUNS, {"scheduleId": str(schedule.id), "at": schedule.next_at.isoformat()})


def queue_created(uow: UnitOfWork, saved: Sequence[Item]) -> None:
    versions = {str(page.id): 1 for page in saved if page.version == 1 and page.space == SITE}
    _queue(uow, uow.schedules.listening_to(CREATED) if versions else [], versions)


def queue_published(uow: UnitOfWork, pages: Sequence[Item]) -> None:
    """Before they are saved, so as to tell which of them have another version published than they had."""
    public = {
        page.id: page.published_version for page in pages if page.published_version and not page.deleted
    }
    if listening := public and uow.schedules.listening_to(PUBLISHED):
        before = {key: page.published_version for key, page in uow.content.by_ids(public).items()}
        _queue(
            uow,
            listening,
            {str(key): version for key, version in public.items() if before.get(key) != version},
        )


def _queue(uow: UnitOfWork, schedule_ids: Sequence[UUID], versions: dict[str, int]) -> None:
    entries = list(versions.items())
    for schedule_id, start in itertools.product(schedule_ids, range(0, len(entries), MAX_PAGES)):
        part = dict(entries[start : start + MAX_PAGES])
        uow.outbox.add(TRIGGERED, {"scheduleId": str(schedule_id), "versions": part})
