"""Numbers and URIs as an admin writes them. Nothing that passes here can break out of a header."""

import re
from dataclasses import dataclass

from copydesk import InvalidInput

USER = r"[A-Za-z0-9_.!~*'()+%-]{1,100}"
_HOST = r"(?P<host>[A-Za-z0-9](?:[A-Za-z0-9.-]{0,252})|\[[0-9A-Fa-f:.]{2,45}\])(?::(?P<port>[0-9]{1,5}))?"
_URI = rf"(?i:sip:)?(?:(?P<user>{USER})@)?{_HOST}(?P<parameters>(?:;[A-Za-z0-9=._+-]{{1,50}}){{0,5}})"
_NUMBER = r"(?i:tel:)?(\+?[0-9*#() .-]{1,40})"
DEFAULT_PORT = 5060


@dataclass(frozen=True)
class Uri:
    user: str
    host: str
    port: int | None
    parameters: str = ""

    def __str__(self) -> str:
        user, port = f"{self.user}@" if self.user else "", f":{self.port}" if self.port else ""
        return f"sip:{user}{self.host}{port}{self.parameters}"


def uri_in(text: str) -> Uri | None:
    found = re.fullmatch(_URI, text)
    if not found or not 0 < int(found["port"] or DEFAULT_PORT) < 65536:
        return None
    port = int(found["port"]) if found["port"] else None
    return Uri(found["user"] or "", found["host"].lower(), port, found["parameters"])


def number_in(text: str) -> str:
    """Without the marks that only make it readable. Empty if it is no number."""
    found = re.fullmatch(_NUMBER, text)
    return re.sub("[() .-]", "", found[1]) if found else ""


def target(text: str, registrar: Uri | None) -> Uri:
    """Whom `call` means."""
    text = text.strip(" ")
    if number := number_in(text):
        if registrar is None:
            raise InvalidInput("Only a provider can call a number. Set `registrar`, or give a SIP URI.")
        return Uri(number.replace("#", "%23"), registrar.host, registrar.port)
    if (uri := uri_in(text)) and (uri.user or text.lower().startswith("sip:")):
        return uri
    fault = "Give a number or a SIP URI, such as +15551234567 or sip:ann@example.com."
    raise InvalidInput(f"That cannot be called. {fault}", errors={"uri": [fault]})


def listed(entry: str) -> tuple[str, str]:
    """An allow list's entry: a number or `user@host` (empty if it is neither), and a username."""
    caller, _, username = (part.strip() for part in entry.partition("="))
    uri = uri_in(caller)
    address = f"{uri.user}@{uri.host}" if uri and uri.user and not uri.parameters else ""
    return number_in(caller) or address, username
