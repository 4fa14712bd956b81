"""What a user says about their mailbox."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from marshmallow.validate import Length, Range, Regexp

from copydesk import Secret

_LINE = Regexp(r"[^\x00-\x1f\x7f]*\Z", error="This must be one line of ordinary text.")


@dataclass(frozen=True, kw_only=True)
class Server:
    host: Annotated[str, Length(1, 253)]
    security: Literal["tls", "starttls", "none"] = "tls"
    port: Annotated[int | None, Range(1, 65535), "Leave it out for the usual one."] = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    address: Annotated[str, Length(1, 254), "Mail is sent from it. To an agent, it is `me`."]
    name: Annotated[str, Length(max=100), _LINE, "Recipients see it beside the address."] = ""
    username: Annotated[str, Length(max=254), _LINE, "Leave it out if it is the address."] = ""
    imap: Server
    smtp: Server
    smtp_sign_in: Literal["same", "own", "none"] = "same"
    smtp_username: Annotated[str, Length(max=254), _LINE] = ""


@dataclass(frozen=True, kw_only=True)
class NewSettings(Settings):
    """Without a password the stored one stays, as long as nothing but the name changes."""

    password: Annotated[str | None, Secret, Length(max=500), _LINE] = field(default=None, repr=False)
    smtp_password: Annotated[str | None, Secret, Length(max=500), _LINE] = field(default=None, repr=False)


@dataclass(frozen=True)
class Check:
    ok: bool
    message: str


@dataclass(frozen=True)
class Checks:
    imap: Check
    smtp: Check
