"""Checking the address of a server."""

import ipaddress
import re
from urllib.parse import urlsplit

from copydesk.errors import InvalidInput


def check_server_url(url: str, *, example: str, instead_of_password: str) -> None:
    """No message quotes it, since an address may hold a key."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or re.search(r"[\s\x00-\x1f\x7f]", url):
        raise InvalidInput(f"The url must be an address such as {example}, with no spaces.")
    if "@" in parts.netloc:
        raise InvalidInput(f"The url must hold no user or password. {instead_of_password}")


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
