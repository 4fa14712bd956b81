"""Making a request that came through a proxy look as its client sent it."""

import functools
import ipaddress
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

from copydesk.config import Config
from copydesk.errors import InvalidInput
from copydesk.public_address import HOST, PREFIX, name_of, own_names, public_address

RECEIVED_HOST = "copydesk.received_host"
"""The key in the environment of the `Host` header as it arrived."""
MAX_PROXIES = 20

Address = ipaddress.IPv4Address | ipaddress.IPv6Address
_FORWARDED = frozenset(f"HTTP_X_FORWARDED_{name}" for name in ("FOR", "PROTO", "HOST", "PREFIX"))


def install(app: Flask, config: Config) -> None:
    app.wsgi_app = _BehindProxies(app, config)  # type: ignore[method-assign]


@functools.lru_cache(maxsize=64)
def parse_address(text: str) -> Address | None:
    """Some proxies add the client's port."""
    for candidate in (text.strip(), name_of(text.strip())):
        try:
            address = ipaddress.ip_address(candidate)
        except ValueError:
            continue
        return getattr(address, "ipv4_mapped", None) or address
    return None


def is_own_host(host: str, names: frozenset[str]) -> bool:
    """Another site could point a name of its own at this server. An address cannot be pointed anywhere."""
    name = name_of(host)
    return name in names or parse_address(name) is not None


class _BehindProxies:
    def __init__(self, app: Flask, config: Config) -> None:
        self._routes, self._inner = app.url_map, app.wsgi_app
        self._networks = [_network(entry) for entry in config.trusted_proxies if entry]
        self._names, self._public = own_names(config), public_address(config)
        self._other_names = set(config.allowed_hosts) - {name_of(self._public.host) if self._public else ""}
        self._begins_a_route = functools.lru_cache(maxsize=8)(self._find_route_under)

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ[RECEIVED_HOST] = environ.get("HTTP_HOST", "")
        is_forwarded, prefix = False, ""
        if not _FORWARDED.isdisjoint(environ):
            peer = parse_address(environ.get("REMOTE_ADDR", ""))
            is_forwarded = peer is None or self._is_trusted(peer)  # A Unix socket's peer has no address.
            prefix = self._believe(environ) if is_forwarded else ""
        if public := self._public:
            if self._is_for_public(environ.get("HTTP_HOST", "").lower(), is_forwarded=is_forwarded):
                environ["wsgi.url_scheme"], environ["HTTP_HOST"] = public.scheme, public.host
                prefix = public.prefix
            elif is_forwarded or self._holds(environ, public.prefix):
                prefix = prefix or public.prefix
        if prefix:
            if self._holds(environ, prefix):
                environ["PATH_INFO"] = environ["PATH_INFO"].removeprefix(prefix) or "/"
            environ["SCRIPT_NAME"] = prefix
        return self._inner(environ, start_response)

    def _believe(self, environ: WSGIEnvironment) -> str:
        """Take over the client's address, scheme and host, and return the prefix."""
        proxies = 0
        # Each proxy adds its own peer. What comes before the first stranger, the stranger may have made up.
        for entry in reversed(environ.get("HTTP_X_FORWARDED_FOR", "").split(",")[-MAX_PROXIES:]):
            if (address := parse_address(entry)) is None:
                break
            environ["REMOTE_ADDR"], proxies = str(address), proxies + 1
            if not self._is_trusted(address):
                break

        def outermost(name: str) -> str:
            entries: list[str] = environ.get(f"HTTP_X_FORWARDED_{name}", "").split(",")
            return entries[-max(proxies, 1) :][0].strip()

        if scheme := {"http": "http", "ws": "http", "https": "https", "wss": "https"}.get(
            outermost("PROTO").lower()
        ):
            environ["wsgi.url_scheme"] = scheme
        if HOST.fullmatch(host := outermost("HOST").lower()) and is_own_host(host, self._names):
            environ["HTTP_HOST"] = host
        return prefix if PREFIX.fullmatch(prefix := outermost("PREFIX").rstrip("/")) else ""

    def _is_trusted(self, address: Address) -> bool:
        return any(address in network for network in self._networks)

    def _is_for_public(self, host: str, *, is_forwarded: bool) -> bool:
        """Otherwise it is for another allowed name, or from a client that has come directly."""
        assert self._public
        if is_forwarded:
            return name_of(host) not in self._other_names
        return host in (self._public.host, name_of(self._public.host))  # nginx's `$host` has no port.

    def _holds(self, environ: WSGIEnvironment, prefix: str) -> bool:
        """Whether the proxy has left the prefix on. With one such as /content, only the proxy could tell."""
        path: str = environ.get("PATH_INFO", "")
        return bool(prefix) and f"{path}/".startswith(f"{prefix}/") and not self._begins_a_route(prefix)

    def _find_route_under(self, prefix: str) -> bool:
        return any(f"{rule.rule}/".startswith(f"{prefix}/") for rule in self._routes.iter_rules())


def _network(entry: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    try:
        return ipaddress.ip_network(entry, strict=False)
    except ValueError:
        raise InvalidInput(
            f"trusted_proxies holds {entry[:100]!r}. Give addresses or networks, such as 10.0.0.0/8."
        ) from None
