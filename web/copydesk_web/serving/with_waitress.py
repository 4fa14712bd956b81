"""Serving with waitress, in one process. It hands over no connection, so there are no WebSockets."""

import logging
import select
import signal
import socket
import sys
from collections.abc import Callable, Iterable
from typing import Any, cast
from wsgiref.types import WSGIApplication

from waitress import wasyncore
from waitress.channel import ClientDisconnected
from waitress.server import create_server

from copydesk.config import Config
from copydesk.site import Site
from copydesk_web.serving import THREADS
from copydesk_web.serving.hosting import Hosting

MAX_CONNECTIONS = 500  # On Windows, `select` watches 512 sockets at most.
MAX_BODY_BYTES = 500_000_000  # It spools a body to disk before the app can refuse it. No route takes more.
_LOOK_SECONDS = 0.2
_CANCELLING_SECONDS = 5


def run(listener: socket.socket, config: Config, on_ready: Callable[[Site], None]) -> None:
    logging.getLogger("waitress").setLevel(logging.WARNING)  # Its notes name paths, which may hold a key.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    hosting = Hosting(config)
    try:
        signal.signal(signal.SIGINT, lambda *_: hosting.drain(0))
        for number in signal.SIGTERM, getattr(signal, "SIGBREAK", signal.SIGTERM):
            signal.signal(number, lambda *_: hosting.drain(config.drain_seconds))
        server = _Server(listener, hosting.app)
        on_ready(hosting.site)
        while hosting.is_serving():
            server.look()
        server.stop_listening()
        while server.has_clients() and not hosting.is_past_grace(_CANCELLING_SECONDS):
            server.look()
    finally:
        hosting.close()


class _Server:
    """Its own `run` would drop the requests under way when it stops."""

    def __init__(self, listener: socket.socket, app: WSGIApplication) -> None:
        self._watched: dict[int, Any] = {}
        self._server: Any = create_server(
            _with_socket_errors(app),
            self._watched,
            sockets=[listener],
            threads=THREADS,
            connection_limit=MAX_CONNECTIONS,
            max_request_body_size=MAX_BODY_BYTES,
            channel_request_lookahead=1,  # Only by reading on does it notice a client that has left.
            clear_untrusted_proxy_headers=False,  # The app decides whose to believe.
            log_socket_errors=False,
        )

    def look(self) -> None:
        wasyncore.loop(_LOOK_SECONDS, hasattr(select, "poll"), self._watched, count=1)

    def stop_listening(self) -> None:
        wasyncore.dispatcher.close(self._server)  # Its own `close` also ends what the threads wake it with.

    def has_clients(self) -> bool:
        """It hangs up on those that have no request under way."""
        for channel in list(self._server.active_channels.values()):
            if not (channel.request or channel.requests or channel.total_outbufs_len):
                channel.handle_close()
        return bool(self._server.active_channels)


def _with_socket_errors(app: WSGIApplication) -> WSGIApplication:
    """A write to a client that has left raises `OSError`, as it does with gunicorn."""

    def call(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        def start(*arguments: Any) -> Callable[[bytes], None]:
            write = start_response(*arguments)

            def send(data: bytes) -> None:
                try:
                    write(data)
                except ClientDisconnected as error:
                    raise BrokenPipeError from error

            return send

        return app(environ, cast(Any, start))

    return call
