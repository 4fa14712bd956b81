"""The probes and metrics of a process that serves nothing else."""

import contextlib
import socket
import socketserver
import threading
from collections.abc import Iterator
from typing import Any
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer

from flask import Flask
from flask.typing import ResponseReturnValue

from copydesk.errors import CopydeskError, Forbidden
from copydesk.site import Site
from copydesk_web import monitoring, security


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: Any, **__: Any) -> None:
        """It would print the path."""


class _Server(socketserver.ThreadingMixIn, WSGIServer):
    daemon_threads = True

    def handle_error(self, *_: Any, **__: Any) -> None:
        """Only a client that left or stayed silent gets here. Flask logs the rest."""


class _Server6(_Server):
    address_family = socket.AF_INET6


@contextlib.contextmanager
def serving(site: Site) -> Iterator[None]:
    host, port = site.config.host, site.config.monitoring_port
    try:
        server = (_Server6 if ":" in host else _Server)((host, port), _Handler)
    except OSError as error:
        raise CopydeskError(
            f"{host}:{port} cannot be served ({error.strerror}). Choose another --monitoring-port."
        ) from error
    with server:
        server.set_app(create_app(site))
        threading.Thread(target=server.serve_forever, name="monitoring", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def create_app(site: Site) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.extensions["copydesk"] = site
    monitoring.register(app, site)
    security.protect(app, site)

    @app.errorhandler(CopydeskError)
    def refuse(error: CopydeskError) -> ResponseReturnValue:
        if isinstance(error, Forbidden):
            return {"detail": error.message}, 403
        return {"detail": "The database cannot be reached."}, 503

    return app
