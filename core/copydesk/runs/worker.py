"""This process's part in carrying out runs, and in the site's chores."""

import logging
import threading
from collections.abc import Callable, Sequence

from copydesk.runs.executor import Executor
from copydesk.storage import Database, Engine

DRAIN_SECONDS = 10
CHORE_SECONDS = 20

log = logging.getLogger(__name__)


class Worker:
    """Until it is started, runs wait in the queue for another process."""

    def __init__(
        self, database: Database, executor: Executor, chores: Sequence[Callable[[Database], object]]
    ) -> None:
        self.executor = executor
        self._database = database
        self._chores = chores
        self._engine: Engine | None = None
        self._stopping = threading.Event()
        self._caretaker: threading.Thread | None = None

    def start(self) -> None:
        self._engine = self._database.engine(self.executor.execute)
        self._engine.start()
        self._stopping.clear()
        self._caretaker = threading.Thread(target=self._keep_house, name="chores", daemon=True)
        self._caretaker.start()

    def wake(self) -> None:
        if self._engine:
            self._engine.wake()

    def stop(self) -> None:
        self._stopping.set()
        if self._engine:
            self._engine.stop(lambda: self.executor.drain(DRAIN_SECONDS))
            self._engine = None
        if self._caretaker:
            self._caretaker.join(DRAIN_SECONDS)

    def _keep_house(self) -> None:
        while not self._stopping.wait(CHORE_SECONDS):
            for chore in self._chores:
                try:
                    chore(self._database)
                except Exception:
                    log.exception("A chore failed. It will be tried again.")
