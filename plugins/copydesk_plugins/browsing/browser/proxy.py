"""The only way out for one browser: an HTTP proxy that connects through the guard."""

import base64
import contextlib
import hmac
import http.client
import io
import secrets
import socket
import socketserver
import threading
from collections.abc import Iterable, Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any, Self
from urllib.parse import urlsplit

from copydesk import CopydeskError

from ..transfer import CONNECT_SECONDS, Connect, hang_up

MAX_BYTES = 200_000_000
MAX_CONNECTIONS = 200
USER = "copydesk"

_PIECE = 65_536
_OF_ONE_HOP = {"connection", "keep-alive", "proxy-authorization", "proxy-connection"}


class Proxy(socketserver.ThreadingTCPServer):
    """On loopback, with a password that other users of the machine do not have."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, connect: Connect) -> None:
        super().__init__(("127.0.0.1", 0), _Relay)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.password = secrets.token_urlsafe()
        self.failures: dict[tuple[str, int], CopydeskError] = {}
        """Why a host and port were not reached."""
        self.bytes_left = MAX_BYTES
        self._connect = connect
        self._lines: set[socket.socket] = set()
        self._lock = threading.Lock()
        self._is_closed = False

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), name="browser-proxy", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        with self._lock:
            self._is_closed = True
            for line in self._lines:
                hang_up(line)

    def admits(self, authorization: str) -> bool:
        expected = b"Basic " + base64.b64encode(f"{USER}:{self.password}".encode())
        return hmac.compare_digest(authorization.encode(errors="replace"), expected)

    @contextlib.contextmanager
    def line_to(self, host: str, port: int) -> Iterator[socket.socket]:
        try:
            line = self._connect(host, port, CONNECT_SECONDS)
        except CopydeskError as error:
            self.failures[host, port] = error
            raise
        with line:
            with self._lock:
                if self._is_closed or len(self._lines) >= MAX_CONNECTIONS:
                    raise ConnectionAbortedError
                self._lines.add(line)
            try:
                line.settimeout(None)
                yield line
            finally:
                with self._lock:
                    self._lines.remove(line)

    def pass_on(self, source: io.BufferedIOBase, to: socket.socket, most: int = MAX_BYTES) -> None:
        while most > 0 and (piece := source.read1(min(most, _PIECE))):
            most -= len(piece)
            with self._lock:
                self.bytes_left -= len(piece)
                if self.bytes_left < 0:
                    raise ConnectionAbortedError
            to.sendall(piece)


class _Relay(BaseHTTPRequestHandler):
    """One request for each connection, so that nothing meant for one host can reach another."""

    server: Proxy
    timeout = 120

    def handle(self) -> None:
        # The browser takes a closed connection as a failure, whatever the cause.
        with contextlib.suppress(OSError, ValueError, CopydeskError, http.client.HTTPException):
            self.raw_requestline = self.rfile.readline(_PIECE)
            if not self.parse_request():
                return
            if not self.server.admits(self.headers.get("Proxy-Authorization", "")):
                challenge = [("Proxy-Authenticate", 'Basic realm="copydesk"'), ("Content-Length", "0")]
                self.wfile.write(_head("HTTP/1.1 407 Proxy Authentication Required", challenge))
            elif self.command == "CONNECT":
                self._tunnel()
            else:
                self._forward()

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _tunnel(self) -> None:
        """For HTTPS and WebSockets."""
        place = urlsplit(f"//{self.path}")
        with (
            self.server.line_to(place.hostname or "", place.port or 443) as line,
            line.makefile("rb") as back,
        ):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            sending = threading.Thread(target=self._send_all, args=(line,), daemon=True)
            sending.start()
            try:
                self.server.pass_on(back, self.connection)
            finally:
                hang_up(self.connection)
                sending.join()

    def _send_all(self, line: socket.socket) -> None:
        with contextlib.suppress(OSError):
            self.server.pass_on(self.rfile, line)
        hang_up(line)

    def _forward(self) -> None:
        place = urlsplit(self.path)
        if place.scheme != "http":
            return
        target = self.path.removeprefix(f"http://{place.netloc}")
        with self.server.line_to(place.hostname or "", place.port or 80) as line, line.makefile("rb") as back:
            line.sendall(_head(f"{self.command} {target} HTTP/1.1", self.headers.items()))
            self.server.pass_on(self.rfile, line, int(self.headers.get("Content-Length", 0)))
            while status := back.readline(_PIECE).decode("latin-1").strip():
                headers = http.client.parse_headers(back)
                if not status.partition(" ")[2].startswith("1"):  # Not an interim answer.
                    self.wfile.write(_head(status, headers.items()))
                    self.server.pass_on(back, self.connection)
                    return


def _head(first_line: str, headers: Iterable[tuple[str, str]]) -> bytes:
    kept = (f"{name}: {value}" for name, value in headers if name.lower() not in _OF_ONE_HOP)
    return "\r\n".join([first_line, *kept, "Connection: close", "", ""]).encode("latin-1")
