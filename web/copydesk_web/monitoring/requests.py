"""Giving each request an id, and counting, logging and tracing it by its route. A path may hold a secret."""

import logging
import random
import re
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flask import Flask, Response, g, request
from werkzeug.wsgi import ClosingIterator

from copydesk.config import Config
from copydesk.monitoring import tally, tracing
from copydesk.monitoring.asking import Asking, current_request
from copydesk_web.security import is_anonymous

_VISIT = "copydesk.visit"
_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"})
_GIVEN_ID = re.compile(r"[\w.=-]{1,100}", re.ASCII)

log = logging.getLogger("copydesk.access")


@dataclass(slots=True)
class _Visit:
    asking: Asking
    method: str
    route: str | None
    status: int = 500
    is_stream: bool = False


def watch(app: Flask, config: Config) -> None:
    """Around the whole app, since a stream does its work, and may choose its status, after the last hook."""
    inner = app.wsgi_app

    def watched(environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        def start(status: str, *more: Any) -> Any:
            if visit := environ.get(_VISIT):
                visit.status = int(status[:3])
            return start_response(status, *more)

        def end() -> None:
            if visit := environ.pop(_VISIT, None):
                _note(visit, logs=config.access_log)

        try:
            body = inner(environ, start)
        except BaseException:
            end()
            raise
        if (visit := environ.get(_VISIT)) and visit.is_stream and body != ():
            return ClosingIterator(body, end)
        end()
        return body

    app.wsgi_app = watched  # type: ignore[method-assign]
    app.before_request(_begin)
    app.after_request(_name_the_answer)


def _begin() -> None:
    asked, values = request._get_current_object(), g._get_current_object()  # type: ignore[attr-defined]
    method = asked.method if asked.method in _METHODS else "_OTHER"
    route = asked.url_rule.rule if asked.url_rule else None
    given = asked.environ.get("HTTP_X_REQUEST_ID")
    request_id = given if given and _GIVEN_ID.fullmatch(given) else f"{random.getrandbits(64):016x}"
    tracer, span = tracing.tracer(), None
    if tracer and not _is_probe(route):
        span = tracer.begin_request(method, route, asked.environ.get("HTTP_TRACEPARENT", ""))
    asking = Asking(request_id, time.monotonic(), lambda: values.get("actor"), span)
    asked.environ[_VISIT] = _Visit(asking, method, route)
    current_request.set(asking)


def _name_the_answer(response: Response) -> Response:
    if visit := request.environ.get(_VISIT):
        if not is_anonymous():  # Caches share those answers.
            response.headers["X-Request-Id"] = visit.asking.id
        visit.status = response.status_code
        visit.is_stream = response.is_streamed and not response.direct_passthrough  # That is a file.
    return response


def _is_probe(route: str | None) -> bool:
    return route is not None and route.startswith(("/health", "/metrics"))


def _note(visit: _Visit, *, logs: bool) -> None:
    asking, method, route, status = visit.asking, visit.method, visit.route or "unmatched", visit.status
    seconds = time.monotonic() - asking.began
    tally.count("requests", method, route, str(status))
    tally.time_taken("request_seconds", method, route, seconds=seconds)
    if logs:
        facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        level = logging.DEBUG if _is_probe(route) and status < 400 else logging.INFO
        log.log(level, "A request was answered.", extra={"facts": facts})
    if asking.span and (tracer := tracing.tracer()):
        tracer.end_request(asking.span, status, asking.id)
    if current_request.get() is asking:
        current_request.set(None)
