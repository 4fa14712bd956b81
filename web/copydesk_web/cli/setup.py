"""Setting a site up, serving it, and getting into it."""

import contextlib
import logging
import queue
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import click

from copydesk_web.cli.base import Command, open_site, origin, port_option, read_config, report_plugins
from copydesk_web.cli.output import show, tell
from copydesk_web.cli.updates import look_in_background, no_update_option

if TYPE_CHECKING:
    from copydesk.site import Site

SAMPLE_SITE = Path(__file__).parent.parent / "sample_site"


@click.command(cls=Command)
@click.option("--sample", is_flag=True, help="Add a small sample site, if there are no pages yet.")
def init(sample: bool) -> None:
    """Create or update the home. Safe to repeat."""
    from copydesk import config_file

    site, admin = open_site(create=True)
    config_file.seed(site.config.home)
    if sample and not site.content.listing(admin, take=0).total:
        tell(f"Added {len(site.folders.import_from(admin, SAMPLE_SITE).created)} sample pages.")
    tell(f"The site in {site.config.home} is ready.")


@click.command(cls=Command)
@click.option("--host", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 5290.")
@click.option("--no-watch", is_flag=True, help="Do not index the documents of workspaces in the background.")
@no_update_option
def serve(host: str | None, port: int | None, no_watch: bool, no_update: bool) -> None:
    """Serve the backoffice and the API, and carry out runs."""
    from copydesk_web import server

    def announce(site: "Site") -> None:
        _say_started(site, f"Serving {site.config.home} at {site.config.origin}.")
        admin = site.accounts.local_admin()
        if site.accounts.has_password(admin):
            show(f"Open {origin(site)}{_first_stop(site)}")
        else:
            show(f"Sign in with this link, which works once: {_sign_in_link(site, admin.user.username)}")

    watch, update_url = "off" if no_watch else None, "off" if no_update else None
    config = read_config(logs_to_console=True, host=host, port=port, watch=watch, update_url=update_url)
    server.serve(config, announce)


@click.command(cls=Command)
@click.option("--host", help="The address of --monitoring-port. Default: 127.0.0.1.")
@click.option("--monitoring-port", type=click.IntRange(1, 65535), help="Serve health and metrics there.")
@no_update_option
def worker(host: str | None, monitoring_port: int | None, no_update: bool) -> None:
    """Carry out runs without serving.

    On SIGTERM, the work in hand has drain_seconds to end. Ctrl-C, or a second signal, stops it at once.
    """
    from copydesk.site import Site

    flags = {"host": host, "monitoring_port": monitoring_port, "update_url": "off" if no_update else None}
    with contextlib.ExitStack() as opened:
        site = opened.enter_context(Site(read_config(logs_to_console=True, **flags)))
        if site.config.monitoring_port:
            from copydesk_web.monitoring import side_server

            opened.enter_context(side_server.serving(site))
        signals = _caught_signals()
        site.worker.start()
        _say_started(site, f"Working for {site.config.home}.")
        if _next_signal(signals, lambda: True) != signal.SIGINT:
            draining = threading.Thread(target=site.worker.stop, args=(site.config.drain_seconds,))
            draining.start()
            if _next_signal(signals, draining.is_alive):
                site.worker.stop(0)
            draining.join()


def _caught_signals() -> "queue.SimpleQueue[int]":
    """Of the ways to tell a thread, only this queue is safe in a handler."""
    signals: queue.SimpleQueue[int] = queue.SimpleQueue()
    for name in ("SIGINT", "SIGTERM", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: signals.put(number))
    return signals


def _next_signal(signals: "queue.SimpleQueue[int]", goes_on: Callable[[], bool]) -> int | None:
    while goes_on():  # A signal that lands on another thread is noticed only on waking.
        with contextlib.suppress(queue.Empty):
            return signals.get(timeout=0.2)
    return None


def _say_started(site: "Site", doing: str) -> None:
    from copydesk.monitoring.logs import CONSOLE_ONLY

    console = logging.getLogger(CONSOLE_ONLY)
    doing += " This is a development instance." * site.config.dev
    if site.config.log_format == "json":  # Whatever reads it takes nothing else.
        for problem in site.registry.problems:
            console.warning("%s", problem)
        console.info("%s", doing)
    else:
        report_plugins(site)
        tell(f"{doing} Press Ctrl-C to stop.")
    look_in_background(site.config, console.warning)


@click.command("sign-in", cls=Command)
@click.argument("user", default="admin")
@port_option
def sign_in(user: str, port: int | None) -> None:
    """Print a link that signs USER in, once, within a day."""
    site, _ = open_site()
    show(_sign_in_link(site, user, port))


def _first_stop(site: "Site") -> str:
    from copydesk.changesets.changes import SetStatus

    waiting = site.change_sets.listing(site.accounts.local_admin(), SetStatus.PENDING, take=1).items
    return f"/change-sets/{waiting[0].id}" if waiting else "/"


def _sign_in_link(site: "Site", user: str, port: int | None = None) -> str:
    admin = site.accounts.local_admin()
    query = urlencode({"next": _first_stop(site) if user == admin.user.username else "/"}, safe="/")
    return f"{origin(site, port)}/sign-in/{site.accounts.create_sign_in_link(admin, user)}?{query}"
