"""What happened, and what it cost."""

import click

COMMANDS: tuple[click.Command, ...] = ()
