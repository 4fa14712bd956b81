"""The terminal UI. It is a client of the home's server, and has no agent loop or rules of its own.

`copydesk --help` and every server import this module, so it imports nothing of the UI.
"""

from copydesk import Subcommand, hookimpl


def _command() -> object:
    from copydesk_plugins.terminal.launching import terminal

    return terminal


@hookimpl
def register_commands() -> list[Subcommand]:
    return [Subcommand(id="terminal", summary="Open the terminal UI on a running server.", command=_command)]
