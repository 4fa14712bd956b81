"""This process's time at the engine: coming on duty, keeping the queue moving, and going off."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from uuid import UUID

from copydesk.crew.helping import Helper
from copydesk.crew.membership import Membership
from copydesk.crew.rescue import living_processes, queue_again, rescue_lost_runs
from copydesk.errors import DatabaseDown
from copydesk.runs.executor import Executor
from copydesk.runs.transitions import QUEUED_RUNS
from copydesk.runs.turns import end_deserted_turns
from copydesk.storage import Database, Lock, Ring

POLL_SECONDS = 0.2
TIDY_SECONDS = 600
PARTING_SECONDS = 10

log = logging.getLogger(__name__)


class Shift:
    """On a shared database every worker is on duty. Otherwise one is, and the others stand by."""

    def __init__(
        self, database: Database, executor: Executor, membership: Membership, ring: Ring, *, is_stand_in: bool
    ) -> None:
        """A stand-in comes on duty only while there is no other worker."""
        self._database = database
        self._executor = executor
        self._membership = membership
        self._is_stand_in = is_stand_in
        self._engine = database.engine(self._execute, ring)
        self._helper = Helper(database, executor)
        self._duty: contextlib.ExitStack | None = None
        self._woken, self._ended = threading.Event(), threading.Event()
        self._has_dismissed = threading.Event()
        self._is_ending = False
        self._rescue_at = self._tidy_at = 0.0
        self._relay = threading.Thread(target=self._keep_relaying, name="run-relay", daemon=True)
        self._heart = threading.Thread(target=self._keep_beating, name="heartbeat", daemon=True)

    def start(self) -> None:
        if not self._is_stand_in:  # Even on standby, so that its turns are ended if it dies.
            self._join()
        self._come_on_duty()
        self._relay.start()

    def wake(self) -> None:
        self._woken.set()

    def end(self, drain: Callable[[], None]) -> None:
        """Take no more runs, call `drain`, and go off duty."""
        self._is_ending = True
        self.wake()
        drain()
        if self._relay.is_alive():
            self._relay.join(PARTING_SECONDS)  # DBOS waits for ever for a database that is away.
        if self._duty:
            self._duty.close()
        self._leave()

    def _come_on_duty(self) -> None:
        database = self._database
        if database.is_shared and self._is_stand_in and self._membership.has_company():
            return
        if not (lock := Lock(lambda: None) if database.is_shared else database.try_lock("engine")):
            return
        with contextlib.ExitStack() as duty:
            duty.callback(lock)
            self._join()
            duty.callback(self._engine.stop)
            self._engine.start()
            self._duty = duty.pop_all()

    def _join(self) -> None:
        if self._membership.id is None:
            self._membership.join()
            self._heart.start()

    def _leave(self) -> None:
        self._ended.set()
        if self._heart.is_alive():
            self._heart.join(PARTING_SECONDS)
        with contextlib.suppress(DatabaseDown):  # The others will notice the silence.
            self._membership.leave()

    def _execute(self, run_id: UUID, attempt: int) -> None:
        try:
            if self._is_ending:
                queue_again(self._database, run_id, attempt)
            else:
                self._executor.execute(run_id, attempt)
        except DatabaseDown as error:
            log.warning("The run %s will go on later. %s", run_id, error.message)
        self.wake()  # It may have queued itself again.

    def _keep_beating(self) -> None:
        while True:
            _survive(self._beat)
            if self._ended.wait(self._membership.beat_seconds):
                return

    def _beat(self) -> None:
        self._membership.beat()
        if self._membership.dismiss_the_silent():
            self._rescue_at = 0
            self._has_dismissed.set()
            self.wake()

    def _keep_relaying(self) -> None:
        while not self._is_ending:
            self._woken.clear()
            self._woken.wait(POLL_SECONDS if _survive(self._relay_once) else self._membership.beat_seconds)

    def _relay_once(self) -> None:
        self._executor.end_cut_off_turns()
        if self._has_dismissed.is_set():
            self._has_dismissed.clear()
            end_deserted_turns(self._database)
        if not self._duty:
            self._come_on_duty()
        if not self._duty:
            return
        if (moment := time.monotonic()) >= self._rescue_at:
            self._rescue_at = moment + self._membership.beat_seconds
            rescue_lost_runs(self._database, self._engine)
        self._empty_outbox()
        if self._database.is_shared:
            self._helper.look()
        if moment >= self._tidy_at:
            self._tidy_at = moment + TIDY_SECONDS
            self._engine.tidy(lambda: living_processes(self._database))

    def _empty_outbox(self) -> None:
        with self._database.read() as uow:
            waiting = uow.outbox.waiting(QUEUED_RUNS)
        for number, payload in waiting.items():
            if self._is_ending:
                return
            self._engine.enqueue(payload)
            with self._database.jot() as uow:
                uow.outbox.remove(number)


def _survive(work: Callable[[], None]) -> bool:
    try:
        work()
    except DatabaseDown as error:
        log.warning(error.message)
    except Exception:
        log.exception(
            "The work of the %s thread failed. It will be tried again.", threading.current_thread().name
        )
    else:
        return True
    return False
