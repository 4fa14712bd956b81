"""Backing a site up, restoring it, and resuming what a restore has paused."""

import contextlib
import signal
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from copydesk_web.cli.base import Command, open_site, read_config
from copydesk_web.cli.output import show_table, tell

if TYPE_CHECKING:
    from copydesk.backups.archive import Manifest
    from copydesk.backups.pausing import Paused

file_argument = click.argument("file", type=click.Path(path_type=Path))


@click.command(cls=Command)
@file_argument
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, force: bool) -> None:
    """Write the whole site to FILE, even while it is served.

    The file holds the key for secrets, so guard it as you do the home.
    """
    from copydesk.opening import open_database, prepare_home
    from copydesk.plugins.loader import load_plugins
    from copydesk_migrations.backing_up import back_up

    _clean_up_when_terminated()
    prepare_home(config := read_config(), create=False)
    with contextlib.closing(open_database(config, load_plugins(config.home / "plugins"))) as database:
        back_up(database, config, file, lambda text: tell(f"Warning: {text}"), replace=force)
    tell(f"Backed {config.home} up to {file} ({file.stat().st_size / 10**6:,.1f} MB).")


@click.command(cls=Command)
@file_argument
@click.option("--check", is_flag=True, help="Only check that FILE is whole.")
def restore(file: Path, check: bool) -> None:
    """Fill an empty home from the backup FILE.

    Its schedules, channels, sources and webhooks are paused until `copydesk resume`.
    """
    from copydesk_migrations import restoring

    if check:
        tell(f"{file} is whole. It holds {_described(restoring.check(file))}.")
        return
    _clean_up_when_terminated()
    restored = restoring.restore(config := read_config(), file, tell)
    tell(f"Restored {_described(restored.manifest)}, into {config.home}.")
    if restored.runs_under_way:
        tell(
            f"Runs that were under way go on when a server or worker starts: {restored.runs_under_way:,}."
            " See `copydesk runs list`, and cancel those that the old site has finished."
        )
    if restored.paused:
        tell("These are paused. Once the old site has stopped, switch them on with `copydesk resume`.")
        _show(restored.paused, "")


@click.command(cls=Command)
@click.argument("only", nargs=-1, type=click.Choice(["schedules", "channels", "sources", "webhooks"]))
@click.option("--list", "is_listing", is_flag=True, help="Only list what is still paused.")
def resume(only: tuple[str, ...], is_listing: bool) -> None:
    """Switch on what `restore` has paused, or only these kinds."""
    from copydesk.backups import pausing

    site, admin = open_site()
    nothing = "Nothing is left paused by a restore."
    if is_listing:
        paused = pausing.paused_by_restore(site.database, admin)
        _show([each for each in paused if not only or each.what in only], nothing)
        return
    outcomes = {True: "resumed", False: "stays paused, since its time has passed"}
    done = pausing.resume(site.database, admin, only)
    show_table([[_kind(each), each.name, outcomes[is_on]] for each, is_on in done.items()], nothing)


def _clean_up_when_terminated() -> None:
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    click.get_current_context().call_on_close(lambda: signal.signal(signal.SIGTERM, before))


def _described(manifest: "Manifest") -> str:
    return f"the site as it was on {manifest.made_at:%Y-%m-%d at %H:%M} UTC, in Copydesk {manifest.release}"


def _show(paused: Iterable["Paused"], empty: str) -> None:
    show_table([[_kind(each), each.name] for each in paused], empty)


def _kind(paused: "Paused") -> str:
    return paused.what.removesuffix("s")
