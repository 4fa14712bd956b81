"""Writing the journals of all runs under way, in one transaction for each tick."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator, Sequence
from datetime import datetime

from copydesk.cancellation import Cancelled
from copydesk.errors import DatabaseDown
from copydesk.runs.batches import Batch, write_batches
from copydesk.runs.journal import ATTENDANCE, Journal
from copydesk.storage import Database
from copydesk.values import now

TICK_SECONDS = 0.1
OUTAGE_SECONDS = 1
_RUNS_IN_A_TICK = 50

log = logging.getLogger(__name__)


class Scribe:
    """It also notices a cancel that another process wrote, and shows that a turn's process still lives."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._lock = threading.Lock()
        self._attended_until: dict[Journal, datetime | None] = {}
        self._is_ticking = False

    @contextlib.contextmanager
    def keeping(self, journal: Journal) -> Iterator[None]:
        with self._lock:
            self._attended_until[journal] = journal.run.attended_until
            if not self._is_ticking:
                self._is_ticking = True
                threading.Thread(target=self._keep_ticking, name="run-journals", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                del self._attended_until[journal]

    def _keep_ticking(self) -> None:
        while True:
            # A tick's cost grows with the runs, and must not crowd out their work.
            time.sleep(TICK_SECONDS * max(len(self._attended_until) / _RUNS_IN_A_TICK, 1))
            with self._lock:
                if not (journals := list(self._attended_until)):
                    self._is_ticking = False
                    return
            try:
                self._tick(journals)
            except DatabaseDown:
                time.sleep(OUTAGE_SECONDS)  # The heartbeat says so in the log.
            except Exception:
                log.exception("The events of runs could not be written.")

    def _tick(self, journals: Sequence[Journal]) -> None:
        with self._database.read() as uow:
            states = uow.runs.states([journal.run.id for journal in journals])
        owners = [journal for journal in journals if journal.is_owner(states.get(journal.run.id))]
        self._renew(owners)
        if due := [journal for journal in owners if journal.is_due]:
            try:
                self._write(due)
            except (Exception, Cancelled):  # One run's trouble must not hold up the others.
                for journal in due:
                    self._write_alone(journal)

    def _write(self, journals: Sequence[Journal]) -> None:
        with contextlib.ExitStack() as taken:
            offers = {journal: taken.enter_context(journal.handing_over(waits=False)) for journal in journals}
            batches: dict[Journal, Batch] = {journal: batch for journal, batch in offers.items() if batch}
            with self._database.write() as uow:
                states = uow.runs.states([batch.run_id for batch in batches.values()])
                if not all(journal.is_owner(states.get(journal.run.id)) for journal in batches):
                    raise Cancelled
                write_batches(uow, list(batches.values()))

    def _write_alone(self, journal: Journal) -> None:
        try:
            with contextlib.suppress(Cancelled, DatabaseDown):
                journal.flush()
        except Exception:
            log.exception("The events of the run %s could not be written.", journal.run.id)

    def _renew(self, journals: Sequence[Journal]) -> None:
        moment = now()
        fading = [
            journal
            for journal in journals
            if (until := self._attended_until.get(journal)) and until - moment < ATTENDANCE * 0.8
        ]
        if not fading:
            return
        with self._database.write() as uow:
            states = uow.runs.states([journal.run.id for journal in fading])
            for journal in fading:
                if journal.is_owner(states.get(journal.run.id)):
                    uow.runs.attend(journal.run.id, moment + ATTENDANCE)
        with self._lock:
            for journal in self._attended_until.keys() & fading:
                self._attended_until[journal] = moment + ATTENDANCE
