"""`copydesk bundle`."""

from pathlib import Path

import click

from copydesk_plugins.bundle.carrying import Cargo, gather
from copydesk_plugins.bundle.writing import bundle_files, write_files
from copydesk_web import kit


@click.command(cls=kit.Command)
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--agent", "aliases", metavar="ALIAS", multiple=True, help="Carry this agent, or this team. Repeatable."
)
def bundle(folder: Path, aliases: tuple[str, ...]) -> None:
    """Write a terminal and a team of agents as static files, which any file host can serve."""
    cargo = gather(aliases, lambda wanted: kit.artifacts("agent", wanted)) if aliases else Cargo()
    files = bundle_files(cargo.agents())
    write_files(folder, files)
    for warning in cargo.warnings:
        kit.tell(f"Warning: {warning}")
    if cargo.artifacts:
        kit.tell(f"Whoever can open the page can read the definitions of: {', '.join(cargo.artifacts)}.")
    kit.tell(f"Wrote {len(files)} files, {sum(map(len, files.values())):,} bytes. The page is:")
    kit.show(str(folder / "index.html"))
