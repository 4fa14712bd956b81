"""Where a server is reached, with its secrets revealed."""

from dataclasses import dataclass, field
from pathlib import Path

from copydesk import schemas
from copydesk.config import read_toml
from copydesk.definitions.secrets import revealed_settings
from copydesk.definitions.store import Record
from copydesk.errors import CopydeskError
from copydesk.mounts.definition import checked_url, read_headers, token_header
from copydesk.vault import Vault, is_reference

PROGRAMS_FILE = "mcp.toml"


@dataclass(frozen=True, repr=False)
class Endpoint:
    url: str
    headers: dict[str, str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Program:
    """Whoever may name a command may run any code here, so only the machine's owner does, in a file."""

    command: str
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    cwd: str | None = None


def programs(home: Path) -> list[str]:
    return list(read_toml(home / PROGRAMS_FILE))


def address_of(record: Record, vault: Vault, home: Path) -> Endpoint | Program:
    if name := record.body["settings"].get("program"):
        return _program(name, vault, home)
    settings = revealed_settings(vault, record)
    token, headers = settings.get("token"), settings.get("headers")
    return Endpoint(
        checked_url(settings["url"]),
        (read_headers(headers) if headers else {}) | (token_header(token) if token else {}),
    )


def _program(name: str, vault: Vault, home: Path) -> Program:
    table = read_toml(home / PROGRAMS_FILE).get(name)
    if table is None:
        raise CopydeskError(
            f"{PROGRAMS_FILE} in the home has no [{name}]. Ask the machine's owner to add it."
        )
    given = schemas.load(Program, table, f"[{name}] in {PROGRAMS_FILE}", strict=True)
    env = {key: vault.resolve(value) if is_reference(value) else value for key, value in given.env.items()}
    return Program(command=given.command, args=given.args, env=env, cwd=given.cwd)
