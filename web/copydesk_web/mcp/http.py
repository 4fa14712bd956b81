"""Streamable HTTP, for WSGI: the SDK's own transport needs ASGI. No request depends on an earlier one."""

import concurrent.futures
import contextlib
import functools
import itertools
import json
import math
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

import mcp_types as types
import orjson
from flask import Response, jsonify, request
from mcp.shared.inbound import (
    ERROR_CODE_HTTP_STATUS,
    InboundLadderRejection,
    InboundModernRoute,
    classify_inbound_request,
)
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError

from copydesk.cancellation import Cancellation
from copydesk.errors import CopydeskError
from copydesk.event_loop import submit
from copydesk_web.api.streams import take_place, text_stream
from copydesk_web.attendance import attending
from copydesk_web.chat_api.routing import links
from copydesk_web.context import actor, site
from copydesk_web.mcp import cancelling
from copydesk_web.mcp.caller import Caller
from copydesk_web.mcp.exchange import Json, error_reply, reply_to
from copydesk_web.mcp.server import QUIET_SECONDS, STILL_WORKING, Visit

MAX_BATCH = 50
LOOK_SECONDS = 0.25
_UNSTATED_VERSION = "2025-03-26"  # The last before clients had to state theirs, and the last with batches.
_STRANGER = {
    "protocolVersion": _UNSTATED_VERSION,
    "capabilities": {},
    "clientInfo": {"name": "", "version": ""},
}


@dataclass(frozen=True)
class _Pending:
    """Whoever waits for the reply also looks out for the client's word to cancel."""

    future: Future[Json]
    cancellation: Cancellation
    is_called_off: Callable[[], bool]

    def is_done_within(self, seconds: float) -> bool:
        until = time.monotonic() + seconds
        while (left := until - time.monotonic()) > 0:
            if concurrent.futures.wait([self.future], min(left, LOOK_SECONDS)).done:
                break
            with contextlib.suppress(CopydeskError):  # The call itself reports a database that is away.
                if self.is_called_off():
                    self.cancellation.request()
        return self.future.done()

    def result(self) -> Json:
        self.is_done_within(math.inf)
        return self.future.result()


def answer(client: str) -> Response:
    try:
        body = orjson.loads(request.get_data())
    except orjson.JSONDecodeError as error:
        return _json(error_reply(None, types.PARSE_ERROR, f"The body is not JSON: {error}."), 400)
    caller = Caller(site(), actor(), client, links())
    if isinstance(body, list):
        return _answer_batch(caller, body)
    with contextlib.ExitStack() as held:
        reply = _begin(caller, body, held)
        if reply is None:
            return Response(status=202)
        if isinstance(reply, dict):
            return _json(reply, ERROR_CODE_HTTP_STATUS.get(reply["error"]["code"], 400))
        if "text/event-stream" in request.headers.get("Accept", "") and not reply.is_done_within(
            QUIET_SECONDS
        ):
            return text_stream(_events(body, reply), held.pop_all().close)
        return _whole(body, reply.result())


def _begin(caller: Caller, body: Any, held: contextlib.ExitStack) -> _Pending | Json | None:
    """The reply to come, or a refusal, or None if the message needs no reply."""
    try:
        if isinstance(body, dict) and "id" not in body:
            _note(caller, types.JSONRPCNotification.model_validate(body))
            return None
        message = types.JSONRPCRequest.model_validate(body)
    except ValidationError:
        example = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'
        return error_reply(None, types.INVALID_REQUEST, f"Send a JSON-RPC request, such as {example}.")
    if message.method == "initialize":  # Someone trying it with curl need not introduce themselves.
        message.params = _STRANGER | (message.params or {})
    route = _route(body)
    if isinstance(route, InboundLadderRejection):
        return error_reply(message.id, route.code, route.message, route.data)
    cancellation = Cancellation()
    if message.method == "tools/call":
        held.callback(take_place())
        held.enter_context(attending(cancellation))
        held.callback(cancellation.request)  # A stream that is closed early has lost its client.
    heard = functools.partial(cancelling.is_cancelled, site().database, _key(caller, message.id), time.time())
    visit = Visit(lambda: caller, lambda: cancellation)
    return _Pending(submit(reply_to(message, route, visit)), cancellation, heard)


def _answer_batch(caller: Caller, bodies: list[Any]) -> Response:
    if _version() > _UNSTATED_VERSION or not 0 < len(bodies) <= MAX_BATCH:
        fault = f"A batch may have 1 to {MAX_BATCH} messages, and needs the protocol {_UNSTATED_VERSION}."
        return _json(error_reply(None, types.INVALID_REQUEST, fault), 400)
    replies = []
    for body in bodies:
        with contextlib.ExitStack() as held:
            if reply := _begin(caller, body, held):
                replies.append(reply if isinstance(reply, dict) else reply.result())
    return jsonify(replies) if replies else Response(status=202)


def _version() -> str:
    return request.headers.get("MCP-Protocol-Version", _UNSTATED_VERSION)


def _route(body: Json) -> InboundModernRoute | InboundLadderRejection:
    if _version() in HANDSHAKE_PROTOCOL_VERSIONS:
        return InboundModernRoute(_version(), None, None)
    return classify_inbound_request(body, headers={name.lower(): value for name, value in request.headers})


def _note(caller: Caller, notification: types.JSONRPCNotification) -> None:
    if notification.method == "notifications/cancelled":
        cancelling.cancel(site().database, _key(caller, (notification.params or {}).get("requestId")))


def _key(caller: Caller, request_id: Any) -> str:
    return cancelling.call_key(caller.client, request.headers.get("Mcp-Session-Id"), request_id)


def _whole(body: Json, reply: Json) -> Response:
    is_unknown = reply.get("error", {}).get("code") == types.METHOD_NOT_FOUND
    response = _json(reply, 404 if is_unknown and _version() not in HANDSHAKE_PROTOCOL_VERSIONS else 200)
    if body["method"] == "initialize" and "result" in reply:
        # Nothing is kept under it. It tells apart the request ids of clients that share a token.
        response.headers["Mcp-Session-Id"] = secrets.token_hex(16)
    return response


def _events(body: Json, reply: _Pending) -> Iterator[str]:
    meta = (body.get("params") or {}).get("_meta")
    token = meta.get("progressToken") if isinstance(meta, dict) else None
    for beat in itertools.count(1):
        progress = {"progressToken": token, "progress": beat, "message": STILL_WORKING}
        notification = {"jsonrpc": "2.0", "method": "notifications/progress", "params": progress}
        yield ":\n\n" if token is None else _event(notification)
        if reply.is_done_within(QUIET_SECONDS):
            break
    yield _event(reply.result())


def _event(message: Json) -> str:
    return f"event: message\ndata: {json.dumps(message)}\n\n"


def _json(reply: Json, status: int) -> Response:
    response = jsonify(reply)
    response.status_code = status
    return response
