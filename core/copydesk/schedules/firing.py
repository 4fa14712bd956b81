"""Starting a schedule's run. That commits with its log and its next time, so nothing fires twice."""

import contextlib
import dataclasses
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from copydesk.accounts.actor import Actor
from copydesk.content.selectors import Selection
from copydesk.errors import Conflict, CopydeskError, Forbidden
from copydesk.plugins.registry import Registry
from copydesk.runs.admission import admit, requested_agent
from copydesk.runs.run import Run, RunRequest, RunStatus
from copydesk.runs.transitions import transition
from copydesk.schedules.queue import MAX_PAGES, TRIGGERED, save_and_arm
from copydesk.schedules.schedule import Firing, SavedSchedule, Schedule
from copydesk.schedules.timing import TRIGGERS, next_time
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

KEPT_FIRINGS = 200
MAX_WAITING_RUNS = 3
LATE = timedelta(minutes=5)
OVERDUE = timedelta(seconds=30)


class Starter:
    def __init__(self, database: Database, registry: Registry, wake: Callable[[], None]) -> None:
        self._database = database
        self._registry = registry
        self._wake = wake

    def ring(self, schedule_id: UUID, due: datetime) -> None:
        """For a timer. Safe to repeat. However many times were missed, it fires once."""
        with self._database.write() as uow:
            schedule, moment = uow.schedules.get(schedule_id), now()
            if schedule is None or schedule.next_at != due:
                return
            zone = ZoneInfo(schedule.time_zone)
            following = next_time(schedule.when, zone, max(moment, due))
            save_and_arm(uow, dataclasses.replace(schedule, next_at=following))
            if reason := holding_back(uow, schedule):
                uow.schedules.log(schedule.id, Firing(at=moment, note=f"Skipped. {reason}"), (), KEPT_FIRINGS)
            else:
                late = f"Late: it was due on {due.astimezone(zone):%Y-%m-%d at %H:%M}." * (
                    moment - due > LATE
                )
                fire(uow, schedule, self._registry, note=late)
        self._wake()

    def ring_overdue(self) -> None:
        """For timers that the engine no longer has, as in a restored database."""
        with self._database.read() as uow:
            overdue = uow.schedules.due_before(now() - OVERDUE)
        for schedule_id, due in overdue.items():
            self.ring(schedule_id, due)

    def catch_up_on_pages(self) -> None:
        """Pages that come while a trigger's run is under way wait, and then share one run."""
        with self._database.read() as uow:
            waiting: dict[UUID, dict[int, dict[str, int]]] = {}
            for number, payload in uow.outbox.waiting(TRIGGERED).items():
                waiting.setdefault(UUID(payload["scheduleId"]), {})[number] = payload["versions"]
            ready = [
                key for key in waiting if not ((each := uow.schedules.get(key)) and holding_back(uow, each))
            ]
        for schedule_id in ready:
            # A search that must wait for a large import conflicts. The pages then stay for the next pass.
            with contextlib.suppress(Conflict), self._database.write() as uow:
                schedule = uow.schedules.get(schedule_id)  # A lock, so that no other process takes them too.
                versions = _taken(uow, waiting[schedule_id])
                if schedule and schedule.is_active and schedule.when in TRIGGERS:
                    self._trigger(uow, schedule, versions)
            self._wake()

    def _trigger(self, uow: UnitOfWork, schedule: SavedSchedule, versions: dict[UUID, int]) -> None:
        authors = uow.schedules.authors(versions)
        foreign = [key for key in versions if schedule.agent_id not in authors.get(key, ())]
        pages = {page.path: page.id for page in uow.content.by_ids(foreign).values() if not page.deleted}
        user = uow.accounts.user(schedule.user_id)
        paths = list(Selection(uow, Actor(user).reach(), schedule.each, pages).paths()) if user else []
        if paths:
            causes = set[UUID]().union(*(authors.get(pages[path], ()) for path in paths))
            fire(uow, schedule, self._registry, paths=paths, causes=causes)


def holding_back(uow: UnitOfWork, schedule: SavedSchedule) -> str | None:
    statuses = uow.schedules.unfinished(schedule.id)
    if any(status.is_under_way for status in statuses):
        return "Its last run is still under way."
    if len(statuses) >= MAX_WAITING_RUNS:
        return f"{len(statuses)} of its runs are waiting for you. Answer or cancel them."
    return None


def fire(
    uow: UnitOfWork,
    schedule: SavedSchedule,
    registry: Registry,
    *,
    paths: Sequence[str] = (),
    causes: Collection[UUID] = (),
    note: str = "",
) -> Firing:
    """As its user, with the rights that they have now. A refusal is logged, and not raised."""
    try:
        user = uow.accounts.user(schedule.user_id)
        if user is None or not user.is_active:
            raise Forbidden("Its user is switched off.")
        asked = dataclasses.replace(schedule, agent=str(schedule.agent_id))
        run = dataclasses.replace(admitted(uow, Actor(user), asked, registry, paths), title=schedule.name)
    except CopydeskError as error:
        firing = Firing(at=now(), note=f"Not started. {error.message}")
    else:
        transition(uow, run, RunStatus.QUEUED)
        firing = Firing(at=now(), run_id=run.id, status=RunStatus.QUEUED, note=note)
    uow.schedules.log(schedule.id, firing, causes, KEPT_FIRINGS)
    return firing


def admitted(
    uow: UnitOfWork, actor: Actor, schedule: Schedule, registry: Registry, paths: Sequence[str] = ()
) -> Run:
    request = RunRequest(
        agent=schedule.agent,
        prompt=schedule.prompt,
        each=schedule.each or ["all"] * (schedule.when in TRIGGERS),
        paths=list(paths),
        inputs=schedule.inputs,
    )
    return admit(uow, actor, requested_agent(uow, actor, request, registry), request, registry)


def _taken(uow: UnitOfWork, rows: dict[int, dict[str, int]]) -> dict[UUID, int]:
    versions: dict[UUID, int] = {}
    for number in sorted(rows.keys() & uow.outbox.waiting(TRIGGERED).keys()):
        if len(versions) + len(rows[number]) > MAX_PAGES:
            break
        versions |= {UUID(key): version for key, version in rows[number].items()}
        uow.outbox.remove(number)
    return versions
