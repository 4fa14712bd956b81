"""Setting a site up, serving it, and getting into it."""

import logging
import signal
import threading
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import click

from copydesk_web.cli.base import Command, open_site, origin, port_option, read_config, report_plugins
from copydesk_web.cli.output import show, tell

if TYPE_CHECKING:
    from copydesk.site import Site

SAMPLE_SITE = Path(__file__).parent.parent / "sample_site"


@click.command(cls=Command)
@click.option("--sample", is_flag=True, help="Add a small sample site, if there are no pages yet.")
def init(sample: bool) -> None:
    """Create or update the home. Safe to repeat."""
    site, admin = open_site(create=True)
    if sample and not site.content.listing(admin, take=0).total:
        tell(f"Added {len(site.folders.import_from(admin, SAMPLE_SITE).created)} sample pages.")
    tell(f"The site in {site.config.home} is ready.")


@click.command(cls=Command)
@click.option("--host", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 5290.")
@click.option("--no-watch", is_flag=True, help="Do not index the documents of workspaces in the background.")
def serve(host: str | None, port: int | None, no_watch: bool) -> None:
    """Serve the backoffice and the API, and carry out runs."""
    from copydesk_web import server

    def announce(site: "Site") -> None:
        report_plugins(site)
        tell(f"Serving {site.config.home} at {origin(site)}. Press Ctrl-C to stop.")
        admin = site.accounts.local_admin()
        if site.accounts.has_password(admin):
            show(f"Open {origin(site)}{_first_stop(site)}")
        else:
            show(f"Sign in with this link, which works once: {_sign_in_link(site, admin.user.username)}")

    logging.root.addHandler(logging.StreamHandler())
    server.serve(read_config(host=host, port=port, watch="off" if no_watch else None), announce)


@click.command(cls=Command)
def worker() -> None:
    """Carry out runs without serving."""
    site, _ = open_site()
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    site.worker.start()
    tell(f"Working for {site.config.home}. Press Ctrl-C to stop.")
    while not stopping.wait(1):  # A signal that lands on another thread is noticed only on waking.
        pass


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
