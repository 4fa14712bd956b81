"""Importing and exporting a folder of Markdown."""

from pathlib import Path
from typing import TYPE_CHECKING

from copydesk_web.cli.output import print_json, show, tell

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.folders.service import Preference
    from copydesk.site import Site

IGNORED_NAMED = 10


def import_folder(
    site: "Site", admin: "Actor", path: Path, prefer: "Preference | None", as_json: bool
) -> None:
    from copydesk import schemas
    from copydesk.wording import count

    report = site.folders.import_from(admin, path, prefer)
    for name, reason in report.skipped.items():
        tell(f"Skipped {name}: {reason}")
    for warning in report.warnings:
        tell(f"Warning: {warning}")
    if ignored := [name for name in report.ignored if not name.startswith(".git")]:
        more = len(ignored) - IGNORED_NAMED
        rest = f" and {more:,} more (--json lists them)" if more > 0 else ""
        tell(f"Not pages, so ignored: {', '.join(ignored[:IGNORED_NAMED])}{rest}.")
    if as_json:
        print_json(schemas.dump(report))
        return
    for updated in report.updated:
        show(f"Updated {updated}.")
    for deleted in report.deleted:
        show(f"Deleted {deleted}: its file is gone.")
    show(
        f"Imported {count(len(report.created), 'new page')}: {len(report.updated):,} updated,"
        f" {report.unchanged:,} unchanged, {len(report.deleted):,} deleted, {len(report.skipped):,} skipped."
    )


def export_folder(
    site: "Site", admin: "Actor", folder: Path, prefer: "Preference | None", as_json: bool
) -> None:
    from copydesk import schemas
    from copydesk.wording import count

    report = site.folders.export_to(admin, folder, prefer)
    for warning in report.warnings:
        tell(f"Warning: {warning}")
    if as_json:
        print_json(schemas.dump(report))
    else:
        show(
            f"Wrote {count(len(report.written), 'file')}: {report.unchanged:,} unchanged,"
            f" {len(report.removed):,} removed."
        )
