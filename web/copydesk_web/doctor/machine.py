"""Checks of the settings, the home and the address, which need no database."""

import os
import shutil
import socket
import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from copydesk.config import SETTINGS, Config, variable_of
from copydesk.errors import CopydeskError
from copydesk.local_server import LocalServer
from copydesk.opening import require_no_restore
from copydesk.search.indexes import uses_vectors
from copydesk.urls import is_loopback
from copydesk.vault import Vault
from copydesk.wording import suggestion
from copydesk_web import server
from copydesk_web.doctor.findings import Verdict
from copydesk_web.single_sign_on.provider import Provider
from copydesk_web.single_sign_on.settings import read_settings

FULL_BYTES, LOW_BYTES = 100_000_000, 1_000_000_000
_OTHER_VARIABLES = ("COPYDESK_SECRET_", "COPYDESK_ENV_", "COPYDESK_TEST_")
_PRIVATE = ("secret.key", "secrets.toml")
_WRITTEN = ("copydesk.db", "copydesk.queue.db", "copydesk.log", "files", "workspaces", "folders", "servers")


def settings(config: Config) -> Iterator[Verdict]:
    uses_vectors(config)
    web_server = server.web_server(config)
    known = [variable_of(name) for name in ("home", *SETTINGS)]
    ours = (name for name in os.environ if name.startswith("COPYDESK_"))
    unknown = sorted(name for name in ours if name not in known and not name.startswith(_OTHER_VARIABLES))
    for name in unknown:
        yield "warning", f"{name} is no setting, and is ignored. {suggestion(name, known)}"
    if not unknown:
        yield "ok", f"They are valid. The web server is {web_server}."


def home(config: Config) -> Iterator[Verdict]:
    if not config.home.is_dir():
        yield (
            "failure",
            f"There is no folder {config.home}. Run `copydesk init`, or name another with --home.",
        )
        return
    require_no_restore(config.home)
    places = [config.home, *(config.home / name for name in _WRITTEN)]
    closed = [place for place in places if place.exists() and not os.access(place, os.R_OK | os.W_OK)]
    exposed = [config.home / name for name in _PRIVATE if _others_may_read(config.home / name)]
    for place in closed:
        yield "failure", f"This account cannot write {place}. Give it to the account that runs Copydesk."
    for place in exposed:
        yield "warning", f"Other accounts can read {place}. Run: chmod 600 {place}"
    if not (closed or exposed):
        yield "ok", f"{config.home} can be written."


def disk(config: Config) -> Iterator[Verdict]:
    free = shutil.disk_usage(next(each for each in (config.home, *config.home.parents) if each.exists())).free
    if free < LOW_BYTES:
        yield "failure" if free < FULL_BYTES else "warning", f"{free // 10**6} MB are free. Make room."
    else:
        yield "ok", f"{free // 10**9} GB are free."


def key(config: Config) -> Iterator[Verdict]:
    Vault(config.home).derive("doctor")
    if (file := config.home / "secret.key").read_bytes().strip():
        yield "ok", "It can be read."
    else:
        yield "failure", f"{file} is empty. Restore it, or remove it and run `copydesk init`."


def address(config: Config) -> Iterator[Verdict]:
    if is_loopback(config.host):
        yield "ok", "Only this machine can connect."
    elif config.public_url.startswith("https://"):
        yield "ok", f"People reach it at {config.public_url}."
    elif config.public_url and is_loopback(urlsplit(config.public_url).hostname or ""):
        yield "note", f"It listens on {config.host}. Publish its port on loopback only, as compose.yaml does."
    else:
        risk = f"Other machines can reach {config.host}, and passwords would travel unencrypted."
        yield "warning", f"{risk} Put a proxy with TLS in front, and set public_url to its https:// address."


def port(config: Config) -> Iterator[Verdict]:
    if hasattr(socket, "AF_UNIX") and (ours := LocalServer.find(config.home, config.port)):
        ours.close()
        yield "ok", f"This site's server is at {ours.origin}."
        return
    try:
        server.listen(config).close()
    except CopydeskError as error:
        yield "warning", f"Unless this site's server is there already: {error.message}"
    else:
        yield "ok", f"{config.port} is free. No server is running there."


def sign_on(config: Config) -> Iterator[Verdict]:
    if config.oidc_issuer:
        Provider(read_settings(config, Vault(config.home))).endpoints()
        yield "ok", f"{config.oidc_issuer} answers."


def _others_may_read(file: Path) -> bool:
    """Windows keeps rights in lists, which the mode does not show."""
    if sys.platform == "win32" or not file.exists():
        return False
    return bool(file.stat().st_mode & 0o004 and file.parent.stat().st_mode & 0o001)
