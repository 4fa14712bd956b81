"""One HTTP request, over a connection that the caller opens, within a deadline."""

import contextlib
import functools
import http.client
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping

from urllib3 import BaseHTTPResponse
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import DecodeError, HTTPError

from copydesk import Cancellation, CopydeskError

from .addresses import Address

CONNECT_SECONDS = 10
MAX_REDIRECTS = 10
REDIRECTS = (301, 302, 303, 307, 308)

Connect = Callable[[str, int, float], socket.socket]

_HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; Copydesk)",
    "Accept": "text/html,application/xhtml+xml,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
    "Connection": "close",
}


class Deadline:
    """For all of a piece of work. A socket's own timeout starts again with each byte that drips in."""

    def __init__(self, seconds: float, cancellation: Cancellation) -> None:
        self._seconds = seconds
        self._end = time.monotonic() + seconds
        self._cancellation = cancellation

    def left(self) -> float:
        """Raises once the time is up, or the run is cancelled."""
        self._cancellation.check()
        if (seconds := self._end - time.monotonic()) <= 0:
            raise CopydeskError(f"It took more than {self._seconds:g} seconds.", code="timeout")
        return seconds

    @contextlib.contextmanager
    def enforced(self, interrupt: Callable[[], None]) -> Iterator[None]:
        timer = threading.Timer(self.left(), interrupt)
        timer.daemon = True
        with self._cancellation.interrupting(interrupt):
            timer.start()
            try:
                yield
            finally:
                timer.cancel()


class _Plain(HTTPConnection):
    opened: socket.socket

    def _new_conn(self) -> socket.socket:
        return self.opened


class _Secure(_Plain, HTTPSConnection):
    pass


@contextlib.contextmanager
def request(
    connect: Connect,
    method: str,
    address: Address,
    deadline: Deadline,
    headers: Mapping[str, str] | None = None,
) -> Iterator[BaseHTTPResponse]:
    """Follows no redirect. A failure, also while the body is read, is a `CopydeskError`."""
    host = address.host.strip("[]")
    connection = (
        _Secure(host, address.port, timeout=deadline.left(), ssl_context=trusted_authorities())
        if address.scheme == "https"
        else _Plain(host, address.port, timeout=deadline.left())
    )
    connection.opened = connect(host, address.port, min(CONNECT_SECONDS, deadline.left()))
    # TLS takes the socket over, so only a copy can cut the line from another thread.
    with connection.opened, connection.opened.dup() as line, contextlib.closing(connection):
        try:
            connection.opened.settimeout(deadline.left())
            with deadline.enforced(functools.partial(hang_up, line)):
                sent = {**_HEADERS, **(headers or {})}
                connection.request(method, address.target, headers=sent, preload_content=False)
                with connection.getresponse() as response:
                    yield response
        except (OSError, HTTPError, http.client.HTTPException) as error:
            deadline.left()
            raise _explained(error, address) from error
    deadline.left()  # A line that was cut looks like the end of a body that has no length.


def body_of(response: BaseHTTPResponse, most: int) -> bytes:
    """The limit counts what it unpacks to."""
    body = bytearray()
    announced = response.length_remaining or 0
    while announced <= most and len(body) <= most:
        if not (piece := response.read(65_536)):
            return bytes(body)
        body += piece
    raise CopydeskError(f"It is larger than {most / 10**6:g} MB.", code="too_large")


def location_of(response: BaseHTTPResponse) -> str | None:
    """Where a redirect points. Headers are read as Latin-1, and servers send this one in UTF-8."""
    if response.status not in REDIRECTS or not (location := response.headers.get("Location")):
        return None
    with contextlib.suppress(UnicodeError):
        return location.encode("latin-1").decode()
    return location


def status_text(status: int) -> str:
    """In the standard's words, since the server's own are a stranger's."""
    return f"{status} {http.client.responses.get(status, '')}".strip()


def hang_up(line: socket.socket) -> None:
    with contextlib.suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)


@functools.cache
def trusted_authorities() -> ssl.SSLContext:
    return ssl.create_default_context()


def _explained(error: Exception, address: Address) -> CopydeskError:
    if isinstance(error, ssl.SSLCertVerificationError):
        reason = error.verify_message.rstrip(".")
        return CopydeskError(f"The certificate of {address.host} is bad: {reason}.", code="bad_certificate")
    if isinstance(error, ssl.SSLError):
        return CopydeskError(f"{address.host} offers no secure connection that can be used.")
    if isinstance(error, DecodeError):
        return CopydeskError(f"{address.host} sent compressed data that is damaged.")
    return CopydeskError(f"{address.host} broke off its answer, or does not speak HTTP.")
