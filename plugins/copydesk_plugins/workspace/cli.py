"""`copydesk files`."""

from pathlib import Path
from typing import BinaryIO

import click

from copydesk import Conflict, to_json
from copydesk_web import kit

from . import history
from .folders import files_in
from .paths import name_of, tidy
from .wording import moment, size

_MAX_READ_BYTES = 50_000_001  # Enough for the workspace to see that it is too large.

_json_option = click.option("--json", "as_json", is_flag=True, help="Print what the matching route returns.")


@click.group(cls=kit.Group)
def files() -> None:
    """Reach the files in admin's workspace, and their versions."""


@files.command()
@click.argument("folder", default="")
@_json_option
def ls(folder: str, as_json: bool) -> None:
    """List the files in a folder and below it."""
    found = files_in(kit.workbench().workspace, folder)
    if as_json:
        return kit.print_json({"total": len(found), "items": list(map(to_json, found))})
    rows = [(moment(file.modified), size(file.size), file.path) for file in found]
    return kit.show_table(rows, "There are no files. Add one: copydesk files put FILE")


@files.command()
@click.argument("path")
@click.argument("target", default=".", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--version", help="As it was in this version.")
@click.option("--force", is_flag=True, help="Replace a TARGET that exists.")
def get(path: str, target: Path, version: str | None, force: bool) -> None:
    """Save a file in the current folder, or as TARGET. A TARGET of - is standard output."""
    data = kit.workbench().workspace.read(path, version)
    if str(target) == "-":
        return click.echo(data, nl=False)
    if target.is_dir():
        target /= name_of(path)
    if target.exists() and not force:
        raise Conflict(f"{target} exists already. Name another target, or add --force.")
    target.write_bytes(data)
    return kit.show(str(target))


@files.command()
@click.argument("source", metavar="FILE", type=click.File("rb"))
@click.argument("path", default="")
def put(source: BinaryIO, path: str) -> None:
    """Copy FILE into the workspace, as PATH or into that folder. A FILE of - is standard input."""
    workspace = kit.workbench().workspace
    if not tidy(path) or path.endswith("/") or workspace.files(path):
        if source.name == "<stdin>":
            raise click.UsageError("Standard input has no name. Give a PATH, such as notes/plan.md.")
        path = f"{path}/{Path(source.name).name}"
    kit.show(workspace.write(path, source.read(_MAX_READ_BYTES), f"Uploaded {tidy(path)}").path)


@files.command()
@click.argument("path", default="")
@click.option("--take", type=click.IntRange(1), default=50, show_default=True, help="How many.")
@_json_option
def log(path: str, take: int, as_json: bool) -> None:
    """List the versions of a file, a folder or everything, newest first."""
    versions = history.all_versions(kit.workbench().workspace, path)
    if as_json:
        return kit.print_json({"total": len(versions), "items": list(map(to_json, versions[:take]))})
    rows = [(each.id, moment(each.at), history.summary(each)) for each in versions[:take]]
    kit.show_table(rows, "There are no versions.")
    if older := versions[take:]:
        kit.tell(f"And {len(older):,} more. Raise --take to see them.")
    return None


@files.command()
@click.argument("path")
@click.argument("version", default="")
def restore(path: str, version: str) -> None:
    """Make a file what it was in a VERSION. Without one, bring a deleted file back."""
    kit.show(f"Restored {history.restore(kit.workbench().workspace, path, version).path}, as a new version.")
