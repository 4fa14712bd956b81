"""Searching, and looking after the index."""

import time
from typing import TYPE_CHECKING

import click

from copydesk_web.cli.base import FAILED, MAX_LISTED, Command, Group, json_option, open_site
from copydesk_web.cli.output import print_json, show, show_table, tell

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor, ReadableSpace
    from copydesk.site import Site

_SPACES: tuple["ReadableSpace", ...] = ("site", "knowledge", "private")

space_option = click.option("--space", type=click.Choice(_SPACES), default="site", show_default=True)


@click.command(cls=Command)
@click.argument("query")
@click.option("--take", type=click.IntRange(1, 1000), default=10, show_default=True)
@space_option
@json_option
def search(query: str, take: int, space: "ReadableSpace", as_json: bool) -> None:
    """Find pages by their words and their meaning."""
    from copydesk import schemas
    from copydesk.wording import count

    site, admin = open_site()
    hits, state = site.search.find(admin, query, space, take), site.search.status(admin, space)
    if as_json:
        print_json({"items": [schemas.dump(hit) for hit in hits], "pending": state.pending})
    else:
        rows = [
            (hit.path, " > ".join(filter(None, (hit.title, hit.heading))) or hit.excerpt[:60]) for hit in hits
        ]
        show_table(rows, "No page holds those words.")
        if state.pending:
            tell(f"Not yet indexed: {count(state.pending, 'item')}. If no server is up: copydesk index run")
    if state.problem:
        tell(f"Warning: {state.problem}")


@click.group(cls=Group)
def index() -> None:
    """Look after the search index."""


@index.command()
@space_option
@json_option
def status(space: "ReadableSpace", as_json: bool) -> None:
    """Say how far the index is, and what failed."""
    from copydesk import schemas

    site, admin = open_site()
    if as_json:
        print_json(schemas.dump(site.search.status(admin, space)))
    else:
        _report(site, admin)


@index.command()
def run() -> None:
    """Index what waits. If a server is at it, watch until it is done."""
    _work_off(*open_site())


@index.command()
def retry() -> None:
    """Try again what failed."""
    site, admin = open_site()
    for space in _SPACES:
        site.search.retry(admin, space)
    _work_off(site, admin)


@index.command()
def rebuild() -> None:
    """Index everything afresh, while the old index goes on answering."""
    site, admin = open_site()
    site.search.rebuild(admin)
    _work_off(site, admin)


def _work_off(site: "Site", admin: "Actor") -> None:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    from copydesk import ModelCall

    console, most = Console(stderr=True), 0
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
    )
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bars:
        task = bars.add_task("Indexing", total=None)

        def advance() -> None:
            nonlocal most
            left = site.search.backlog()
            most = max(most, left)
            bars.update(task, description="Indexing", completed=most - left, total=most)

        call = ModelCall(
            progress=lambda what, done, _: bars.update(task, description=f"{what}: {done / 1e6:.0f} MB")
        )
        advance()
        while not site.search.work_off(call, advance):
            time.sleep(0.5)
            advance()
    if not _report(site, admin):
        click.get_current_context().exit(FAILED)


def _report(site: "Site", admin: "Actor") -> bool:
    """Returns whether all is well."""
    states = {space: site.search.status(admin, space) for space in _SPACES}
    for space, state in states.items():
        numbers = {
            "indexed": state.indexed,
            "pending": state.pending,
            "by keywords only": state.keywords_only,
            "empty": state.empty,
            "failed": state.failed,
        }
        if space == "site" or any(numbers.values()):
            show(
                f"{space}: {', '.join(f'{n:,} {name}' for name, n in numbers.items() if n) or 'nothing yet'}."
            )
        for failure in site.search.failures(admin, space, take=MAX_LISTED).items:
            show(f"  {failure.path}: {failure.reason}")
    state = states["site"]
    if state.model:
        show(
            f"Model: {state.model}."
            + f" A new index is being built with {state.next_model}." * bool(state.next_model)
        )
    if state.problem:
        tell(f"Warning: {state.problem}")
    if has_failed := any(each.failed for each in states.values()):
        tell("To try again: copydesk index retry")
    return not (has_failed or state.problem)
