"""The commands for content."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from copydesk_web.cli import pages
from copydesk_web.cli.base import Group, json_option, open_site
from copydesk_web.cli.folders import export_folder, import_folder
from copydesk_web.cli.links import move
from copydesk_web.cli.search import search
from copydesk_web.cli.syncing import conclude, read_settings, set_option

if TYPE_CHECKING:
    from copydesk.folders.service import Preference

_PREFERENCES = "--prefer files or --prefer copydesk"

prefer_option = click.option(
    "--prefer",
    type=click.Choice(["files", "copydesk"]),
    help="The side that wins where both changed the same words.",
)
under_option = click.option("--under", help="For a file: where in the site its pages are. Default: /.")


@click.group(cls=Group)
def content() -> None:
    """Import, export, search and publish pages."""


@content.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@under_option
@set_option
@prefer_option
@json_option
def import_content(
    path: Path, under: str | None, pairs: tuple[str, ...], prefer: "Preference | None", as_json: bool
) -> None:
    """Merge in a folder of Markdown, a WordPress export, or a CSV or XLSX file."""
    from copydesk.sources.report import SIDES

    if str(path).startswith(("http:", "https:")) and not path.exists():
        raise click.UsageError("That is an address. Connect a live site with `copydesk sources add`.")
    site, admin = open_site()
    if path.is_dir() or not (path.exists() or site.source_files.handles(path)):
        _refuse_for_a_folder(under or pairs)
        return import_folder(site, admin, path, prefer, as_json)
    settings = read_settings(site.source_files.settings_shape(path), pairs)
    report = site.source_files.import_from(admin, path, under or "/", settings, SIDES[prefer])
    return conclude(report, as_json, "Imported", _PREFERENCES)


@content.command("export")
@click.argument("path", metavar="DIR_OR_FILE", type=click.Path(path_type=Path))
@click.option("--each", metavar="SELECTOR", multiple=True, help="For a file: the pages that it gets.")
@under_option
@set_option
@prefer_option
@json_option
def export_content(
    path: Path,
    each: tuple[str, ...],
    under: str | None,
    pairs: tuple[str, ...],
    prefer: "Preference | None",
    as_json: bool,
) -> None:
    """Export Markdown, or a CSV or XLSX file, merging it with what is there."""
    from copydesk.sources.report import SIDES

    site, admin = open_site()
    if not site.source_files.handles(path):
        _refuse_for_a_folder(each or under or pairs)
        return export_folder(site, admin, path, prefer, as_json)
    settings = read_settings(site.source_files.settings_shape(path), pairs)
    report = site.source_files.export_to(admin, path, each, under or "/", settings, SIDES[prefer])
    return conclude(report, as_json, "Exported", _PREFERENCES)


def _refuse_for_a_folder(options: object) -> None:
    if options:
        raise click.UsageError(
            "A folder stands for the whole site, so --under, --each and --set do not apply."
            " For a part, connect it with `copydesk sources add`."
        )


for command in (search, move, *pages.COMMANDS):
    content.add_command(command)
