"""Addresses that a user or a model has typed. Each is one address, and nothing more."""

import re
from typing import NamedTuple

from copydesk import InvalidInput

MAX_CHARACTERS = 254
MAX_NAME_CHARACTERS = 100

_ATOM = r"[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_HOST = r"[a-z0-9_-]{1,63}(?:\.[a-z0-9_-]{1,63})*"


class Person(NamedTuple):
    name: str
    address: str


def person(text: str) -> Person:
    """From `ann@example.org` or `Ann Lee <ann@example.org>`."""
    named = re.fullmatch(r"([^<>]*)<([^<>]*)>", text := text.strip())
    name, address = (named[1].strip(), named[2].strip()) if named else ("", text)
    if len(name) > 1 and name[0] == name[-1] == '"':
        name = name[1:-1].replace('\\"', '"')
    # Whoever approves the call would take an address within a name for a recipient.
    if "@" in name and name != address:
        raise _no_address(text)
    if len(name) > MAX_NAME_CHARACTERS or re.search(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", name):
        raise InvalidInput(f"A name may have {MAX_NAME_CHARACTERS} ordinary characters, on one line.")
    return Person(name, plain_address(address))


def plain_address(text: str) -> str:
    """In ASCII, as every server takes it."""
    local, _, domain = text.removeprefix("mailto:").partition("@")
    if domain and local.isalnum() and not local.isascii():
        raise InvalidInput(f"{text[:100]!r} cannot be used: the part before the @ must be in ASCII.")
    host = ascii_host(domain) if len(text) <= MAX_CHARACTERS else None
    # A mail program would decode =?…?= in it, and might find another address there.
    if not host or "=?" in local or not re.fullmatch(rf"{_ATOM}(?:\.{_ATOM})*", local):
        raise _no_address(text)
    return f"{local}@{host}"


def ascii_host(name: str) -> str | None:
    """None if it is no host's name."""
    if not name.isascii():
        import idna  # Python's own codec would turn straße.de into strasse.de, which is another domain.

        try:
            name = idna.encode(name, uts46=True).decode()
        except UnicodeError:
            return None
    return name.lower() if re.fullmatch(_HOST, name.lower()) else None


def _no_address(text: str) -> InvalidInput:
    return InvalidInput(
        f"{text[:100]!r} is not one address. Write each as ann@example.org or Ann Lee <ann@example.org>."
    )
