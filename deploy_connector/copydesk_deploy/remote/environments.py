"""Other sites, by name: where each is, and the token for it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from copydesk.config import read_toml
from copydesk.errors import InvalidInput, NotFound
from copydesk.folders.files import write_files
from copydesk.vault import Vault
from copydesk.wording import suggestion

LOCAL = "local"
"""The site in the home."""

_VARIABLE = re.compile(r"COPYDESK_ENV_(\w+)_URL")


@dataclass(frozen=True)
class Environment:
    name: str
    url: str
    token: str = field(repr=False)


class Environments:
    """Variables come before the home's file, and need no home."""

    def __init__(self, home: Path) -> None:
        self._file = home / "environments.toml"
        self._vault = Vault(home)

    def urls(self) -> dict[str, str]:
        stored = {name: str(entry.get("url")) for name, entry in self._stored().items()}
        named = (match[1].lower() for variable in os.environ if (match := _VARIABLE.fullmatch(variable)))
        spelling = {_variable(name, "URL"): name for name in (*named, *stored)}
        urls = {name: os.environ.get(variable) or stored.get(name) for variable, name in spelling.items()}
        return {name: url for name, url in sorted(urls.items()) if url}

    def get(self, name: str) -> Environment:
        name = name.lower()
        entry = self._stored().get(name, {})
        url, token = (os.environ.get(_variable(name, part), "").strip() for part in ("URL", "TOKEN"))
        if not (url or entry):
            raise NotFound(
                f"There is no environment {name!r}. Add it with `copydesk deploy env add`, or set"
                f" {_variable(name, 'URL')} and {_variable(name, 'TOKEN')}. {suggestion(name, self.urls())}"
            )
        url = _base_url(
            url or str(entry.get("url")), _variable(name, "URL") if url else f"The URL of {name!r}"
        )
        # A stored token is never sent to another address than the one that it was stored for.
        if not token and "token" in entry and url == entry.get("url"):
            token = self._vault.unseal(str(entry["token"]), f"The token of {name!r}")
        if not token:
            raise InvalidInput(f"The environment {name!r} has no token. Set {_variable(name, 'TOKEN')}.")
        return Environment(name, url, _checked_token(token))

    def add(self, environment: Environment) -> None:
        self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
        self._vault.create_key()
        entry = {"url": environment.url, "token": self._vault.seal(environment.token)}
        self._write(self._stored() | {environment.name: entry})

    def remove(self, name: str) -> None:
        stored = self._stored()
        if stored.pop(name.lower(), None) is None:
            raise NotFound(f"{self._file} has no environment {name!r}. {suggestion(name, stored)}")
        self._write(stored)

    def _stored(self) -> dict[str, dict[str, Any]]:
        return {
            name.lower(): entry for name, entry in read_toml(self._file).items() if isinstance(entry, dict)
        }

    def _write(self, entries: dict[str, dict[str, Any]]) -> None:
        import tomlkit  # Slow to import, and every deploy command comes through this module.

        write_files(self._file.parent, {self._file.name: tomlkit.dumps(entries).encode()}, ())


def new_environment(name: str, url: str, token: str) -> Environment:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,49}", name.lower()) or name.lower() == LOCAL:
        raise InvalidInput(
            f"An environment's name has up to 50 letters, digits, _ and -, and is not {LOCAL!r}."
        )
    return Environment(name.lower(), _base_url(url, "The URL"), _checked_token(token.strip()))


def _variable(name: str, part: str) -> str:
    return f"COPYDESK_ENV_{re.sub('[^A-Za-z0-9]', '_', name).upper()}_{part}"


def _base_url(text: str, what: str) -> str:
    try:
        url = urlsplit(text)
        is_plain = url.hostname and url.port != 0 and not (url.username or url.query or url.fragment)
    except ValueError:
        is_plain = False
    if not (is_plain and url.scheme in ("http", "https")):
        # Not quoted, because it may hold a password.
        raise InvalidInput(f"{what} must look like https://cms.example, with no user name or query.")
    return text.rstrip("/").removesuffix("/api/v1")


def _checked_token(token: str) -> str:
    if not re.fullmatch(r"[!-~]{1,500}", token):
        raise InvalidInput(
            "That is no token. Make one on that site with `copydesk token create admin --scope deploy`."
        )
    return token
