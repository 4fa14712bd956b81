"""Importing and exporting a folder of Markdown."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk_web.cli.output import print_json, show, tell

if TYPE_CHECKING:
    from copydesk.accounts.actor import Actor
    from copydesk.folders.progress import Progress
    from copydesk.folders.service import Preference
    from copydesk.site import Site

IGNORED_NAMED = 10


def import_folder(
    site: "Site", admin: "Actor", path: Path, prefer: "Preference | None", as_json: bool
) -> None:
    from copydesk import schemas
    from copydesk.wording import count

    with _progress_bar() as progress:
        report = site.folders.import_from(admin, path, prefer, progress)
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

    with _progress_bar() as progress:
        report = site.folders.export_to(admin, folder, prefer, progress)
    for warning in report.warnings:
        tell(f"Warning: {warning}")
    if as_json:
        print_json(schemas.dump(report))
    else:
        show(
            f"Wrote {count(len(report.written), 'file')}: {report.unchanged:,} unchanged,"
            f" {len(report.removed):,} removed."
        )


@contextlib.contextmanager
def _progress_bar() -> Iterator["Progress"]:
    """Only on a terminal, and gone when the work is."""
    from copydesk.folders.progress import unwatched

    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "{task.description:13}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("Listing", total=None)

        def advance(stage: str, done: int, total: int) -> None:
            if done == 0:
                bar.reset(task, description=stage, total=total)
            bar.update(task, completed=done)

        yield advance
