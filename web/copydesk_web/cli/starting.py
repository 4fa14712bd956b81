"""Plain `copydesk`: the terminal UI and a server for it, or only the server."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator

import click

from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk.local_server import LocalServer
from copydesk_web.cli import overrides, setup
from copydesk_web.cli.base import Command, given_config
from copydesk_web.cli.output import tell
from copydesk_web.cli.plugin_commands import installed
from copydesk_web.cli.updates import look_in_background

STOPPING_SECONDS = 20
_LAST_WORDS_BYTES = 4000
_COPYDESK = (sys.executable, "-P", "-m", "copydesk_web")  # -P keeps the current folder's modules out.


@click.command(cls=Command)
def start(
    host: str | None, port: int | None, headless: bool, tui: bool, no_update: bool, tethered: bool
) -> None:
    if headless and tui:
        raise click.UsageError("Give either --headless or --tui.", click.get_current_context().parent)
    context = click.get_current_context()
    config = given_config(host=host, port=port, update_url="off" if no_update else None)
    if headless or not _has_terminal() or sys.platform == "win32":
        if not headless and _has_terminal():
            tell("The terminal UI does not run on Windows, so this only serves.")
        elif tui:
            tell("There is no terminal, so this only serves.")
        if tethered:
            threading.Thread(target=_stop_when_input_ends, name="tether", daemon=True).start()
        _set_up_if_new(config)
        context.invoke(setup.serve, host=host, port=port, no_update=no_update)
        return
    terminal = installed("terminal")
    context.meta["home"] = config.home
    port = port or overrides.given(context).get("port")
    look_in_background(config, lambda notice: context.call_on_close(lambda: tell(notice)))  # After the UI.
    is_served = _is_served(config, port)
    if is_served and overrides.given(context).keys() - {"dev", "port"}:
        raise CopydeskError("A server of this home is running, and keeps its own settings. Stop it first.")
    with contextlib.nullcontext() if is_served else _own_server(config):
        context.invoke(terminal, port=port)


def _has_terminal() -> bool:
    streams = (sys.stdin, sys.stdout, sys.stderr)
    return all(each and each.isatty() for each in streams) and os.environ.get("TERM") != "dumb"


def _is_served(config: Config, port: int | None) -> bool:
    if server := LocalServer.find(config.home, port):
        server.close()
    return server is not None


def _set_up_if_new(config: Config) -> None:
    """In a process of its own, since a server's master must stay small."""
    if not (config.database_url or (config.home / "copydesk.db").exists()):
        done = subprocess.run([*_COPYDESK, "init", *_same_site(config)], stdin=subprocess.DEVNULL)
        if done.returncode:
            sys.exit(done.returncode)


def _same_site(config: Config) -> list[str]:
    return ["--home", str(config.home), *overrides.as_arguments(click.get_current_context())]


@contextlib.contextmanager
def _own_server(config: Config) -> Iterator[None]:
    """Only this process holds the server's input, so that closes however this process ends."""
    tell(f"Starting a server for {config.home} at {config.origin}…")
    where = [*_same_site(config), "--host", config.host, "--port", str(config.port)]
    with tempfile.TemporaryFile() as output:
        server = subprocess.Popen(
            [*_COPYDESK, "--headless", "--tethered", "--no-update", *where],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=output,
            env=os.environ | {"COPYDESK_DRAIN_SECONDS": "0"},  # Whoever quits does not want to wait.
            start_new_session=True,  # gunicorn takes a closed terminal's signal as an order to reload.
        )
        try:
            while not _is_served(config, config.port):
                if server.poll() is not None:
                    output.seek(max(0, output.seek(0, os.SEEK_END) - _LAST_WORDS_BYTES))
                    reason = output.read().decode(errors="replace").rpartition("Error: ")[2].strip()
                    raise CopydeskError(reason or f"The server ended. See {config.home / 'copydesk.log'}.")
                time.sleep(0.05)
            yield
        finally:
            try:
                server.communicate(timeout=STOPPING_SECONDS)
            except subprocess.TimeoutExpired:
                if sys.platform != "win32":
                    os.killpg(server.pid, signal.SIGKILL)


def _stop_when_input_ends() -> None:
    while os.read(0, 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
