"""Checking links, and moving pages."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import click

from copydesk_web.cli.base import FAILED, Command, Group, json_option, open_site
from copydesk_web.cli.output import print_json, show, tell
from copydesk_web.cli.syncing import push_what_is_due

if TYPE_CHECKING:
    from copydesk.links.link import Link


@click.group(cls=Group)
def links() -> None:
    """Find broken links."""


@links.command()
@click.option("--under", default="/", metavar="PATH", help="Only the links in these pages.")
@click.option("--ignore", metavar="PATTERN", multiple=True, help="Targets to pass over, as in '/api/*'.")
@json_option
def check(under: str, ignore: tuple[str, ...], as_json: bool) -> None:
    """List broken links. If there are any, the exit status is 1."""
    from copydesk.errors import NotFound
    from copydesk.wording import count

    site, admin = open_site()
    if under != "/" and not site.content.listing(admin, under, take=0).total:
        raise NotFound(f"There is no page at or below {under}. `copydesk content search` finds paths.")
    report = site.links.broken(admin, under, ignore=ignore, seconds=math.inf)
    _print(report, report.items, as_json)
    tell(
        f"{count(report.total, 'broken link')}, {report.ok:,} working."
        f" Not checked: {report.external:,} external, {report.unknown:,} unknown."
    )
    if report.total:
        click.get_current_context().exit(FAILED)


@links.command("from")
@click.argument("path")
@json_option
def outgoing(path: str, as_json: bool) -> None:
    """List the links in a page."""
    _of_page(path, "outgoing", as_json)


@links.command("to")
@click.argument("path")
@json_option
def incoming(path: str, as_json: bool) -> None:
    """List the links that lead to a page."""
    _of_page(path, "incoming", as_json)


@click.command(cls=Command)
@click.argument("path")
@click.argument("new_path")
@click.option("--redirect", is_flag=True, help="Keep each old address working. Also for a move already made.")
@json_option
def move(path: str, new_path: str, redirect: bool, as_json: bool) -> None:
    """Move a page and all below it, and list the links that this breaks."""
    from copydesk.wording import count

    site, admin = open_site()
    moved = site.links.move(admin, path, new_path, redirect=redirect, seconds=math.inf)
    _print(moved, moved.broken, as_json)
    told = f"Moved {count(len(moved.pages), 'page')}"
    told += f", with {count(moved.redirects, 'redirect')}." if redirect else "."
    if moved.broken:
        pages = len({link.path for link in moved.broken})
        told += f" That broke {count(len(moved.broken), 'link')} in {count(pages, 'page')}."
    tell(told if redirect else f"{told} To keep the old address working, repeat this with --redirect.")
    push_what_is_due(site)


def _of_page(path: str, direction: Literal["outgoing", "incoming"], as_json: bool) -> None:
    from copydesk.errors import NotFound
    from copydesk.wording import count

    site, admin = open_site()
    if (page := site.content.find(admin, path)) is None:
        raise NotFound(f"There is no page at {path}. `copydesk content search` finds paths.")
    report = site.links.of_page(admin, page.id, direction, seconds=math.inf)
    _print(report, report.items, as_json)
    tell(f"{count(report.total, 'link')}.")


def _print(document: Any, found: Sequence["Link"], as_json: bool) -> None:
    from copydesk import schemas

    if as_json:
        return print_json(schemas.dump(document))
    for link in found:
        outcome = link.reason or (link.leads_to and f"Leads to {link.leads_to}.") or "Leads off the site."
        hint = (
            f" Did you mean {link.suggestion}?" if link.suggestion and link.suggestion not in outcome else ""
        )
        show(f"{link.path} ({link.field}, line {link.line}): {link.target}\n  {link.status}: {outcome}{hint}")
    return None
