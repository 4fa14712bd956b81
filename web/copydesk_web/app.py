"""The app factory."""

import logging
from typing import Any

import orjson
from flask import Flask, current_app, jsonify, redirect, render_template, request, url_for
from flask.json.provider import DefaultJSONProvider
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException
from werkzeug.sansio.response import Response

from copydesk.errors import CopydeskError
from copydesk.site import Site
from copydesk_web import api, backoffice, chat_api, documents, fixed_routes, mcp, monitoring, security
from copydesk_web.backoffice.unpacking import MAX_FILES
from copydesk_web.chat_api.errors import from_problem
from copydesk_web.lean_routes import LeanFlask

MAX_REQUEST_BYTES = 32_000_000
log = logging.getLogger(__name__)


class _FastJson(DefaultJSONProvider):
    sort_keys = False

    def loads(self, s: str | bytes, **kwargs: Any) -> Any:
        try:
            return super().loads(s, **kwargs)
        except RecursionError as error:  # Flask takes only a ValueError for the client's fault.
            raise ValueError("It is nested too deeply.") from error

    def response(self, *args: Any, **kwargs: Any) -> Response:
        try:
            body = orjson.dumps(self._prepare_response_obj(args, kwargs), option=orjson.OPT_APPEND_NEWLINE)
        except TypeError:  # Such as a number beyond 64 bits, or half a surrogate pair.
            return super().response(*args, **kwargs)
        return current_app.response_class(body, mimetype=self.mimetype)


def create_app(site: Site) -> Flask:
    app = LeanFlask(__name__, static_folder=None, template_folder="backoffice/templates")
    app.json = _FastJson(app)
    app.extensions["copydesk"] = site
    app.config.update(
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        MAX_FORM_MEMORY_SIZE=MAX_REQUEST_BYTES,
        MAX_FORM_PARTS=MAX_FILES + 100,
    )
    app.before_request(site.worker.note_request)
    monitoring.register(app, site)
    security.protect(app, site)
    backoffice.register(app)
    api.register(app)
    chat_api.register(app)
    mcp.register(app)
    for kind in (HTTPException, Exception):
        app.register_error_handler(kind, _explain)
    fixed_routes.mount(app, site.registry)
    return app


def _explain(error: Exception) -> ResponseReturnValue:
    headers: dict[str, str] = {}
    details: dict[str, Any]
    if isinstance(error, CopydeskError):
        details = documents.problem(error)
        headers = documents.problem_headers(error)
    elif isinstance(error, HTTPException):
        details = {"title": error.name, "status": error.code, "detail": error.description}
        details["code"] = error.name.lower().replace(" ", "_")
        if error.code == 413:
            details["detail"] = (
                f"This request's body may have {(request.max_content_length or 0) // 10**6} MB. Send less."
            )
        headers = {name: value for name, value in error.get_headers() if name != "Content-Type"}
    else:
        log.error("%s %s failed.", request.method, request.url_rule, exc_info=error)
        details = {
            "title": "Server error",
            "status": 500,
            "detail": "The site's log has the details.",
            "code": "error",
        }

    status = details["status"]
    challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if chat_api.is_meant(request.path):
        return from_problem(error, details, headers | challenge)
    if request.path.rstrip("/") == mcp.PATH:
        return mcp.guards.from_problem(details, headers | challenge)
    is_socket = request.url_rule is not None and request.url_rule.websocket
    if is_socket or request.path.startswith((*api.BASES, *monitoring.PATHS)):
        return jsonify(details), status, headers | challenge | {"Content-Type": "application/problem+json"}
    if status == 401:
        return redirect(
            url_for("account.sign_in", next=request.full_path if request.method == "GET" else None)
        )
    return render_template("error.html", problem=details), status, headers
