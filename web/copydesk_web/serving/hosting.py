"""A site while it is served, from opening to draining, whichever WSGI server carries the requests."""

import contextlib
import gc
import logging
import math
import os
import socket
import threading
import time
from collections.abc import Callable
from pathlib import Path

from flask import Response, request

from copydesk.config import Config
from copydesk.site import Site
from copydesk_web import heaps
from copydesk_web.app import create_app
from copydesk_web.serving import CLOSING_SECONDS

log = logging.getLogger(__name__)


class Hosting:
    def __init__(self, config: Config) -> None:
        self._deadline = math.inf
        self._draining: threading.Thread | None = None
        heaps.share()
        with contextlib.ExitStack() as opened:
            self.site = opened.enter_context(Site(config))
            self.app = create_app(self.site)
            self.app.config["IS_SERVING"] = self.is_serving
            self.app.config["MAY_FINISH"] = lambda: not self.is_past_grace()
            self.site.worker.start()
            heaps.keep_trimming(lambda: self.site.worker.is_quiet)
            if config.deploy_folder:
                opened.callback(self._keep_current(config.home / config.deploy_folder))
            self._listen_locally(opened)
            self._opened = opened.pop_all()
        gc.freeze()  # What is loaded by now stays, so no collection need walk it during a request.
        gc.set_threshold(2000)  # Short pauses, where a command would rather have few.

    def drain(self, grace_seconds: float) -> None:
        """Take no new work, and cancel what is left after the grace. A later call can only shorten that."""
        if (deadline := time.monotonic() + grace_seconds) >= self._deadline:
            return
        self._deadline = deadline
        # A thread that cannot be cancelled would keep the process alive, and with it the engine.
        last_resort = threading.Timer(grace_seconds + CLOSING_SECONDS, _give_up)
        last_resort.daemon = True
        last_resort.start()
        draining = threading.Thread(target=self.site.worker.stop, args=(grace_seconds,), name="drain")
        draining.start()
        self._draining = draining

    def is_serving(self) -> bool:
        return self._deadline == math.inf

    def is_past_grace(self, by_seconds: float = 0) -> bool:
        return time.monotonic() >= self._deadline + by_seconds

    def close(self) -> None:
        """Wait for the background work. If no drain has begun, it gets no grace."""
        if self._draining is None:
            self.drain(0)
        while self._draining and self._draining.is_alive():
            self._draining.join(0.2)  # On Windows, a longer wait would be deaf to Ctrl-C.
        self._opened.close()

    def _keep_current(self, folder: Path) -> Callable[[], None]:
        from copydesk_deploy.artifacts.mirror import Mirror

        mirror = Mirror(self.site, folder)
        mirror.start()

        @self.app.after_request
        def catch_up(response: Response) -> Response:
            if request.method != "GET" and response.status_code < 400:
                mirror.catch_up()
            return response

        return mirror.stop

    def _listen_locally(self, opened: contextlib.ExitStack) -> None:
        if not hasattr(socket, "AF_UNIX"):
            return
        from copydesk_web.local_socket import listening

        try:
            opened.enter_context(listening(self.site))
        except OSError as error:
            log.warning("The terminal UI will not find this server: %s", error)


def _give_up() -> None:
    log.error("The server did not close within %s seconds of its grace, and ends now.", CLOSING_SECONDS)
    os._exit(1)
