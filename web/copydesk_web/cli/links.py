import click

from copydesk_web.cli.base import Group


@click.group(cls=Group)
def links() -> None:
    """Find broken links."""
