"""HTTP requests that another thread can break off at any stage, over connections that are kept alive.

urllib3's own pools hide the socket until the headers arrive, which a busy model server may delay for minutes.
"""

import collections
import contextlib
import functools
import http.client
import ipaddress
import socket
import ssl
import threading
import time
import urllib.request
import weakref
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, wait
from urllib.parse import unquote

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig
from urllib3.util import Url, parse_url

from copydesk import Cancellation
from copydesk_plugins.remote_models.http.chunks import dechunked

NETWORK_ERRORS = (OSError, http.client.HTTPException, urllib3.exceptions.HTTPError)
HANG_UPS = (
    ConnectionError,
    ssl.SSLError,
    http.client.HTTPException,
    urllib3.exceptions.ProtocolError,
    urllib3.exceptions.SSLError,
)

_CONNECT_SECONDS = 10
_MOST_IDLE = 256
_IDLE_SECONDS = 60  # Routers forget a quiet connection without telling either end.
_ENDING_SECONDS = 0.1
_READ_SIZE = 65536


class Response:
    """An answer whose headers have arrived."""

    def __init__(self, connection: HTTPConnection) -> None:
        self._socket = connection.sock
        # urllib3's own response costs more than all else that is done to a token.
        self._body = http.client.HTTPConnection.getresponse(connection)
        self.status, self.headers = self._body.status, self._body.headers
        self.ended = False
        self._pieces = self._read()

    def __iter__(self) -> Iterator[bytes]:
        """Yield the rest of the body, each time all that has arrived."""
        while piece := next(self._pieces, b""):
            yield piece

    def _read(self) -> Iterator[bytes]:
        body = self._body
        if encoding := self.headers.get("Content-Encoding"):  # Though none was asked for.
            decoding = urllib3.HTTPResponse(body, {"Content-Encoding": encoding}, preload_content=False)
            yield from iter(functools.partial(decoding.read1, _READ_SIZE, decode_content=True), b"")
        elif body.chunked:
            yield from dechunked(iter(functools.partial(body.fp.read1, _READ_SIZE), b""))
        else:
            yield from iter(functools.partial(body.read1, _READ_SIZE), b"")
            if body.length:
                raise http.client.IncompleteRead(b"", body.length)
        self.ended = True

    def await_end(self) -> None:
        """Read the last bytes of a body that has said all that matters, so its connection can be reused."""
        with contextlib.suppress(*NETWORK_ERRORS):
            if self._socket:
                self._socket.settimeout(_ENDING_SECONDS)
            next(iter(self), None)

    def close(self) -> None:
        self._body.close()


