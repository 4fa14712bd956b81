"""A terminal and a team of agents in static files, which need no server."""

from copydesk import Subcommand, hookimpl


def _command() -> object:
    from copydesk_plugins.bundle.cli import bundle

    return bundle


@hookimpl
def register_commands() -> list[Subcommand]:
    summary = "Write a terminal and a team of agents as static files."
    return [Subcommand(id="bundle", summary=summary, command=_command)]
