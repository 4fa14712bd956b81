"""One turn at a time in a session."""

import time
from collections.abc import Callable
from typing import TypeVar

from copydesk.errors import Conflict, Throttled
from copydesk.runs.run import Run
from copydesk.runs.turns import end_if_deserted
from copydesk.storage import Database, UnitOfWork

T = TypeVar("T")

PATIENCE_SECONDS = 30.0
_LOOK_SECONDS = 0.05
_RETRY_SECONDS = 5


class Busy(Throttled):
    code = "session_busy"

    def __init__(self, run: Run) -> None:
        super().__init__("The session's last turn has not finished. Ask again when it has.", _RETRY_SECONDS)
        self.run = run


def require_ended(run: Run | None) -> None:
    if run and run.waiting:
        raise Conflict(
            f"The last turn waits for an answer. {run.waiting.text}"
            f" Answer or cancel it in the backoffice, at /runs/{run.id}.",
            code="session_waiting",
        )
    if run and run.finished_at is None:
        raise Busy(run)


def in_turn(database: Database, work: Callable[[UnitOfWork], T]) -> T:
    """Do it in a transaction, and again once a turn that was in its way has ended. None is held meanwhile."""
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with database.jot() as uow:
                return work(uow)
        except Busy as busy:
            if not _wait_for(database, busy.run, give_up_at):
                raise


def _wait_for(database: Database, run: Run, give_up_at: float) -> bool:
    if end_if_deserted(database, run.id):
        return True
    while time.monotonic() < give_up_at:
        time.sleep(_LOOK_SECONDS)
        with database.read() as uow:
            if not uow.runs.state(run.id)[0].is_under_way:
                return True
    return False
