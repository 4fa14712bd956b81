"""The command line. Commands import what they need when they run, so that `--help` is instant."""

from typing import Any

import click

from copydesk_web.cli.plugin_commands import MainGroup
from copydesk_web.cli.updates import no_update_option


@click.group(
    cls=MainGroup,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND [ARGS]...]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option("--host", help="The address to listen on. Default: 127.0.0.1.")
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 5290.")
@click.option("--headless", is_flag=True, help="Only serve.")
@click.option("--tui", is_flag=True, help="Open the terminal UI, or say that there is no terminal and serve.")
@no_update_option
@click.option("--tethered", is_flag=True, hidden=True, help="Stop serving when standard input ends.")
@click.version_option(package_name="copydesk")
@click.pass_context
def main(context: click.Context, /, **options: Any) -> None:
    """Content agents whose edits wait for review and can be undone.

    Without a command, this opens the terminal UI, and starts a server for it unless one is running.
    Without a terminal it only serves.

    Exit status: 0 done, 1 failed, 2 wrong usage, 3 conflict.
    """
    if context.invoked_subcommand is None:
        from copydesk_web.cli.starting import start

        with click.Context(start, parent=context) as starting:
            starting.params = options
            start.invoke(starting)
    elif given := [name for name, value in options.items() if value]:
        flag = f"--{given[0].replace('_', '-')}"
        raise click.UsageError(f"{flag} is for `copydesk` alone. A command's options go after it.")
