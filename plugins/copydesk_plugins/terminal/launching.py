"""The command that opens the UI. It does without `kit`, whose imports would take the UI's whole second."""

import asyncio
import signal
import sys
from pathlib import Path

import click

from copydesk import CopydeskError, LocalServer


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Which server, if the home has several.")
@click.option("--home", type=click.Path(path_type=Path), help="The site's folder.")
@click.pass_context
def terminal(context: click.Context, port: int | None, home: Path | None) -> None:
    """Open the terminal UI on a running server. Plain `copydesk` also starts one if need be."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise click.ClickException("This needs a terminal. In a script, use `copydesk run`.")
    try:
        local = LocalServer.find(home or context.meta.get("home"), port)
    except CopydeskError as error:
        raise click.ClickException(error.message) from error
    if local is None:
        raise click.ClickException("No server of this home is running. Plain `copydesk` starts one.")
    context.exit(asyncio.run(_run(local, port)))


async def _run(local: LocalServer, port: int | None) -> int:
    from copydesk_plugins.terminal.app import Terminal
    from copydesk_plugins.terminal.server import Server

    app = Terminal(Server(local, port))
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, app.exit)  # That restores the terminal.
    await app.run_async()
    return app.return_code or 0
