"""Serving with gunicorn. The master process stays small: only its worker opens the site."""

import contextlib
import gc
import logging
import os
import socket
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gunicorn.app.base import BaseApplication
from gunicorn.arbiter import Arbiter

from copydesk.config import Config
from copydesk.errors import CopydeskError

if TYPE_CHECKING:
    from flask import Flask

    from copydesk.site import Site
    from copydesk_deploy.artifacts.mirror import Mirror

THREADS = 256


class _Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, listener: socket.socket, config: Config, on_ready: Callable[["Site"], None]) -> None:
        self._listener = listener
        self._config = config
        self._on_ready = on_ready
        self._site: Site | None = None
        self._mirror: Mirror | None = None
        self._local_socket = contextlib.ExitStack()
        super().__init__()

    def load_config(self) -> None:
        settings = {
            "bind": f"fd://{self._listener.detach()}",
            "worker_class": "gthread",
            "threads": THREADS,
            "limit_request_line": 8190,  # The most that gunicorn takes. A query may be long.
            "timeout": 120,
            "graceful_timeout": 15,
            "loglevel": "critical",
            "control_socket_disable": True,
            "post_worker_init": self._started,
            "worker_exit": self._stopped,
        }
        for name, value in settings.items():
            self.cfg.set(name, value)

    def load(self) -> "Flask":
        from flask import request_started

        from copydesk.site import Site
        from copydesk_web import heaps
        from copydesk_web.app import create_app

        heaps.share()
        try:
            self._site = Site(self._config)
            app = create_app(self._site)
            request_started.connect(_send_at_once, app)
            worker = self._site.worker
            worker.start()
            heaps.keep_trimming(lambda: worker.is_quiet)
            if self._config.deploy_folder:
                self._mirror = _keep_current(self._config.home / self._config.deploy_folder, self._site, app)
        except CopydeskError as error:
            print(f"Error: {error.message}", file=sys.stderr)
            sys.exit(Arbiter.APP_LOAD_ERROR)  # Tells the master not to try again.
        except Exception:
            logging.getLogger(__name__).exception("The server could not start.")
            raise
        gc.freeze()  # What is loaded by now stays, so no collection need walk it during a request.
        gc.set_threshold(2000)  # Short pauses, where a command would rather have few.
        return app

    def _started(self, worker: Any) -> None:
        worker.wsgi.config["IS_SERVING"] = lambda: worker.alive
        if self._site:
            self._listen_locally(self._site)
        if self._site and worker.age == 1:
            self._on_ready(self._site)

    def _listen_locally(self, site: "Site") -> None:
        from copydesk_web.local_socket import listening

        try:
            self._local_socket.enter_context(listening(site))
        except OSError as error:
            logging.getLogger(__name__).warning("The terminal UI will not find this server: %s", error)

    def _stopped(self, arbiter: Any, worker: Any) -> None:
        self._local_socket.close()
        if self._mirror:
            self._mirror.stop()
        if self._site:
            self._site.close()


def _keep_current(folder: Path, site: "Site", app: "Flask") -> "Mirror":
    from flask import Response, request

    from copydesk_deploy.artifacts.mirror import Mirror

    mirror = Mirror(site, folder)
    mirror.start()

    @app.after_request
    def catch_up(response: Response) -> Response:
        if request.method != "GET" and response.status_code < 400:
            mirror.catch_up()
        return response

    return mirror


def _send_at_once(app: "Flask") -> None:
    """Not every kernel passes this on from the listener. Without it, a kept-alive answer waits 40 ms."""
    from flask import request

    request.environ["gunicorn.socket"].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


def serve(config: Config, on_ready: Callable[["Site"], None]) -> None:
    try:
        family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
        listener = socket.create_server((config.host, config.port), family=family, backlog=2048)
    except OSError as error:
        raise CopydeskError(
            f"{config.host}:{config.port} cannot be served ({error.strerror})."
            " Choose another --port or --host."
        ) from error
    master = os.getpid()
    try:
        _Server(listener, config, on_ready).run()
    except SystemExit as ended:
        # The worker is a fork and passes through here too, with a status that the master must see.
        raise SystemExit(1 if ended.code and os.getpid() == master else ended.code) from None