class Route:
    """The way to one URL, directly or through a proxy. It follows no redirects and never retries."""

    def __init__(self, url: Url, proxy: Url | None) -> None:
        self._url = url
        self._proxy = proxy
        self._idle: collections.deque[tuple[HTTPConnection, float]] = collections.deque()
        weakref.finalize(self, _close_all, self._idle)

    def connect(self, silence: float, cancellation: Cancellation) -> HTTPConnection:
        """Return a connection for `send`, on which the server may be silent for so many seconds."""
        connection = self._take_idle() or self._open(min(silence, _CONNECT_SECONDS), cancellation)
        connection.timeout = silence
        return connection

    @contextlib.contextmanager
    def send(
        self,
        connection: HTTPConnection,
        body: bytes | None,
        headers: Mapping[str, str],
        cancellation: Cancellation,
    ) -> Iterator[Response]:
        """POST the body, or GET without one. Afterwards, keep the connection for the next or close it."""
        target = self._url.request_uri
        if self._proxy and self._url.scheme == "http":
            target, headers = self._url.url, {**headers, **_credentials(self._proxy)}
        with contextlib.ExitStack() as unless_kept:
            unless_kept.callback(connection.close)
            with cancellation.interrupting(functools.partial(_hang_up, connection.sock)):
                # A server may refuse a request, and say why, before it has read all of it.
                with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                    connection.request(
                        "POST" if body else "GET", target, body, headers, preload_content=False
                    )
                with contextlib.closing(Response(connection)) as response:
                    yield response
            # llama.cpp hangs up after each stream, though it promises not to.
            reusable = response.ended and response.headers.get("Server") != "llama.cpp"
            if reusable and not cancellation.requested and len(self._idle) < _MOST_IDLE:
                unless_kept.pop_all()
                self._idle.append((connection, time.monotonic()))

    def _take_idle(self) -> HTTPConnection | None:
        with contextlib.suppress(IndexError):
            while True:
                connection, since = self._idle.pop()
                if time.monotonic() - since < _IDLE_SECONDS and connection.is_connected:
                    return connection
                connection.close()
        return None

    def _open(self, timeout: float, cancellation: Cancellation) -> HTTPConnection:
        """Connect on another thread, because nothing can interrupt looking a name up."""
        connection = self._unconnected(timeout)
        outcome: Future[None] = Future()

        def work() -> None:
            try:
                connection.connect()
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=work, name="model connection", daemon=True).start()
        try:
            while not wait([outcome], timeout=0.05).done:
                cancellation.check()
            outcome.result()
        except BaseException:
            outcome.add_done_callback(lambda _: connection.close())
            raise
        return connection

    def _unconnected(self, timeout: float) -> HTTPConnection:
        url, proxy = self._url, self._proxy
        first = proxy or url
        if "https" not in (url.scheme, first.scheme):
            return HTTPConnection(*_address(first), timeout=timeout)
        if not proxy or url.scheme == "http":
            return HTTPSConnection(*_address(first), timeout=timeout, ssl_context=_tls())
        proxy_config = ProxyConfig(_tls(), False, None, None)
        tunnel = HTTPSConnection(
            *_address(proxy), timeout=timeout, ssl_context=_tls(), proxy=proxy, proxy_config=proxy_config
        )
        tunnel.set_tunnel(url.host or "", url.port or 443, _credentials(proxy), proxy.scheme or "http")
        return tunnel


def route_to(address: str) -> Route:
    """Return the route that all runs share for this URL."""
    url = _parsed(address)
    return _route(url, _proxy_for(url))


_parsed = functools.lru_cache(maxsize=32)(parse_url)
_route = functools.lru_cache(maxsize=32)(Route)
_tls = functools.cache(ssl.create_default_context)


def _proxy_for(url: Url) -> Url | None:
    if _is_loopback(_address(url)[0]) or urllib.request.proxy_bypass(url.netloc or ""):
        return None
    proxies = urllib.request.getproxies()
    if not (address := proxies.get(url.scheme or "") or proxies.get("all")):
        return None
    try:
        proxy = parse_url(address if "://" in address else f"http://{address}")
    except ValueError:  # Its message would quote the proxy's password.
        raise OSError("the proxy variable does not hold a URL") from None
    if proxy.scheme not in ("http", "https") or not proxy.host:
        raise OSError("the proxy variable must name an http or https proxy")
    return proxy


@functools.lru_cache(maxsize=32)
def _is_loopback(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified


def _address(url: Url) -> tuple[str, int]:
    return (url.host or "").strip("[]"), url.port or (443 if url.scheme == "https" else 80)


def _credentials(proxy: Url) -> dict[str, str]:
    return urllib3.make_headers(proxy_basic_auth=unquote(proxy.auth)) if proxy.auth else {}


def _close_all(idle: Iterable[tuple[HTTPConnection, float]]) -> None:
    for connection, _ in list(idle):
        connection.close()


def _hang_up(channel: object) -> None:
    # Beneath any layers of TLS, whose state belongs to the thread that is reading.
    bare = getattr(channel, "socket", channel)
    if isinstance(bare, socket.socket):
        with contextlib.suppress(OSError):
            socket.socket.shutdown(bare, socket.SHUT_RDWR)
