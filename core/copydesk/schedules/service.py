"""One user's schedules."""

import dataclasses
import textwrap
from collections.abc import Callable
from typing import Any
from uuid import UUID, uuid4

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.errors import Conflict, InvalidInput, NotFound
from copydesk.plugins.registry import Registry
from copydesk.records.store import RESERVED, Collection
from copydesk.runs.answers import oversees
from copydesk.schedules import timing
from copydesk.schedules.firing import KEPT_FIRINGS, admitted, fire, holding_back
from copydesk.schedules.queue import save_and_arm
from copydesk.schedules.schedule import Firing, SavedSchedule, Schedule
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

MAX_SCHEDULES = 50
"""Of one user, not counting those that are over."""
MAX_KEPT = 200
"""Beyond this many, the oldest that are over are removed."""

_ZONE = "timeZone"


class Schedules:
    """A user's own. Each runs as that user, with the rights that they have when it fires.

    In a tool, a change waits for approval if the run has read text from `Outside`, or if it concerns
    another agent, whose rights may be wider.
    """

    def __init__(
        self,
        database: Database,
        registry: Registry,
        actor: Actor,
        before_change: Callable[[set[UUID], bool], None] = lambda agent_ids, starts_work: None,
    ) -> None:
        self._database = database
        self._registry = registry
        self._actor = actor
        self._before_change = before_change
        self._preferences = Collection(actor.id, f"{RESERVED}preferences")

    def time_zone(self, otherwise: str = "") -> str:
        """The user's. Until they have one, `otherwise` or the machine's."""
        with self._database.read() as uow:
            chosen = uow.records.get(self._preferences, _ZONE)
        return chosen["name"] if chosen else otherwise or timing.machines_zone()

    def choose_time_zone(self, name: str) -> None:
        """For new schedules. Those that exist keep theirs."""
        self._actor.require(Right.RUN)
        self._before_change(set(), False)
        with self._database.write() as uow:
            uow.records.put(self._preferences, _ZONE, {"name": timing.zone_named(name).key})

    def all(self, *, of_everyone: bool = False) -> list[SavedSchedule]:
        """Oldest first. Everyone's takes an admin."""
        if of_everyone:
            self._actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return uow.schedules.of_user(None if of_everyone else self._actor.id)

    def get(self, schedule_id: UUID) -> SavedSchedule:
        """Raises `NotFound`. An admin also gets other people's, to pause or remove them."""
        with self._database.read() as uow:
            return self._visible(uow, schedule_id)

    def firings(self, schedule_id: UUID, take: int = KEPT_FIRINGS) -> list[Firing]:
        """Its log, newest first."""
        with self._database.read() as uow:
            return uow.schedules.firings(self._visible(uow, schedule_id).id, take)

    def save(self, schedule: Schedule, schedule_id: UUID | None = None) -> SavedSchedule:
        """Make one, or replace one of the user's own."""
        schedule = schemas.load(Schedule, schemas.dump(schedule, Schedule), "The schedule")
        old = self._own(schedule_id) if schedule_id else None
        saved = self._checked(schedule, old)
        self._before_change({each.agent_id for each in (old, saved) if each}, True)
        with self._database.write() as uow:
            uow.accounts.user_known_as(self._actor.id)  # A lock, or two could both take the last place.
            latest = self._visible(uow, old.id) if old else None
            if latest is None or (_is_over(latest) and not _is_over(saved)):
                self._make_room(uow)
            if latest and _timing(latest) == _timing(saved):  # A time that is just due is not passed over.
                saved = dataclasses.replace(saved, next_at=latest.next_at)
            self._store(uow, saved, "update" if old else "create")
        return saved

    def pause(self, schedule_id: UUID) -> SavedSchedule:
        self._actor.require(Right.RUN)
        self._before_change({self.get(schedule_id).agent_id}, False)
        with self._database.write() as uow:
            paused = dataclasses.replace(self._visible(uow, schedule_id), is_active=False, next_at=None)
            self._store(uow, paused, "update")
        return paused

    def remove(self, schedule_id: UUID) -> None:
        """With its log. Its runs stay."""
        self._actor.require(Right.RUN)
        self._before_change({self.get(schedule_id).agent_id}, False)
        with self._database.write() as uow:
            schedule = self._visible(uow, schedule_id)
            uow.schedules.remove(schedule.id)
            uow.audit.save([entries.change(self._actor, "schedule.delete", schedule.id, name=schedule.name)])

    def run_now(self, schedule_id: UUID) -> Firing:
        """Besides its own times, and also while it is paused."""
        self._actor.require(Right.RUN)
        if (schedule := self._own(schedule_id)).when in timing.TRIGGERS:
            raise InvalidInput(f"It runs on pages as they are {schedule.when}. For others, start a job.")
        self._before_change({schedule.agent_id}, True)
        with self._database.write() as uow:
            if reason := holding_back(uow, schedule := self._visible(uow, schedule_id)):
                raise Conflict(reason)
            return fire(uow, schedule, self._registry, note="Started by hand.")

    def _checked(self, schedule: Schedule, old: SavedSchedule | None) -> SavedSchedule:
        moment, zone = now(), timing.zone_named(schedule.time_zone or self.time_zone())
        when = timing.settled(schedule.when, zone, moment)
        next_at = timing.next_time(when, zone, moment)
        is_set_anew = old is None or when != old.when or (schedule.is_active and not old.is_active)
        if next_at is None and when not in timing.TRIGGERS and is_set_anew:
            clock = f"{moment.astimezone(zone):%A %Y-%m-%d %H:%M} in {zone.key}"
            fault = f"That time does not lie ahead. It is now {clock}."
            raise InvalidInput(fault, errors={"when": [fault]})
        with self._database.read() as uow:
            run = admitted(uow, self._actor, dataclasses.replace(schedule, when=when), self._registry)
        name = schedule.name.strip() or textwrap.shorten(schedule.prompt, 60, placeholder="…").removeprefix(
            "…"
        )
        settled: dict[str, Any] = {
            "agent": run.feature.alias,
            "when": when,
            "time_zone": zone.key,
            "name": name or run.title,
        }
        return SavedSchedule(
            **vars(schedule) | settled,
            id=old.id if old else uuid4(),
            user_id=self._actor.id,
            agent_id=run.agent_id,
            in_words=timing.in_words(when),
            next_at=next_at if schedule.is_active else None,
            created_at=old.created_at if old else moment,
        )

    def _make_room(self, uow: UnitOfWork) -> None:
        own = uow.schedules.of_user(self._actor.id)
        over = [each for each in own if _is_over(each)]
        if len(own) - len(over) >= MAX_SCHEDULES:
            raise InvalidInput(f"You may have {MAX_SCHEDULES} schedules. Remove one that you no longer need.")
        for each in over[: max(len(own) + 1 - MAX_KEPT, 0)]:
            uow.schedules.remove(each.id)

    def _store(self, uow: UnitOfWork, schedule: SavedSchedule, deed: str) -> None:
        save_and_arm(uow, schedule)
        told = {
            "name": schedule.name,
            "agent": schedule.agent,
            "when": schedule.when,
            "isActive": schedule.is_active,
        }
        uow.audit.save([entries.change(self._actor, f"schedule.{deed}", schedule.id, **told)])

    def _own(self, schedule_id: UUID) -> SavedSchedule:
        """Or an admin could have anything run in another's name, with their mailbox."""
        if (schedule := self.get(schedule_id)).user_id != self._actor.id:
            raise InvalidInput("It runs as another user, so you can only pause or remove it.")
        return schedule

    def _visible(self, uow: UnitOfWork, schedule_id: UUID) -> SavedSchedule:
        schedule = uow.schedules.get(schedule_id)
        if schedule is None or not (schedule.user_id == self._actor.id or oversees(self._actor)):
            raise NotFound(f"You have no schedule {schedule_id}.")
        return schedule


def _is_over(schedule: SavedSchedule) -> bool:
    return schedule.is_active and schedule.next_at is None and timing.is_once(schedule.when)


def _timing(schedule: Schedule) -> tuple[str, str, bool]:
    return schedule.when, schedule.time_zone, schedule.is_active
