"""Serving with gunicorn. The master process stays small: only its worker opens the site."""

import logging
import os
import socket
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter
from gunicorn.workers.gthread import ThreadWorker

from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk_web.serving import CLOSING_SECONDS, THREADS

if TYPE_CHECKING:
    from flask import Flask

    from copydesk.site import Site
    from copydesk_web.serving.hosting import Hosting


class _Worker(ThreadWorker):  # type: ignore[misc]
    app: "_Server"
    alive: bool
    _is_quitting = False

    def set_accept_enabled(self, enabled: bool) -> None:
        """gunicorn has no hook for the start of a drain, but it calls this then."""
        super().set_accept_enabled(enabled)
        if not enabled and not self.is_parent_alive():
            self._drain(0)
        elif not enabled and not self.alive:
            self._drain(self.app.config.drain_seconds)

    def handle_quit(self, *signalled: Any) -> None:
        """Ctrl-C comes twice, from the terminal and from the master. The second must not stop the closing."""
        if not self._is_quitting:
            self._is_quitting = True
            self._drain(0)
            super().handle_quit(*signalled)

    def _drain(self, grace_seconds: float) -> None:
        self.alive = False
        if self.app.hosting:
            self.app.hosting.drain(grace_seconds)
        while self.sockets:  # Left open, one would take connections that nobody answers.
            self.sockets.pop().close()


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, config: Config, on_ready: Callable[["Site"], None]) -> None:
        self.config = config
        self.hosting: Hosting | None = None
        self._listener = listener
        self._on_ready = on_ready
        super().__init__()

    def load_config(self) -> None:
        settings = {
            "bind": f"fd://{self._listener.detach()}",
            "worker_class": _Worker,
            "threads": THREADS,
            "limit_request_line": 8190,  # The most that gunicorn takes. A query may be long.
            "forwarded_allow_ips": "",  # The app decides whose headers to believe.
            "timeout": 120,
            "graceful_timeout": self.config.drain_seconds + CLOSING_SECONDS,
            "loglevel": "critical",
            "control_socket_disable": True,
            "post_worker_init": self._started,
            "worker_exit": self._stopped,
        }
        for name, value in settings.items():
            self.cfg.set(name, value)

    def load(self) -> "Flask":
        from flask import request_started

        from copydesk_web.serving.hosting import Hosting

        try:
            self.hosting = Hosting(self.config)
        except CopydeskError as error:
            print(f"Error: {error.message}", file=sys.stderr)
            sys.exit(Arbiter.APP_LOAD_ERROR)  # Tells the master not to try again.
        except Exception:
            logging.getLogger(__name__).exception("The server could not start.")
            raise
        request_started.connect(_send_at_once, self.hosting.app)
        return self.hosting.app

    def _started(self, worker: Any) -> None:
        if self.hosting and worker.age == 1:
            self._on_ready(self.hosting.site)

    def _stopped(self, arbiter: Any, worker: Any) -> None:
        if self.hosting:
            self.hosting.close()


def _send_at_once(app: "Flask") -> None:
    """Not every kernel passes this on from the listener. Without it, a kept-alive answer waits 40 ms."""
    from flask import request

    request.environ["gunicorn.socket"].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def run(listener: socket.socket, config: Config, on_ready: Callable[["Site"], None]) -> None:
    master = os.getpid()
    try:
        _Server(listener, config, on_ready).run()
    except SystemExit as ended:
        # The worker is a fork and passes through here too, with a status that the master must see.
        raise SystemExit(1 if ended.code and os.getpid() == master else ended.code) from None
