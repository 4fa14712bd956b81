"""Serving MCP to a desktop client."""

import click

from copydesk_web.cli.base import Command, open_site, origin, port_option


@click.command(cls=Command)
@click.option("--user", default="admin", show_default=True, help="Whose rights the client has.")
@port_option
def mcp(user: str, port: int | None) -> None:
    """Serve MCP on standard input and output. Review links lead to `copydesk serve`."""
    from copydesk_web.mcp.stdio import serve

    site, _ = open_site()
    serve(site, user, origin(site, port))
