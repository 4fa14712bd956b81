"""Giving each request an id, and counting, logging and tracing it by its route. A path may hold a secret."""

import logging
import os
import re
import time

from flask import Flask, Response
from flask.globals import app_ctx, request_ctx

from copydesk.config import Config
from copydesk.monitoring import tally, tracing
from copydesk.monitoring.asking import Asking, current_request

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_GIVEN_ID = re.compile(r"[\w.=-]{1,100}", re.ASCII)

log = logging.getLogger("copydesk.access")


def watch(app: Flask, config: Config) -> None:
    app.before_request(_begin)

    @app.after_request
    def end(response: Response) -> Response:
        if asking := current_request.get():
            response.headers["X-Request-Id"] = asking.id
            noted = asking, *_method_and_route(), response.status_code, config.access_log
            # A stream does its work after this. A file is handed to the server, which calls nothing back.
            if response.is_streamed and not response.direct_passthrough:
                response.call_on_close(lambda: _note(*noted))
            else:
                _note(*noted)
        return response


def _begin() -> None:
    environ, values = request_ctx.request.environ, app_ctx.g
    given = environ.get("HTTP_X_REQUEST_ID")
    request_id = given if given and _GIVEN_ID.fullmatch(given) else os.urandom(8).hex()
    tracer, span = tracing.tracer(), None
    if tracer and not _is_probe(_method_and_route()[1]):
        span = tracer.begin_request(*_method_and_route(), environ.get("HTTP_TRACEPARENT", ""))
    current_request.set(Asking(request_id, time.monotonic(), lambda: values.get("actor"), span))


def _method_and_route() -> tuple[str, str | None]:
    request = request_ctx.request
    method = request.method if request.method in _METHODS else "_OTHER"
    return method, request.url_rule.rule if request.url_rule else None


def _is_probe(route: str | None) -> bool:
    return route is not None and route.startswith(("/health", "/metrics"))


def _note(asking: Asking, method: str, route: str | None, status: int, logs: bool) -> None:
    seconds, route = time.monotonic() - asking.began, route or "unmatched"
    tally.count("requests", method, route, str(status))
    tally.time_taken("request_seconds", method, route, seconds=seconds)
    if logs:
        facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        level = logging.DEBUG if _is_probe(route) and status < 400 else logging.INFO
        log.log(level, "A request was answered.", extra={"facts": facts})
    if asking.span and (tracer := tracing.tracer()):
        tracer.end_request(asking.span, status, asking.id)
    current_request.set(None)
