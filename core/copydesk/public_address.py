"""Where people reach the site, which behind a proxy is not where it listens."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from copydesk.config import Config
from copydesk.errors import InvalidInput

PREFIX = re.compile(r"(/(?!\.)[\w.~-]{1,100}){0,9}", re.ASCII)
"""It needs no escaping in an address, a cookie or a header, and cannot lead to another host."""
HOST = re.compile(r"([a-z0-9_.-]{1,253}|\[[0-9a-f:.]{2,45}\])(?::([1-9][0-9]{0,4}))?")

_DEFAULT_PORTS = {"http": "80", "https": "443"}


@dataclass(frozen=True)
class PublicAddress:
    scheme: str
    host: str
    """As a browser sends it: in lower case, and with its port unless that is the scheme's own."""
    prefix: str

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.prefix}"


def public_address(config: Config) -> PublicAddress | None:
    if not config.public_url:
        return None
    scheme, _, rest = config.public_url.strip().rstrip("/").partition("://")
    given_host, slash, path = rest.partition("/")
    scheme, host, prefix = scheme.lower(), HOST.fullmatch(given_host.lower()), slash + path
    if not (scheme in _DEFAULT_PORTS and host and int(host[2] or 0) < 65536 and PREFIX.fullmatch(prefix)):
        raise InvalidInput(
            "public_url must be an address such as https://example.org/desk, in ASCII, with no user or query."
            " Its path may hold letters, digits and . _ - ~"
        )
    return PublicAddress(scheme, host[1] if host[2] == _DEFAULT_PORTS[scheme] else host[0], prefix)


def public_root(config: Config) -> str:
    """What a link that is given to a person begins with."""
    return str(public_address(config) or config.origin)


def own_names(config: Config) -> frozenset[str]:
    """The host names that the operator has given this site."""
    public = public_address(config)
    names = {"localhost", config.host.lower(), *config.allowed_hosts, name_of(public.host) if public else ""}
    return frozenset(names - {""})


def name_of(host: str) -> str:
    """Without its port or brackets. Empty if it is malformed."""
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
