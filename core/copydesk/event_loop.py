"""One event loop for libraries that need one. A loop for each caller would cost three open files."""

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

from copydesk.cancellation import Cancellation

T = TypeVar("T")


class _Loop:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Begin it. Cancelling the future cancels the work."""
        with self._lock:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=self._loop.run_forever, name="event-loop", daemon=True).start()
        return asyncio.run_coroutine_threadsafe(work, self._loop)


submit = _Loop().submit


def wait_for(work: Coroutine[Any, Any, T], cancellation: Cancellation) -> T:
    future, is_over = submit(work), threading.Event()
    future.add_done_callback(lambda _: is_over.set())
    try:
        with cancellation.interrupting(is_over.set):
            is_over.wait()
        cancellation.check()
        return future.result()
    finally:
        future.cancel()
