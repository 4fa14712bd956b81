"""This process's part in carrying out runs, and in the site's background work."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from copydesk.cancellation import Cancellation, Cancelled
from copydesk.crew.membership import Membership
from copydesk.crew.shift import Shift
from copydesk.errors import DatabaseDown
from copydesk.runs.executor import Executor
from copydesk.storage import Database, Ring

DRAIN_SECONDS = 10
CHORE_SECONDS = 20
OUTAGE_SECONDS = 2
QUIET_SECONDS = 1

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Errand:
    """Work with a thread of its own, so that a slow source does not hold up the index."""

    work: Callable[[Cancellation], object]
    """Does what waits, and returns at once if nothing does."""
    seconds: float = 0.5
    """The pause before each time."""


class Worker:
    """Until it is started, runs wait in the queue for another process."""

    def __init__(
        self,
        database: Database,
        executor: Executor,
        chores: Sequence[Callable[[Database], object]],
        errands: Mapping[str, Errand],
        ring: Ring,
        takeover_seconds: float,
    ) -> None:
        self.is_draining = False
        self.executor = executor
        self._database = database
        self._chores = chores
        self._errands = errands
        self._ring = ring
        self._membership = Membership(database, takeover_seconds)
        self._shift: Shift | None = None
        self._switching = threading.Lock()
        self._stopping = Cancellation()
        self._threads: list[threading.Thread] = []
        self._last_request = -float("inf")

    def start(self, *, runs_only: bool = False) -> None:
        """A command that does its own run leaves errands and schedules to a server. It may ask again."""
        if self._shift:
            return
        self.is_draining = False
        self.executor.open(self._membership if self._database.is_shared else None)
        ring: Ring = (lambda *_: None) if runs_only else self._ring
        self._shift = Shift(self._database, self.executor, self._membership, ring, is_stand_in=runs_only)
        self._shift.start()
        self._stopping = Cancellation()
        errands = {"chores": Errand(self._keep_house, CHORE_SECONDS), **({} if runs_only else self._errands)}
        for name, errand in errands.items():
            self._threads.append(
                threading.Thread(target=_repeat, name=name, args=(errand, self._stopping), daemon=True)
            )
            self._threads[-1].start()

    def note_request(self) -> None:
        self._last_request = time.monotonic()

    @property
    def is_quiet(self) -> bool:
        """Work that can wait should: in one process, it takes its time from the pages being served."""
        return time.monotonic() - self._last_request > QUIET_SECONDS

    def wake(self) -> None:
        if shift := self._shift:
            shift.wake()

    def stop(self, grace_seconds: float = 0) -> None:
        """The steps and turns in hand have that long to end. A call from another thread can shorten it."""
        self.is_draining = True
        self._stopping.request()
        if self._shift:
            self.executor.wind_down(grace_seconds)
            if grace_seconds:
                log.info("Finishing the work in hand, for up to %g s.", grace_seconds)
        with self._switching:
            if self._shift:
                self._shift.end(lambda: self.executor.drain(DRAIN_SECONDS))
                self._shift = None
            while self._threads:
                self._threads.pop().join(DRAIN_SECONDS)

    def _keep_house(self, _: Cancellation) -> None:
        for chore in self._chores:
            try:
                chore(self._database)
            except DatabaseDown as error:
                log.warning(error.message)
            except Exception:
                log.exception("A chore failed. It will be tried again.")


def _repeat(errand: Errand, stopping: Cancellation) -> None:
    with contextlib.suppress(Cancelled):
        while True:
            stopping.sleep(errand.seconds)
            try:
                errand.work(stopping)
            except DatabaseDown:  # The heartbeat says so in the log.
                stopping.sleep(OUTAGE_SECONDS)
            except Exception:
                log.exception(
                    "The work on %s failed. It will be tried again.", threading.current_thread().name
                )
                stopping.sleep(CHORE_SECONDS)
