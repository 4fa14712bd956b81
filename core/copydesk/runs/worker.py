"""This process's part in carrying out runs, and in the site's background work."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from copydesk.cancellation import Cancellation, Cancelled
from copydesk.runs.executor import Executor
from copydesk.storage import Database, Engine, Ring

DRAIN_SECONDS = 10
CHORE_SECONDS = 20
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
    ) -> None:
        self.executor = executor
        self._database = database
        self._chores = chores
        self._errands = errands
        self._ring = ring
        self._engine: Engine | None = None
        self._stopping = Cancellation()
        self._threads: list[threading.Thread] = []
        self._last_request = -float("inf")

    def start(self, *, runs_only: bool = False) -> None:
        """A command that does its own run leaves errands and schedules to a server. It may ask again."""
        if self._engine:
            return
        self._engine = self._database.engine(
            self.executor.execute, (lambda *_: None) if runs_only else self._ring
        )
        self._engine.start()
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
        if self._engine:
            self._engine.wake()

    def stop(self) -> None:
        self._stopping.request()
        if self._engine:
            self._engine.stop(lambda: self.executor.drain(DRAIN_SECONDS))
            self._engine = None
        while self._threads:
            self._threads.pop().join(DRAIN_SECONDS)

    def _keep_house(self, _: Cancellation) -> None:
        for chore in self._chores:
            try:
                chore(self._database)
            except Exception:
                log.exception("A chore failed. It will be tried again.")


def _repeat(errand: Errand, stopping: Cancellation) -> None:
    with contextlib.suppress(Cancelled):
        while True:
            stopping.sleep(errand.seconds)
            try:
                errand.work(stopping)
            except Exception:
                log.exception(
                    "The work on %s failed. It will be tried again.", threading.current_thread().name
                )
                stopping.sleep(CHORE_SECONDS)
