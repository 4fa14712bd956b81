"""Writing a stream from the thread that makes it, with no queue between the model and the client."""

import socket
import struct
import threading
import time
from collections.abc import Callable
from typing import Any

from copydesk.cancellation import Cancellation
from copydesk_web import polling

HEARTBEAT_SECONDS = 15
STALL_SECONDS = 30

Write = Callable[[bytes], object]


class Outlet:
    """It opens with the first write. A client that has left, or has stopped reading, cancels the turn."""

    def __init__(
        self, environ: dict[str, Any], start: Callable[[], Write], opening: bytes, cancellation: Cancellation
    ) -> None:
        self._channel: socket.socket | None = environ.get("gunicorn.socket")
        self._start = start
        self._opening = opening
        self._cancellation = cancellation
        self._write: Write | None = None
        self._lock = threading.Lock()
        self._last_sent = time.monotonic()
        self._is_broken = False
        if self._channel:
            self._channel.setsockopt(
                socket.SOL_SOCKET, socket.SO_SNDTIMEO, struct.pack("ll", STALL_SECONDS, 0)
            )

    @property
    def is_open(self) -> bool:
        return self._write is not None

    def send(self, data: bytes) -> None:
        with self._lock:
            self._send(data)

    def keep_alive(self) -> None:
        """A proxy hangs up on a stream that is silent for long."""
        if time.monotonic() - self._last_sent > HEARTBEAT_SECONDS and self._lock.acquire(blocking=False):
            try:
                if self._has_room():
                    self._send(b":\n\n")
            finally:
                self._lock.release()

    def _send(self, data: bytes) -> None:
        if self._is_broken:
            return
        if self._write is None:
            self._write, data = self._start(), self._opening + data
        try:
            self._write(data)
        except OSError:
            self._is_broken = True
            self._cancellation.request()
        self._last_sent = time.monotonic()

    def _has_room(self) -> bool:
        """waitress shows no connection, and buffers what it is given."""
        return self._channel is None or polling.is_writable(self._channel)
