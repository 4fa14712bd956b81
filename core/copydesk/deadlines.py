"""Time limits for blocking work. One thread keeps them all, since a timer for each call costs a thread."""

import contextlib
import math
import threading
import time
from collections.abc import Iterator

from copydesk.cancellation import Cancellation


class _Clock:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._due: dict[Cancellation, float] = {}
        self._wakes_at = math.inf
        self._thread: threading.Thread | None = None

    @contextlib.contextmanager
    def deadline(self, seconds: float, cancellation: Cancellation) -> Iterator[None]:
        """Request the cancellation if the block takes longer."""
        with self._changed:
            due = self._due[cancellation] = time.monotonic() + seconds
            if self._thread is None or not self._thread.is_alive():  # A fork leaves it behind.
                self._thread = threading.Thread(target=self._keep_time, name="deadlines", daemon=True)
                self._thread.start()
            elif due < self._wakes_at:
                self._changed.notify()
        try:
            yield
        finally:
            with self._changed:
                self._due.pop(cancellation, None)

    def _keep_time(self) -> None:
        with self._changed:
            while True:
                moment = time.monotonic()
                for cancellation in [each for each, due in self._due.items() if due <= moment]:
                    del self._due[cancellation]
                    cancellation.request()
                # With none to keep it still looks in a minute, so that most new ones need not wake it.
                self._wakes_at = min(self._due.values(), default=moment + 60)
                self._changed.wait(self._wakes_at - moment)


deadline = _Clock().deadline
