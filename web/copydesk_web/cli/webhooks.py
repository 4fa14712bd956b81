import click

from copydesk_web.cli.base import Group


@click.group(cls=Group)
def webhooks() -> None:
    """Tell other systems of changes."""
