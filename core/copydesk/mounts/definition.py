"""An outside MCP server, as an admin defines it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated

from marshmallow.validate import Length, Range, Regexp

from copydesk import schemas
from copydesk.definitions.definition import Kind, Shift
from copydesk.definitions.secrets import MASK
from copydesk.errors import InvalidInput
from copydesk.mounts.names import MAX_ALIAS_LENGTH
from copydesk.plugins.registry import Registry
from copydesk.urls import check_server_url
from copydesk.values import json_object
from copydesk.vault import is_reference

SECRETS = ("token", "headers")
_HEADER_NAME, _HEADER_VALUE = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII), re.compile(r"[!-~]([ -~]*[!-~])?")


@dataclass(frozen=True, kw_only=True)
class ServerAddress:
    url: Annotated[str | None, Length(max=2000), "An http or https address, or a `$Name` reference."] = None
    token: Annotated[
        str | None,
        Length(max=8000),
        schemas.Secret,
        "Sent as `Authorization: Bearer`. A new url needs it again.",
    ] = field(default=None, repr=False)
    headers: Annotated[
        str | None, Length(max=8000), schemas.Secret, 'Secret headers as JSON, such as `{"X-Api-Key": "…"}`.'
    ] = field(default=None, repr=False)
    program: Annotated[
        str | None,
        Regexp(r"[A-Za-z0-9_-]{0,100}\Z", error="Give the name of a table in mcp.toml, not a command."),
        "Instead of a url, a program that `mcp.toml` in the home names.",
    ] = None


@dataclass(frozen=True, kw_only=True)
class McpServer:
    settings: ServerAddress
    safe_tools: Annotated[
        list[Annotated[str, Length(1, 200)]],
        Length(max=1000),
        "The tools that run without approval, as the server names them.",
    ] = field(default_factory=list)
    counts_as_outside_text: Annotated[
        bool, "Whether strangers may have written what its tools return, as with the web or mail."
    ] = False
    timeout_seconds: Annotated[int, Range(1, 3600), "For each call."] = 60
    is_active: bool = True


def checked_url(url: str) -> str:
    check_server_url(
        url, example="https://example.org/mcp", instead_of_password="Give a token or headers instead."
    )
    return url


def token_header(token: str) -> dict[str, str]:
    token = re.sub(r"(?i)\ABearer +", "", token.strip())  # Clients' settings have it, so it gets copied.
    if not _HEADER_VALUE.fullmatch(token):
        raise InvalidInput("The token must be one line of ASCII. Copy it again.")
    return {"Authorization": f"Bearer {token}"}


def read_headers(text: str) -> dict[str, str]:
    headers = json_object(text)
    if not headers or not all(
        _HEADER_NAME.fullmatch(name) and isinstance(value, str) and _HEADER_VALUE.fullmatch(value)
        for name, value in headers.items()
    ):
        raise InvalidInput('The headers must be a JSON object of ASCII texts, such as {"X-Api-Key": "abc"}.')
    return headers


def _refine(server: McpServer, registry: Registry) -> McpServer:
    address, faults = server.settings, {}
    if bool(address.url) == bool(address.program):
        faults["settings.url"] = ["Give either a url or a program."]
    for key, check in {"url": checked_url, "token": token_header, "headers": read_headers}.items():
        value = getattr(address, key)
        try:
            if value and not is_reference(value) and not (key in SECRETS and value == MASK):
                check(value)
        except InvalidInput as error:
            faults[f"settings.{key}"] = [error.message]
    if faults:
        raise schemas.invalid("The MCP server", faults)
    return server


def _widenings(shift: Shift[McpServer]) -> Iterator[str]:
    old, new = shift.old, shift.new
    was, now = old.settings if old else ServerAddress(), new.settings
    if old and new.is_active and not old.is_active:
        yield "It is switched on."
    if old and old.counts_as_outside_text and not new.counts_as_outside_text:
        yield "What its tools return no longer counts as text from outside."
    if now.url and now.url.rstrip("/") != (was.url or "").rstrip("/"):
        yield f"Calls to its tools go to {re.split('[?#]', now.url)[0]!r}."
    if now.program and now.program != was.program:
        yield f"It runs the program {now.program!r}."
    for key in SECRETS:
        if is_reference(secret := getattr(now, key)) and secret != getattr(was, key):
            yield f"It sends the secret {secret} as its {key}."
    for name in dict.fromkeys(new.safe_tools):
        if old is None or name not in old.safe_tools:
            yield f"Its tool {name!r} runs without approval."


MCP_SERVER = Kind(
    name="mcp-server",
    body=McpServer,
    refine=_refine,
    secrets=lambda server, registry: SECRETS,
    secrets_bound_to="url",
    max_alias_length=MAX_ALIAS_LENGTH,
    admins_only=True,
    widenings=_widenings,
)
