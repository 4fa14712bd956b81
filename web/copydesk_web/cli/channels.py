"""Managing channels, such as the telephone."""

import sys

import click

from copydesk_web.cli.base import Command, open_site
from copydesk_web.cli.output import show, show_table


@click.command(cls=Command, context_settings={"ignore_unknown_options": True})
@click.argument("name", required=False)
@click.argument("words", nargs=-1)
def channel(name: str | None, words: tuple[str, ...]) -> None:
    """List the channels, or manage one.

    Each takes `status`, `config`, `config set KEY VALUE`, `config reload` and `unlock`, and `help` lists its
    other commands. Leave a secret value out to be asked for it unseen.
    """
    from copydesk.channels import commands

    site, admin = open_site()
    bench = site.workbench(admin)
    if name is None:
        statuses = {key: bench.channel(key).status() for key in site.registry.channels}
        rows = [[key, each["phase"], each["detail"]] for key, each in statuses.items()]
        show_table(rows, "No plugin adds a channel.")
        return
    desk, line = bench.channel(name), " ".join(word or '""' for word in words)
    if line == "help":
        listed = commands.commands_of(desk.channel)
        show_table([[f"{each.name} {each.argument}", each.summary] for each in listed], "")
        return
    if commands.lacks_secret(desk.channel, line):
        line += " " + _secret()
    show(commands.carry_out(desk, line))


def _secret() -> str:
    if sys.stdin.isatty():
        return str(click.prompt("Value", hide_input=True, err=True))
    return sys.stdin.readline().strip()
