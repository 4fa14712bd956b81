"""Who may call /mcp, and how the others are told."""

import hashlib
from typing import Any
from urllib.parse import urlsplit

from flask import Response, jsonify, request
from werkzeug.exceptions import Unauthorized

from copydesk.errors import Forbidden
from copydesk.public_address import own_names
from copydesk_web.context import site

_INVALID_REQUEST, _INTERNAL_ERROR = -32600, -32603
_LOOPBACK = ("127.0.0.1", "::1")


def client_of_request() -> str:
    """A client is known by its token, since the newest protocol has no sessions and curl keeps none."""
    _check_origin()
    credentials = request.authorization
    if not credentials or credentials.type != "bearer":
        raise Unauthorized("A cookie is not enough here. Send a token as `Authorization: Bearer TOKEN`.")
    return hashlib.sha256((credentials.token or "").encode()).hexdigest()


def from_problem(details: dict[str, Any], headers: dict[str, str]) -> Response:
    """As a JSON-RPC error, whose message clients show."""
    status = details["status"]
    error = {"code": _INTERNAL_ERROR if status >= 500 else _INVALID_REQUEST, "message": details["detail"]}
    response = jsonify({"jsonrpc": "2.0", "id": None, "error": error})
    response.status_code = status
    response.headers.update(headers)
    if status == 401 and request.authorization:
        response.headers["WWW-Authenticate"] = 'Bearer error="invalid_token"'
    return response


def _check_origin() -> None:
    """Only browsers send one. It is not compared with Host, which a rebound name would match."""
    if (origin := request.headers.get("Origin")) is None:
        return
    try:
        name = urlsplit(origin).hostname
    except ValueError:
        name = None
    if name not in (*_LOOPBACK, *own_names(site().config)):
        raise Forbidden(f"Pages from {origin[:200]!r} may not call this site. Add its name to allowed_hosts.")
