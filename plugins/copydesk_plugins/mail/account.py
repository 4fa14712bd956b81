"""Keeping a user's mailbox settings, and the passwords that are bound to them."""

import dataclasses
import ipaddress
import json
from dataclasses import dataclass, field

from copydesk import InvalidInput, NotFound, ToolContext, Workbench, from_json, to_json
from copydesk_plugins.mail.addresses import ascii_host, plain_address
from copydesk_plugins.mail.settings import NewSettings, Server, Settings

Owner = ToolContext | Workbench

_RECORDS, _KEY, _SECRET = "mail/account", "settings", "mail/passwords"
_USUAL_PORTS = {
    "imap": {"tls": 993, "starttls": 143, "none": 143},
    "smtp": {"tls": 465, "starttls": 587, "none": 25},
}


@dataclass(frozen=True)
class Login:
    """How to reach one server. Without a user name, it asks for none."""

    protocol: str
    host: str
    port: int
    security: str
    username: str
    password: str = field(repr=False)

    def __str__(self) -> str:
        return f"The {self.protocol.upper()} server {self.host}"


@dataclass(frozen=True)
class Account:
    settings: Settings
    imap: Login
    smtp: Login


def find_settings(owner: Owner) -> Settings | None:
    record = owner.records(_RECORDS).get(_KEY)
    return from_json(Settings, record) if record else None


def settings_of(owner: Owner) -> Settings:
    if settings := find_settings(owner):
        return settings
    raise NotFound("No mailbox is set up. The user can add theirs under Mailbox in the menu, at /apps/mail.")


def account_of(owner: Owner) -> Account:
    settings = settings_of(owner)
    if not (passwords := _bound_passwords(owner, settings)):
        raise NotFound("The mailbox has no password. The user can type it again at /apps/mail.")
    imap = _login("imap", settings.imap, settings.username or settings.address, passwords["password"])
    username, password = {
        "same": (imap.username, imap.password),
        "own": (settings.smtp_username or settings.address, passwords.get("smtpPassword", "")),
        "none": ("", ""),
    }[settings.smtp_sign_in]
    return Account(settings, imap, _login("smtp", settings.smtp, username, password))


def save(bench: Workbench, new: NewSettings) -> Settings:
    settings = _checked(new)
    typed = {"password": new.password}
    if settings.smtp_sign_in == "own":
        typed["smtpPassword"] = new.smtp_password
    with bench.together():
        stored = {} if all(typed.values()) else _bound_passwords(bench, settings)
        passwords = {key: password or stored.get(key) for key, password in typed.items()}
        if missing := [key for key, password in passwords.items() if not password]:
            fault = "Fill this in."
            if find_settings(bench):
                fault = "Type it again. A stored password serves only the settings that it was typed for."
            raise InvalidInput(f"A password is needed. {fault}", errors=dict.fromkeys(missing, (fault,)))
        bench.records(_RECORDS).put(_KEY, to_json(settings))
        bench.secrets.put(_SECRET, json.dumps({"for": _binding(settings), "passwords": passwords}))
    return settings


def remove(bench: Workbench) -> None:
    with bench.together():
        bench.records(_RECORDS).clear()
        bench.secrets.put(_SECRET, None)


def _bound_passwords(owner: Owner, settings: Settings) -> dict[str, str]:
    """Whoever lacks the password can thus neither have it sent elsewhere, nor change who "me" is."""
    kept = json.loads(owner.secrets.get(_SECRET) or "{}")
    return kept["passwords"] if kept.get("for") == _binding(settings) else {}


def _binding(settings: Settings) -> dict[str, object]:
    return to_json(dataclasses.replace(settings, name=""))


def _login(protocol: str, server: Server, username: str, password: str) -> Login:
    port = server.port or _USUAL_PORTS[protocol][server.security]
    return Login(protocol, server.host, port, server.security, username, password)


def _checked(new: NewSettings) -> Settings:
    try:
        address = plain_address(new.address.strip())
    except InvalidInput as error:
        raise InvalidInput(error.message, errors={"address": ["Write it as ann@example.org."]}) from error
    return Settings(
        address=address,
        name=new.name.strip(),
        username=new.username.strip(),
        imap=_checked_server("imap", new.imap),
        smtp=_checked_server("smtp", new.smtp),
        smtp_sign_in=new.smtp_sign_in,
        smtp_username=new.smtp_username.strip() if new.smtp_sign_in == "own" else "",
    )


def _checked_server(key: str, server: Server) -> Server:
    typed = server.host.strip()
    try:
        host: str | None = str(ipaddress.ip_address(typed.strip("[]")))
    except ValueError:
        host = ascii_host(typed.removesuffix("."))
    if not host:
        fault = f"Write it as {key}.example.org, without a port."
        raise InvalidInput(f"{typed!r} is no host. {fault}", errors={f"{key}.host": [fault]})
    return dataclasses.replace(server, host=host)
