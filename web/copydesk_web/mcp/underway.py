"""The requests under way in this process, so that a client's `notifications/cancelled` can find its own."""

import contextlib
import threading
from collections.abc import Hashable, Iterator

from copydesk.cancellation import Cancellation


class Underway:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._keys: dict[Cancellation, Hashable] = {}

    @contextlib.contextmanager
    def holding(self, key: Hashable, cancellation: Cancellation) -> Iterator[None]:
        with self._lock:
            self._keys[cancellation] = key
        try:
            yield
        finally:
            with self._lock:
                del self._keys[cancellation]

    def cancel(self, key: Hashable) -> None:
        with self._lock:
            found = [cancellation for cancellation, held in self._keys.items() if held == key]
        for cancellation in found:
            cancellation.request()
