"""Reaching servers from any thread. The SDK takes a second and 45 MB, so it waits until one is needed."""

import threading
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from copydesk.cancellation import Cancellation
from copydesk.mounts.addresses import Endpoint, Program
from copydesk.mounts.catalog import Listed

if TYPE_CHECKING:
    from copydesk.mounts.pool import Pool


class Line:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pool: Pool | None = None

    def offers(self, address: Endpoint | Program, seconds: float, cancellation: Cancellation) -> Listed:
        from copydesk.event_loop import wait_for

        return wait_for(self._opened().offers(address, seconds), cancellation)

    def call(
        self,
        key: Hashable,
        address: Endpoint | Program,
        name: str,
        arguments: dict[str, Any],
        seconds: float,
        cancellation: Cancellation,
    ) -> str:
        """Calls with the same key share a connection."""
        from copydesk.event_loop import wait_for

        return wait_for(self._opened().call(key, address, name, arguments, seconds), cancellation)

    def close(self) -> None:
        if self._pool:
            from copydesk.event_loop import submit

            submit(self._pool.close()).result()

    def _opened(self) -> "Pool":
        with self._lock:
            if self._pool is None:
                from copydesk.mounts.pool import Pool

                self._pool = Pool()
            return self._pool
