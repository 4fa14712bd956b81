"""Errors in OpenAI's shape, with the statuses from which its clients choose an exception and a retry."""

import math
from collections.abc import Mapping
from typing import Any

from flask import Response, jsonify, request

from copydesk.errors import CopydeskError, InvalidInput
from copydesk.runs.run import Failure
from copydesk_web.documents import Json

_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}
_RETRY_SECONDS = 5
_LONGEST_WAIT_SECONDS = 86_400
_LASTING_CONFLICTS = ("context_window_exceeded", "session_waiting")  # Clients retry a 409 unless told not to.
# Whatever else fails a run is the model's doing, or its server's.
_OF_FAILURES = {
    "too_long": (400, "context_length_exceeded"),
    "blocked": (400, "content_filter"),
    "filtered": (400, "content_filter"),
    "forbidden": (403, "forbidden"),
    "cancelled": (409, "cancelled"),
    "conflict": (409, "conflict"),
    "step_limit": (422, "step_limit"),
    "budget": (429, "insufficient_quota"),
    "rate_limited": (429, "rate_limit_exceeded"),
    "error": (500, "error"),
    "database": (503, "database"),
    "stopping": (503, "stopping"),
    "timeout": (504, "timeout"),
}


class Refusal(CopydeskError):
    """With a status of its own. `details` join the error's object."""

    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        super().__init__(message, code=code)
        self.status = status
        self.details = details


def bad(parameter: str, message: str) -> InvalidInput:
    return InvalidInput(f"{parameter}: {message}", errors={parameter: [message]})


def from_problem(error: Exception, problem: Json, headers: Mapping[str, str]) -> Response:
    """`problem` is what the management API would answer."""
    status = error.status if isinstance(error, Refusal) else problem["status"]
    details = {"param": next(iter(problem.get("errors", ())), None)} | getattr(error, "details", {})
    if problem["code"] in _LASTING_CONFLICTS:
        headers = {**headers, "X-Should-Retry": "false"}
    message = _no_route() if error is request.routing_exception and status == 404 else problem["detail"]
    return _response(status, error_object(status, problem["code"], message) | details, headers)


def _no_route() -> str:
    return (
        f"There is no route {request.path[:100]}. Set the client to use Chat Completions or Responses,"
        f" with the base URL {request.url_root}v1."
    )


def from_failure(failure: Failure, *, has_acted: bool, retry_after: float | None) -> Response:
    """The run has made its own retries. Another is worth it only under load, and safe only if no tool ran."""
    status, error = failure_object(failure)
    is_passing = failure.code in ("rate_limited", "database", "stopping")
    seconds = math.ceil(min(retry_after or _RETRY_SECONDS, _LONGEST_WAIT_SECONDS))
    headers = {"Retry-After": str(seconds)} if is_passing else {}
    return _response(status, error, headers | {"X-Should-Retry": str(is_passing and not has_acted).lower()})


def failure_object(failure: Failure) -> tuple[int, Json]:
    status, code = _OF_FAILURES.get(failure.code, (502, failure.code))
    return status, error_object(status, code, failure.message)


def error_object(status: int, code: str, message: str) -> Json:
    kind = _TYPES.get(status, "invalid_request_error" if status < 500 else "server_error")
    return {"message": message, "type": kind, "param": None, "code": code}


def _response(status: int, error: Json, headers: Mapping[str, str]) -> Response:
    response = jsonify({"error": error})
    response.status_code = status
    response.headers.update(headers)
    if status == 501:
        response.headers["X-Should-Retry"] = "false"
    return response
