"""What is installed."""

import click

from copydesk_web.cli.base import FAILED, Group, read_config
from copydesk_web.cli.built_in import BUILT_IN
from copydesk_web.cli.output import show, tell


@click.group(cls=Group)
def plugins() -> None:
    """See which plugins load."""


@plugins.command("list")
def list_plugins() -> None:
    """List each plugin and what it adds. Exits 1 if one is broken."""
    from copydesk.plugins.loader import load_plugins

    # Without opening the site, which the broken one may be needed for.
    registry = load_plugins(read_config().home / "plugins")
    for name, tables in registry.plugins.items():
        show(name)
        for table, ids in tables.items():
            show(f"  {table}: {', '.join(ids)}")
    problems = registry.problems + [
        f"The command {command!r} of the plugin {name} has the name of a built-in one. Rename it."
        for name, tables in registry.plugins.items()
        for command in tables.get("commands", ())
        if command in BUILT_IN
    ]
    for problem in problems:
        tell(f"Error: {problem}")
    if problems:
        click.get_current_context().exit(FAILED)
