"""Whether whoever asks is sitting at the server."""

import ipaddress
from urllib.parse import urlsplit

from flask import request

_OF_PROXIES = ("forwarded", "x-forwarded-", "x-real-ip", "via", "cf-connecting-ip", "true-client-ip")


def is_from_this_machine() -> bool:
    """A proxy on this machine has its address too, but adds a header or passes on another host's name."""
    if any(name.lower().startswith(_OF_PROXIES) for name, _ in request.headers):
        return False
    return all(map(_is_loopback, (request.remote_addr, urlsplit(f"//{request.host}").hostname)))


def _is_loopback(host: str | None) -> bool:
    try:
        address = ipaddress.ip_address(host or "")
    except ValueError:
        return host == "localhost"
    return (getattr(address, "ipv4_mapped", None) or address).is_loopback
