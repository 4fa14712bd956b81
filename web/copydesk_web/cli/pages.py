"""Publishing, typing, uploading and deleting pages."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

import click

from copydesk_web.cli.base import Command, Group, json_option, open_site, pick_id
from copydesk_web.cli.output import print_json, show, show_table
from copydesk_web.cli.syncing import push_what_is_due

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.site import Site


def _choosing(command: Callable[..., None]) -> Callable[..., None]:
    each = click.option(
        "--each", metavar="SELECTOR", multiple=True, help="Also the pages that all these match."
    )
    return click.argument("paths", metavar="[PATH]...", nargs=-1)(each(command))


def _chosen(paths: tuple[str, ...], each: tuple[str, ...]) -> tuple["Site", "Actor", list[UUID]]:
    from copydesk.errors import NotFound

    if not (paths or each):
        raise click.UsageError("Name pages by their paths, or with --each, as in --each all.")
    site, admin = open_site()
    ids = site.content.select(admin, each) if each else []
    for path in paths:
        if (page := site.content.find(admin, path)) is None:
            raise NotFound(f"There is no page at {path}. `copydesk content search` finds paths.")
        ids.append(page.id)
    return site, admin, list(dict.fromkeys(ids))


def _done(site: "Site", deed: str, number: int, rest: str = "") -> None:
    from copydesk.wording import count

    show(f"{deed} {count(number, 'page')}{rest}.")
    push_what_is_due(site)


@click.command(cls=Command)
@_choosing
@click.option("--at", metavar="TIME", help="As in 2027-03-01T09:00, in this machine's zone unless it says.")
def publish(paths: tuple[str, ...], each: tuple[str, ...], at: str | None) -> None:
    """Publish pages as they are now, or schedule that."""
    try:
        moment = datetime.fromisoformat(at).astimezone() if at else None
    except (ValueError, OverflowError):
        raise click.BadParameter("Write it as 2027-03-01T09:00.", param_hint="--at") from None
    site, admin, ids = _chosen(paths, each)
    site.publishing.publish(admin, ids, moment)
    when = f" for {moment:%Y-%m-%d %H:%M %Z}. A server or worker must be running then" if moment else ""
    _done(site, "Scheduled" if moment else "Published", len(ids), when)


@click.command(cls=Command)
@_choosing
def unpublish(paths: tuple[str, ...], each: tuple[str, ...]) -> None:
    """Make pages drafts again."""
    site, admin, ids = _chosen(paths, each)
    _done(site, "Unpublished", len(site.publishing.unpublish(admin, ids)))


@click.command(cls=Command)
@click.argument("type_name", metavar="TYPE")
@_choosing
def retype(type_name: str, paths: tuple[str, ...], each: tuple[str, ...]) -> None:
    """Give pages another content type."""
    site, admin, ids = _chosen(paths, each)
    _done(site, "Changed the type of", len(site.content.retype(admin, ids, type_name)))


@click.command(cls=Command)
@click.argument(
    "files", metavar="FILE...", nargs=-1, required=True, type=click.Path(dir_okay=False, path_type=Path)
)
@click.option("--under", default="/media", show_default=True, help="Where they go.")
@click.option("--alt", default="", help="What the image shows.")
def upload(files: tuple[Path, ...], under: str, alt: str) -> None:
    """Add files as media items."""
    from copydesk.media.service import Upload

    site, admin = open_site()
    for file in files:
        with file.open("rb") as stream:
            show(site.media.upload(admin, Upload(name=file.name, under=under, alt=alt), stream).path)


@click.command(cls=Command)
@click.argument("path")
def delete(path: str) -> None:
    """Put a page in the bin."""
    site, admin, ids = _chosen((path,), ())
    site.bin.put(admin, ids[0])
    _done(site, "Deleted", 1, f". To have it back: copydesk bin restore {path}")


@click.group("bin", cls=Group)
def the_bin() -> None:
    """Look after deleted pages."""


@the_bin.command("list")
@json_option
def list_bin(as_json: bool) -> None:
    """List deleted pages."""
    from copydesk_web.documents import Page, listed

    site, admin = open_site()
    found = site.bin.listing(admin)
    if as_json:
        print_json(listed(found, Page))
    else:
        show_table([(str(page.id)[:8], page.path, page.title) for page in found.items], "The bin is empty.")


@the_bin.command()
@click.argument("given", metavar="PATH_OR_ID")
@click.option("--to", metavar="PATH", help="Where it goes, if its place is taken.")
def restore(given: str, to: str | None) -> None:
    """Bring a page back. Of several with one path, the newest."""
    site, admin = open_site()
    pages = site.bin.listing(admin).items
    named = {page.path: page.id for page in pages}.get(given)
    item_id = named or pick_id(given, (page.id for page in pages), "page in the bin", " or its path")
    _done(site, "Restored", 1, f" at {site.bin.restore(admin, item_id, to).path}")


@the_bin.command()
@click.confirmation_option(prompt="Remove every deleted page for good, with its history?")
def empty() -> None:
    """Remove deleted pages for good. Their deletion can then no longer be undone."""
    site, admin = open_site()
    ids = [page.id for page in site.bin.listing(admin).items]
    site.bin.purge(admin, ids)
    _done(site, "Removed", len(ids))


COMMANDS = (publish, unpublish, retype, upload, delete)
