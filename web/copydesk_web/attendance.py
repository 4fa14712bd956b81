"""Watching clients whose request threads are busy with a turn. One thread watches them all."""

import contextlib
import select
import socket
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from flask import request

from copydesk.cancellation import Cancellation
from copydesk_web.api.streams import serving_check

LOOK_SECONDS = 0.2


@dataclass(frozen=True, eq=False)
class _Client:
    channel: socket.socket | None
    is_serving: Callable[[], bool]
    cancellation: Cancellation
    on_look: Callable[[], None]


class _Watch:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._clients: set[_Client] = set()
        self._is_watching = False

    @contextlib.contextmanager
    def attending(
        self, cancellation: Cancellation, on_look: Callable[[], None] = lambda: None
    ) -> Iterator[None]:
        """Cancel if the request's client leaves or the server stops. `on_look` must not block or raise."""
        client = _Client(request.environ.get("gunicorn.socket"), serving_check(), cancellation, on_look)
        with self._lock:
            self._clients.add(client)
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch, name="clients", daemon=True).start()
        try:
            yield
        finally:
            with self._lock:
                self._clients.remove(client)

    def _watch(self) -> None:
        while True:
            time.sleep(LOOK_SECONDS)
            with self._lock:
                if not self._clients:
                    self._is_watching = False
                    return
                gone = _hung_up([client.channel for client in self._clients if client.channel])
                for client in self._clients:
                    if client.channel in gone or not client.is_serving():
                        client.cancellation.request()
                    else:
                        client.on_look()


def _hung_up(channels: list[socket.socket]) -> set[socket.socket]:
    by_number, poll = {channel.fileno(): channel for channel in channels}, select.poll()
    for number in by_number.keys() - {-1}:
        poll.register(number, select.POLLIN)
    return {by_number[number] for number, _ in poll.poll(0) if _is_at_end(by_number[number])}


def _is_at_end(channel: socket.socket) -> bool:
    try:
        return not channel.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
    except BlockingIOError:
        return False
    except OSError:
        return True


attending = _Watch().attending
