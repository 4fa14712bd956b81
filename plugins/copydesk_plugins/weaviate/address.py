"""Search URLs: `weaviate[+https]://HOST[:PORT][/NAME][?grpc=HOST:PORT]`."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from copydesk import CopydeskError

_HTTP_PORT, _HTTPS_PORT, _GRPC_PORT = 8080, 443, 50051
_HOST_AND_PORT = re.compile(r"(\[[0-9a-f:.]+\]|[\w.-]+)?(?::(\d{1,5}))?", re.ASCII)


@dataclass(frozen=True)
class Endpoint:
    host: str
    """In brackets if it is an IPv6 address."""
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


@dataclass(frozen=True)
class Address:
    http: Endpoint
    grpc: Endpoint
    secure: bool
    prefix: str
    """How the names of this site's collections start."""


def parse_address(url: str) -> Address:
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        raise _malformed("cannot be read") from None
    if "@" in url:
        raise CopydeskError("COPYDESK_SEARCH_URL holds a login. Put the API key in COPYDESK_SEARCH_KEY.")
    options = dict(parse_qsl(parts.query, keep_blank_values=True))
    if options.keys() - {"grpc"} or parts.fragment:
        raise _malformed("has an option other than grpc")
    name = parts.path.strip("/") or "copydesk"
    # No underscore, which is what parts it from the name of an index.
    if not re.fullmatch("[a-z][a-z0-9]{0,49}", name):
        raise _malformed("has a name that is not up to 50 small letters and digits, starting with a letter")
    secure = parts.scheme == "weaviate+https"
    http = _endpoint(parts.netloc, Endpoint("", _HTTPS_PORT if secure else _HTTP_PORT))
    grpc = _endpoint(options.get("grpc", ""), Endpoint(http.host, _GRPC_PORT))
    if http == grpc:
        raise _malformed("gives HTTP and gRPC the same port")
    return Address(http, grpc, secure, f"{name.capitalize()}_")


def _endpoint(text: str, default: Endpoint) -> Endpoint:
    found = _HOST_AND_PORT.fullmatch(f":{text}" if text.isdecimal() else text.lower())
    endpoint = found and Endpoint(found[1] or default.host, int(found[2] or default.port))
    if not (endpoint and endpoint.host and 0 < endpoint.port < 65536):
        raise _malformed("has no usable host and port")
    return endpoint


def _malformed(fault: str) -> CopydeskError:
    # The URL is not quoted, as someone may have put a key in it.
    return CopydeskError(
        f"COPYDESK_SEARCH_URL {fault}. Write it as weaviate://HOST:8080/NAME?grpc=HOST:50051,"
        " or with weaviate+https for TLS."
    )
