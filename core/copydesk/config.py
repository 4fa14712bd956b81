"""Where a site lives and how it is served: flags, then `COPYDESK_*` variables, then `copydesk.toml`."""

import dataclasses
import os
import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args, get_origin

import platformdirs

from copydesk.errors import InvalidInput
from copydesk.wording import suggestion

FILE_NAME = "copydesk.toml"
DEVELOPMENT_PORT = 5291
_OF_THE_RELEASE = ("database_url", "search_url", "deploy_folder", "public_url")
"""Variables that a development instance ignores, since it would share the release's data through them."""
_SWITCH = {"on": True, "true": True, "yes": True, "1": True}
_SWITCH |= {"off": False, "false": False, "no": False, "0": False}
_RANGES = {"port": range(1, 65536), "monitoring_port": range(65536), "trace_percent": range(101)}
_RANGES |= {"oidc_session_hours": range(1, 721)}


@dataclass(frozen=True, kw_only=True)
class Config:
    """A setting's annotation is its comment in a new `copydesk.toml`. One without a `repr` is secret."""

    home: Path
    dev: Annotated[bool, "Whether this is a development instance, with shifted ports."] = False
    database_url: Annotated[str, "postgresql://USER@HOST/NAME. Empty means SQLite in the home."] = field(
        default="", repr=False
    )
    cache: Annotated[Path, "Where models are kept. By default, the user's cache folder."] = field(
        default_factory=lambda: platformdirs.user_cache_path("copydesk")
    )
    host: Annotated[str, "The address to listen on."] = "127.0.0.1"
    port: Annotated[int, "The port to listen on."] = 5290
    web_server: Annotated[str, "gunicorn or waitress. Empty means the first that is installed."] = ""
    allowed_hosts: Annotated[tuple[str, ...], "Other names that browsers may use for the server."] = ()
    public_url: Annotated[str, "Where people reach the site, with any path prefix."] = ""
    trusted_proxies: Annotated[
        tuple[str, ...], "The addresses and networks whose X-Forwarded-* headers are believed."
    ] = ("127.0.0.0/8", "::1")
    oidc_issuer: Annotated[str, "The address of an OpenID Connect provider to sign in through."] = ""
    oidc_client_id: Annotated[str, "What the provider knows this site by."] = ""
    oidc_client_secret: Annotated[str, "The secret that goes with it."] = field(default="", repr=False)
    oidc_name: Annotated[str, "What the sign-in button calls the provider."] = ""
    oidc_scopes: Annotated[tuple[str, ...], "What to ask the provider for."] = ("openid", "profile", "email")
    oidc_groups_claim: Annotated[str, "The claim that lists a user's groups."] = "groups"
    oidc_groups: Annotated[
        tuple[str, ...], "Each is THEIRS=ALIAS: a group of the provider's, and the one here that it fills."
    ] = ()
    oidc_roles: Annotated[tuple[str, ...], "Each is THEIRS=ROLE."] = ()
    oidc_session_hours: Annotated[int, "How long a session lasts that began at the provider."] = 12
    database_connections: Annotated[int, "How many a process may pool, on PostgreSQL."] = 10
    takeover_seconds: Annotated[int, "How long a worker may be silent before others take over."] = 15
    drain_seconds: Annotated[int, "How long the work in hand may go on after SIGTERM."] = 20
    model_url: Annotated[str, "An OpenAI-compatible address, which `init` makes the default model's."] = ""
    model: Annotated[str, "The model at that address."] = ""
    model_key: Annotated[str, "The key for that address."] = field(default="", repr=False)
    embeddings: Annotated[str, "The model for search by meaning. `off` leaves keyword search only."] = ""
    watch: Annotated[str, "`off` leaves the folders of workspaces unwatched."] = ""
    reranker: Annotated[str, "A model that puts the best hits of a search in order."] = ""
    name_model: Annotated[str, "What finds the names that anonymisation hides."] = ""
    speech_model: Annotated[str, "What recognises speech."] = ""
    speech_voice: Annotated[str, "What speaks when no voice is named."] = ""
    search_url: Annotated[str, "Where vectors are kept. Empty means in the database."] = ""
    search_key: Annotated[str, "The key for that address."] = field(default="", repr=False)
    environment: Annotated[str, "Which overrides a deploy to this site uses."] = ""
    deploy_folder: Annotated[
        Path | None, "Where the server keeps an export current. A relative one is in the home."
    ] = None
    log_format: Annotated[Literal["text", "json"], "text, or json for one object a line."] = "text"
    log_level: Annotated[Literal["debug", "info", "warning", "error"], "debug, info, warning or error."] = (
        "info"
    )
    access_log: Annotated[bool, "Whether to log a line for every request."] = False
    monitoring_port: Annotated[int, "Where `copydesk worker` serves health and metrics. 0 means nowhere."] = 0
    otlp_endpoint: Annotated[str, "An OTLP/HTTP address to send traces to. Empty means no traces."] = ""
    otlp_headers: Annotated[tuple[str, ...], "Each is NAME=VALUE, and is sent with the traces."] = field(
        default=(), repr=False
    )
    trace_percent: Annotated[int, "How many traces in a hundred are sent."] = 100
    update_url: Annotated[str, "Where to ask for a newer release at start. Empty or `off` means nowhere."] = (
        ""
    )
    crash_reports: Annotated[bool, "Whether to keep reports of unexpected errors in the home."] = False
    migration_backup: Annotated[bool, "Whether to back the site up before its database is migrated."] = True

    @property
    def checks_for_updates(self) -> bool:
        return self.update_url.lower() not in ("", "off")

    @property
    def origin(self) -> str:
        """Where this machine reaches the server."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"


SETTINGS = {setting.name: setting for setting in dataclasses.fields(Config) if setting.name != "home"}


def load_config(home: Path | None = None, **flags: Any) -> Config:
    """Gather the settings. A flag that is None was not given."""
    return load_with_sources(home, **flags)[0]


def load_with_sources(home: Path | None = None, **flags: Any) -> tuple[Config, dict[str, str]]:
    """Also says where each setting that was given came from."""
    flags = {name: value for name, value in flags.items() if value is not None}
    variables = {name: os.environ.get(variable_of(name), "").strip() for name in SETTINGS}
    is_dev = flags.get("dev", convert("dev", variables["dev"] or "off", variable_of("dev")))
    home = (home.expanduser() if home else usual_home(is_dev=is_dev)).absolute()
    file, values, sources = home / FILE_NAME, {}, {}
    for name, value in read_toml(file).items():
        if name not in SETTINGS:
            raise InvalidInput(f"{file} has the unknown setting {name!r}. {suggestion(name, SETTINGS)}")
        values[name], sources[name] = convert(name, value, f"{name} in {file}"), FILE_NAME
    for name, value in variables.items():
        if value and not (is_dev and name in _OF_THE_RELEASE):
            values[name], sources[name] = convert(name, value, variable_of(name)), variable_of(name)
    values |= flags
    sources |= dict.fromkeys(flags, "command line")
    if values.get("dev"):
        values.setdefault("port", DEVELOPMENT_PORT)
    return Config(home=home, **values), sources


def usual_home(*, is_dev: bool) -> Path:
    """A development instance's is beside the release's."""
    named = os.environ.get("COPYDESK_HOME") or platformdirs.user_data_path("copydesk")
    home = Path(named).expanduser().absolute()
    return home.parent / f"{home.name}-dev" if is_dev else home


def variable_of(name: str) -> str:
    return f"COPYDESK_{name.upper()}"


def setting_named(spelling: str) -> str:
    """`log_level`, also for `log-level`, `Log:Level` and `Server:LogLevel`."""
    words = re.sub("^(server|copydesk):", "", spelling.strip().lower())
    if name := {each.replace("_", ""): each for each in SETTINGS}.get(re.sub("[-_:]", "", words)):
        return name
    if words == "home":
        raise InvalidInput("Name the home with --home.")
    hint = suggestion(re.sub("[-:]", "_", words), SETTINGS)
    raise InvalidInput(f"There is no setting {spelling[:100]!r}. {hint}")


def read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise InvalidInput(
            f"{file} cannot be read: {error}. Correct the file, and save it as UTF-8."
        ) from error


def convert(name: str, value: Any, origin: str) -> Any:
    """A setting's value, from text or from TOML. `origin` is what an error calls it."""
    kind = get_args(SETTINGS[name].type)[0]
    if kind is int:
        allowed = _RANGES.get(name, range(1_000_000_001))
        if not (str(value).isdecimal() and len(str(value)) <= 10 and int(value) in allowed):
            what = f"a {'port' if name.endswith('port') else 'whole'} number"
            raise InvalidInput(f"{origin} must be {what} from {allowed[0]} to {allowed[-1]}, not {value!r}.")
        return int(value)
    if kind is bool:
        if str(value).lower() not in _SWITCH:
            raise InvalidInput(f"{origin} must be on or off, not {value!r}.")
        return _SWITCH[str(value).lower()]
    if get_origin(kind) is Literal:
        if str(value).lower() not in get_args(kind):
            raise InvalidInput(f"{origin} must be one of {', '.join(get_args(kind))}, not {value!r}.")
        return value.lower()
    if get_origin(kind) is tuple:
        entries = (
            str(each).strip() for each in (value if isinstance(value, list) else str(value).split(","))
        )
        return tuple(each.lower() if name == "allowed_hosts" else each for each in entries if each)
    if not isinstance(value, str):
        raise InvalidInput(f"{origin} must be text in quotes.")
    if kind is str:
        return value
    if not value and kind is Path:
        raise InvalidInput(f"{origin} must name a folder.")
    return Path(value).expanduser() if value else None
