"""Parts of a query that it can do without."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar, cast

from copydesk.errors import ModelError
from copydesk.search.embedder import reason_for

T = TypeVar("T")

PATIENCE_SECONDS = 15
REST_SECONDS = 15

log = logging.getLogger(__name__)


class Fallible:
    """After a fault it is left out for a while, so that one query waits for a dead server and not each."""

    def __init__(self, name: str) -> None:
        self.problem = ""
        self._name = name
        self._rests_until = 0.0
        self._overdue: Future[object] | None = None

    def start(self, work: Callable[[], T]) -> Callable[[], T | None]:
        """Returns what waits for the result. Work that is overdue goes on, since it may be a download."""
        if time.monotonic() < self._rests_until or (self._overdue and not self._overdue.done()):
            return lambda: None
        outcome: Future[Any] = Future()

        def attempt() -> None:
            try:
                found, self.problem = work(), ""
                outcome.set_result(found)
            except Exception as error:
                is_querys_fault = isinstance(error, ModelError) and error.code == "too_long"
                if not is_querys_fault:
                    self._rests_until = time.monotonic() + REST_SECONDS
                    self._note(reason_for(error))
                outcome.set_result(None)

        def result() -> T | None:
            if wait([outcome], PATIENCE_SECONDS).done:
                return cast("T | None", outcome.result())
            self._overdue = outcome
            self._note(f"It has not answered within {PATIENCE_SECONDS} seconds.")
            return None

        threading.Thread(target=attempt, name="query", daemon=True).start()
        return result

    def _note(self, reason: str) -> None:
        self.problem = f"Queries do without {self._name}. {reason}"
        log.warning("%s", self.problem)
