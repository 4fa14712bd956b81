"""Listing a connection's models, and having its server download another."""

import contextlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from copydesk_web.cli.base import Group, json_option, open_site
from copydesk_web.cli.output import harmless, print_json, show, show_table, tell

if TYPE_CHECKING:
    from copydesk.providers.pulls import PullReport

connection_argument = click.argument("connection")


@click.group(cls=Group)
def models() -> None:
    """List and download the models of a connection."""


@models.command("list")
@connection_argument
@json_option
def list_models(connection: str, as_json: bool) -> None:
    """List the models that a connection offers."""
    from copydesk import schemas

    site, admin = open_site()
    offered = site.probes.models(admin, connection)
    if as_json:
        print_json(list(map(schemas.dump, offered)))
    else:
        show_table([[each.name] for each in offered], f"{connection} has no models yet.")


@models.command()
@connection_argument
@click.argument("model")
def pull(connection: str, model: str) -> None:
    """Have a connection's server, such as Ollama, download a model. Ctrl-C stops it."""
    from copydesk.errors import CopydeskError

    site, admin = open_site()
    with contextlib.closing(site.probes.pull(admin, connection, {"model": model}).follow()) as reports:
        last = _watch(reports)
    if last.type == "error":
        raise CopydeskError(last.message)
    show(last.message)


def _watch(reports: Iterable["PullReport"]) -> "PullReport":
    """Show a bar on a terminal, and a line for each stage elsewhere. Return the last report."""
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TimeRemainingColumn

    console, stage = Console(stderr=True), None
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        DownloadColumn(),
        TimeRemainingColumn(),
    )
    bar = Progress(*columns, console=console, transient=True)
    task = bar.add_task("", total=None)
    with bar if console.is_terminal else contextlib.nullcontext():
        for report in reports:
            bar.update(task, description=harmless(report.message))
            if report.total:
                bar.update(task, completed=report.done, total=report.total)
            if report.type == "progress" and report.message != stage and not console.is_terminal:
                tell(f"{report.message}…")
            stage = report.message
    return report
