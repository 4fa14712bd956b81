"""The telephone's own settings."""

import ipaddress
import re
from dataclasses import dataclass, field
from typing import Annotated, Literal

from marshmallow import ValidationError
from marshmallow.validate import Range

from copydesk import Secret
from copydesk_plugins.telephone import addresses

Language = Literal["en", "it", "fr", "es", "de", "ru"]

TRANSPORT = (
    "listen_host",
    "listen_port",
    "advertised_address",
    "rtp_port_range",
    "registrar",
    "username",
    "password",
    "register_expiry",
)
"""A change to one of these starts the channel anew. The others are read as each call begins."""


@dataclass(frozen=True, kw_only=True)
class SipSettings:
    listen_host: str = "127.0.0.1"
    listen_port: Annotated[int, Range(1, 65535)] = field(
        default=addresses.DEFAULT_PORT, metadata={"development": 6071}
    )
    advertised_address: str = ""
    rtp_port_range: str = field(default="10000-20000", metadata={"development": "20002-30000"})
    registrar: str = ""
    username: str = ""
    password: Annotated[str, Secret] = field(default="", repr=False)
    register_expiry: Annotated[int, Range(10, 86_400)] = 60
    answering: bool = True
    answer_mode: Literal["pin", "allowlist", "none"] = "pin"
    allowed_callers: list[str] = field(default_factory=list)
    pin_timeout_seconds: Annotated[int, Range(1, 600)] = 60
    silence_seconds: Annotated[int, Range(1, 3600)] = 60
    max_call_minutes: Annotated[float, Range(0, 1440, min_inclusive=False)] = 60
    lang: Language = "en"

    def __post_init__(self) -> None:
        faults = {}
        if not _is_ip_address(self.listen_host):
            faults["listenHost"] = "Give an IP address of this machine, or 0.0.0.0 for all of them."
        if self.advertised_address and not _is_ip_address(self.advertised_address):
            faults["advertisedAddress"] = "Give the IP address at which others reach this machine."
        if not self.rtp_ports:
            faults["rtpPortRange"] = "Give ports from 1024 to 65535 with an even one among them: 10000-20000."
        if self.registrar and (self.provider is None or self.provider.user or self.provider.parameters):
            faults["registrar"] = "Give a host, with or without a port: sip.example.com:5060."
        if self.username and not re.fullmatch(addresses.USER, self.username):
            faults["username"] = "Give the part of the SIP address before its @."
        if not all(addresses.listed(entry)[0] for entry in self.allowed_callers):
            faults["allowedCallers"] = "Write each as +15551234567 or sip:ann@example.com, and add =USERNAME."
        if faults:
            raise ValidationError({key: [fault] for key, fault in faults.items()})

    @property
    def provider(self) -> addresses.Uri | None:
        return addresses.uri_in(self.registrar)

    @property
    def rtp_ports(self) -> range:
        """RTP takes even ones."""
        found = re.fullmatch("([0-9]{4,5}) ?- ?([0-9]{4,5})", self.rtp_port_range)
        first, last = map(int, found.groups()) if found else (0, 0)
        return range(first + first % 2, last + 1, 2) if first >= 1024 and last <= 65535 else range(0)


def _is_ip_address(text: str) -> bool:
    try:
        ipaddress.ip_address(text)
    except ValueError:
        return False
    return "%" not in text
