"""WebSockets of JSON objects. Each holds its request's thread, and counts as a stream."""

import contextlib
import json
import socket
import time
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlsplit

from flask import Response, g, request

from copydesk.errors import Forbidden, InvalidInput
from copydesk.values import check_json
from copydesk_web import polling, security
from copydesk_web.api.streams import HEARTBEAT_SECONDS, serving_check, take_place

MAX_MESSAGE_CHARACTERS = 1_000_000
SEND_SECONDS = 20
_GOING_AWAY, _NOT_TEXT, _NOT_ALLOWED, _TOO_BIG = 1001, 1003, 1008, 1009


class _Closed(BaseException):
    """Not an `Exception`, so that a plugin's `except Exception` lets it pass."""


class JsonSocket:
    """When either end closes it, or its user is signed out, the function that serves it is unwound."""

    def __init__(self, connection: socket.socket) -> None:
        import wsproto

        self._socket = connection
        self._protocol = wsproto.WSConnection(wsproto.ConnectionType.SERVER)
        self._is_serving = serving_check()
        self._checked_at = time.monotonic()
        self._text = ""

    def send(self, message: Mapping[str, Any]) -> None:
        from wsproto.events import TextMessage

        self._write(TextMessage(json.dumps(message)))

    def receive(self, seconds: float) -> dict[str, Any] | None:
        """None if nothing comes in that time. It raises `InvalidInput` for what is no JSON object."""
        deadline = time.monotonic() + seconds
        while (text := self._next_text()) is None:
            self._check_now_and_then()
            if (left := deadline - time.monotonic()) < 0 or not polling.readable([self._socket], left):
                return None
            self._protocol.receive_data(self._read())
        self._check()  # What it is told to do is done with the rights that its user has now.
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(message := json.loads(text), dict):
                check_json(message, "The message")
                return message
        raise InvalidInput("A message must be a JSON object.")

    def _accept(self) -> None:
        from wsproto.events import AcceptConnection
        from wsproto.utilities import RemoteProtocolError

        headers = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in request.headers]
        try:
            self._protocol.initiate_upgrade_connection(headers, "/")
        except RemoteProtocolError as error:
            raise InvalidInput(f"That is no WebSocket handshake: {error}.") from error
        list(self._protocol.events())
        self._socket.settimeout(SEND_SECONDS)
        self._write(AcceptConnection())

    def _next_text(self) -> str | None:
        from wsproto import events

        for event in self._protocol.events():
            match event:
                case events.Ping():
                    self._write(event.response())
                case events.CloseConnection():
                    self._close(event.code)
                case events.BytesMessage():
                    self._close(_NOT_TEXT, "Send text.")
                case events.TextMessage():
                    self._text += event.data
                    if len(self._text) > MAX_MESSAGE_CHARACTERS:
                        self._close(_TOO_BIG, f"A message may have {MAX_MESSAGE_CHARACTERS:,} characters.")
                    if event.message_finished:
                        text, self._text = self._text, ""
                        return text
        return None

    def _check_now_and_then(self) -> None:
        from wsproto.events import Ping

        if not self._is_serving():
            self._close(_GOING_AWAY, "The server is stopping.")
        if time.monotonic() - self._checked_at > HEARTBEAT_SECONDS:
            self._check()
            self._write(
                Ping()
            )  # Only a write shows a proxy that we are alive, and us that the client has left.

    def _check(self) -> None:
        self._checked_at = time.monotonic()
        if not security.confirm_actor():
            self._close(_NOT_ALLOWED, "Sign in again.")

    def _close(self, code: int, reason: str = "") -> None:
        from wsproto.events import CloseConnection

        self._write(CloseConnection(code, reason))
        raise _Closed

    def _read(self) -> bytes:
        with contextlib.suppress(OSError):
            if data := self._socket.recv(65_536):
                return data
        raise _Closed

    def _write(self, event: Any) -> None:
        try:
            self._socket.sendall(self._protocol.send(event))
        except OSError as error:
            raise _Closed from error


def websocket(serve: Callable[[JsonSocket], None]) -> Response:
    """Return it from a view whose route has `websocket=True`."""
    # A browser sends its cookie whichever site's page opens the socket.
    if g.session_key and urlsplit(request.headers.get("Origin", "")).netloc != request.host:
        raise Forbidden("Only this site's own pages may open the socket with a cookie. Send a token.")
    connection = request.environ.get("gunicorn.socket") or request.environ.get("werkzeug.socket")
    if connection is None:
        raise InvalidInput("This server cannot hold a WebSocket. Serve with gunicorn, on Linux or macOS.")
    with contextlib.ExitStack() as afterwards, contextlib.suppress(_Closed):
        afterwards.callback(take_place())
        opened = JsonSocket(connection)
        opened._accept()
        afterwards.callback(_hang_up, connection)
        serve(opened)
        opened._close(1000)
    return Response(status=204)


def _hang_up(connection: socket.socket) -> None:
    """The server then fails to write its response, and takes that for a client that has left."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
