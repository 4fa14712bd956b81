"""Watching clients whose request threads are busy with a turn. One thread watches them all."""

import contextlib
import socket
import threading
import time
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Self

from flask import request

from copydesk.cancellation import Cancellation
from copydesk_web import polling
from copydesk_web.api.streams import finishing_check

LOOK_SECONDS = 0.2
_PEEK = socket.MSG_PEEK | getattr(socket, "MSG_DONTWAIT", 0)


@dataclass(frozen=True, eq=False)
class Client:
    """gunicorn shows its connection. waitress watches that itself, and says when it has closed."""

    channel: socket.socket | None
    has_left: Callable[[], bool]
    may_finish: Callable[[], bool]

    @classmethod
    def of_request(cls) -> Self:
        has_left = request.environ.get("waitress.client_disconnected", lambda: False)
        return cls(request.environ.get("gunicorn.socket"), has_left, finishing_check())


def deserted(clients: Collection[Client]) -> set[Client]:
    """Those that have left, or for which a stopping server waits no longer."""
    readable = polling.readable([client.channel for client in clients if client.channel])
    closed = set(filter(_is_at_end, readable))
    return {each for each in clients if each.channel in closed or each.has_left() or not each.may_finish()}


def _is_at_end(channel: socket.socket) -> bool:
    try:
        return not channel.recv(1, _PEEK)
    except BlockingIOError:
        return False
    except OSError:
        return True


class _Watch:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._clients: dict[Client, tuple[Cancellation, Callable[[], None]]] = {}
        self._is_watching = False

    @contextlib.contextmanager
    def attending(
        self, cancellation: Cancellation, on_look: Callable[[], None] = lambda: None
    ) -> Iterator[None]:
        """Cancel if the request is deserted. `on_look` must not block or raise."""
        client = Client.of_request()
        with self._lock:
            self._clients[client] = cancellation, on_look
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch, name="clients", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                del self._clients[client]

    def _watch(self) -> None:
        while True:
            time.sleep(LOOK_SECONDS)
            with self._lock:
                if not self._clients:
                    self._is_watching = False
                    return
                gone = deserted(self._clients)
                for client, (cancellation, on_look) in self._clients.items():
                    if client in gone:
                        cancellation.request()
                    else:
                        on_look()


attending = _Watch().attending
