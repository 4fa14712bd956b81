"""Taking part in the sweeps that other workers lead."""

import logging
import threading

from copydesk.crew.store import OpenMap
from copydesk.errors import DatabaseDown
from copydesk.runs.executor import Executor
from copydesk.storage import Database

SWEEPS_AT_ONCE = 16

log = logging.getLogger(__name__)


class Helper:
    """It enters a sweep once. Whatever made it leave, the leader is left to meet."""

    def __init__(self, database: Database, executor: Executor) -> None:
        self._database = database
        self._executor = executor
        self._entered: dict[OpenMap, threading.Thread] = {}
        self._cut_off: set[OpenMap] = set()

    def look(self) -> None:
        with self._database.read() as uow:
            offers = uow.crew.on_offer()
        for where, thread in list(self._entered.items()):
            if not thread.is_alive() and (where not in offers or where in self._cut_off):
                del self._entered[where]
                self._cut_off.discard(where)
        for where in offers:
            has_room = sum(thread.is_alive() for thread in self._entered.values()) < SWEEPS_AT_ONCE
            if has_room and where not in self._entered and not self._executor.is_at_work_on(where.run_id):
                self._entered[where] = threading.Thread(
                    target=self._help, args=(where,), name="run-helper", daemon=True
                )
                self._entered[where].start()

    def _help(self, where: OpenMap) -> None:
        try:
            if not self._executor.help_with(where.run_id):
                self._cut_off.add(where)
        except DatabaseDown as error:
            log.warning(error.message)
            self._cut_off.add(where)
