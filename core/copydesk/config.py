"""Where a site lives and how it is served: flags, then `COPYDESK_*` variables, then `copydesk.toml`."""

import dataclasses
import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from copydesk.errors import InvalidInput
from copydesk.wording import suggestion


@dataclass(frozen=True, kw_only=True)
class Config:
    home: Path
    database_url: str = field(default="", repr=False)
    """Empty means SQLite in the home."""
    cache: Path = field(default_factory=lambda: platformdirs.user_cache_path("copydesk"))
    host: str = "127.0.0.1"
    port: int = 5290
    allowed_hosts: tuple[str, ...] = ()
    public_url: str = ""
    """Where people reach the site, with any path prefix. Empty means where it listens."""
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")
    """The addresses and networks whose `X-Forwarded-*` headers are believed."""
    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: str = field(default="", repr=False)
    oidc_name: str = ""
    """What the sign-in button calls the provider."""
    oidc_scopes: tuple[str, ...] = ("openid", "profile", "email")
    oidc_groups_claim: str = "groups"
    oidc_groups: tuple[str, ...] = ()
    """Each is `THEIRS=ALIAS`: a group of the provider's, and the group here that its members join."""
    oidc_roles: tuple[str, ...] = ()
    """Each is `THEIRS=ROLE`."""
    takeover_seconds: int = 15
    """How long a worker may be silent before others take over its work."""
    drain_seconds: int = 20
    """How long the work in hand may go on after SIGTERM."""
    web_server: str = ""
    """`gunicorn` or `waitress`. Empty means the first of them that is installed."""
    model_url: str = ""
    model: str = ""
    model_key: str = field(default="", repr=False)
    embeddings: str = ""
    """`off` leaves keyword search only."""
    watch: str = ""
    """`off` leaves the folders of workspaces unwatched."""
    reranker: str = ""
    name_model: str = ""
    """What finds the names that anonymisation hides."""
    speech_model: str = ""
    """What recognises speech."""
    speech_voice: str = ""
    """What speaks when no voice is named."""
    search_url: str = ""
    """Where vectors are kept. Empty means in the database."""
    search_key: str = field(default="", repr=False)
    environment: str = ""
    """Which overrides a deploy to this site uses."""
    deploy_folder: Path | None = None
    """Where the server keeps an export current. A relative one is in the home."""

    @property
    def origin(self) -> str:
        """Where this machine reaches the server."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"


def load_config(home: Path | None = None, **flags: Any) -> Config:
    """Gather the settings. A flag that is None was not given."""
    chosen = home or os.environ.get("COPYDESK_HOME") or platformdirs.user_data_path("copydesk")
    home = Path(chosen).expanduser().absolute()
    file = home / "copydesk.toml"
    names = [setting.name for setting in dataclasses.fields(Config) if setting.name != "home"]
    values = {}
    for name, value in read_toml(file).items():
        if name not in names:
            raise InvalidInput(f"{file} has the unknown setting {name!r}. {suggestion(name, names)}")
        values[name] = _convert(name, value, f"{name} in {file}")
    for name in names:
        variable = f"COPYDESK_{name.upper()}"
        if value := os.environ.get(variable, "").strip():
            values[name] = _convert(name, value, variable)
    return Config(home=home, **values | {name: value for name, value in flags.items() if value is not None})


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise InvalidInput(
            f"{file} cannot be read: {error}. Correct the file, and save it as UTF-8."
        ) from error


def _convert(name: str, value: Any, origin: str) -> Any:
    if name == "port":
        if not (str(value).isdecimal() and 0 < int(value) < 65536):
            raise InvalidInput(f"{origin} must be a port number from 1 to 65535, not {value!r}.")
        return int(value)
    default = Config.__dataclass_fields__[name].default
    if isinstance(default, int):
        if not str(value).isdecimal():
            raise InvalidInput(f"{origin} must be a whole number, not {value!r}.")
        return int(value)
    if isinstance(default, tuple):
        entries = [
            str(each).strip() for each in (value if isinstance(value, list) else str(value).split(","))
        ]
        return tuple(each.lower() if name == "allowed_hosts" else each for each in entries)
    if not isinstance(value, str):
        raise InvalidInput(f"{origin} must be text in quotes.")
    if name == "deploy_folder" and not value:
        return None
    return Path(value).expanduser() if name in ("cache", "deploy_folder") else value
