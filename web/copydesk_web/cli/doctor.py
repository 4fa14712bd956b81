"""Finding out what is wrong with an install."""

import sys

import click

from copydesk_web.cli.base import FAILED, Command, given_config
from copydesk_web.cli.output import harmless, print_json

_COLOURS = {"ok": "green", "warning": "yellow", "failure": "red"}


@click.command(cls=Command)
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
def doctor(as_json: bool) -> None:
    """Check the install and the site, and change nothing. Exits 1 on a failure."""
    from copydesk_web.doctor.examination import examine

    context, found = click.get_current_context(), []
    was_set, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # Dropped-in plugins are in the home.
    context.call_on_close(lambda: setattr(sys, "dont_write_bytecode", was_set))
    for finding in examine(given_config):
        found.append(finding)
        if not as_json:
            status = click.style(f"{finding.status:7}", fg=_COLOURS.get(finding.status))
            click.echo(f"{status}  {finding.check:11}  {harmless(finding.message)}")
    is_healthy = all(finding.status != "failure" for finding in found)
    if as_json:
        print_json({"healthy": is_healthy, "findings": [vars(finding) for finding in found]})
    if not is_healthy:
        context.exit(FAILED)
