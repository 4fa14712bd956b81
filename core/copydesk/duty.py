"""The errands that a site needs done once, however many processes it has."""

import contextlib
from collections.abc import Callable

from copydesk import locks
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.storage import Database

Work = Callable[[Cancellation], object]


class Duty:
    """One process is on duty until it ends or loses its lock. The others stand by."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._term: Cancellation | None = None

    def hold(self, stopping: Cancellation) -> None:
        """An errand. It returns at once if another process is on duty, and otherwise when the term ends."""
        if not (lock := self._database.try_lock("duty")):
            return
        self._term = term = Cancellation()
        try:
            while lock.is_held():
                stopping.sleep(locks.CHECK_SECONDS)
        finally:
            term.request()
            lock.release()

    def only(self, work: Work) -> Work:
        """The work, left undone while off duty and cancelled when the term ends."""

        def on_duty(_: Cancellation) -> None:
            if (term := self._term) and not term.requested:
                with contextlib.suppress(Cancelled):
                    work(term)

        return on_duty
