"""Being one of a site's workers: showing that this process lives, and noticing when another does not."""

import logging
import os
import socket
import time
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID, uuid4

from copydesk.crew.store import Member
from copydesk.storage import Database
from copydesk.values import now

BEATS_BEFORE_TAKEOVER = 5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Sighting:
    beats: int
    at: float


class Membership:
    """Silence is timed on the clock of whoever listens, so the machines need not agree on the time."""

    def __init__(self, database: Database, takeover_seconds: float) -> None:
        self.id: UUID | None = None
        self.crew_size = 1
        self.beat_seconds = max(takeover_seconds, 1) / BEATS_BEFORE_TAKEOVER
        self._database = database
        self._takeover_seconds = self.beat_seconds * BEATS_BEFORE_TAKEOVER
        self._sightings: dict[UUID, _Sighting] = {}
        self._listened_at = time.monotonic()

    def join(self) -> None:
        member = Member(
            id=uuid4(),
            process=self._database.process,
            host=socket.gethostname(),
            pid=os.getpid(),
            seen_at=now(),
        )
        with self._database.write() as uow:
            uow.crew.join(member)
        self.id = member.id

    def leave(self) -> None:
        member_id, self.id = self.id, None
        if member_id:
            with self._database.write() as uow:
                uow.crew.remove(member_id)

    def has_company(self) -> bool:
        """Whether another worker has been seen lately. A wrong clock can only make this one join early."""
        since = now() - timedelta(seconds=self._takeover_seconds)
        with self._database.read() as uow:
            return any(each.id != self.id and each.seen_at > since for each in uow.crew.members())

    def beat(self) -> None:
        """Having been given up for dead, it joins as a new member: what it held is lost to it."""
        if self.id is None:
            return
        with self._database.aside() as uow:
            is_member = uow.crew.beat(self.id, now())
        if not is_member:
            log.warning("This worker was silent for too long, and others have taken over its work.")
            self.join()

    def dismiss_the_silent(self) -> bool:
        with self._database.aside() as uow:
            others = [each for each in uow.crew.members() if each.id != self.id]
        silent = self._silent_among(others)
        self.crew_size = 1 + len(others) - len(silent)
        if silent:
            self._dismiss(silent)
        return bool(silent)

    def _silent_among(self, others: list[Member]) -> list[Member]:
        moment = time.monotonic()
        if moment - self._listened_at > self._takeover_seconds * 0.75:
            self._sightings.clear()  # The database was away, or this process was. The fault is not theirs.
        self._listened_at, known = moment, self._sightings
        self._sightings = {
            each.id: known[each.id]
            if each.id in known and known[each.id].beats == each.beats
            else _Sighting(each.beats, moment)
            for each in others
        }
        return [each for each in others if moment - self._sightings[each.id].at >= self._takeover_seconds]

    def _dismiss(self, silent: list[Member]) -> None:
        # One may be this very process, if the answer to a `join` was lost.
        gone = [member for member in silent if member.process != self._database.process]
        for member in gone:
            log.warning("The worker %s on %s has gone. Its work is taken over.", member.pid, member.host)
            self._database.disconnect(member.process)  # If it is only paused, it may hold locks.
        with self._database.aside() as uow:
            for member in gone:
                uow.runs.desert(member.process, now())
            for member in silent:
                uow.crew.remove(member.id)
