"""The same tools on standard input and output, for a client that starts its servers itself."""

import anyio
from mcp.server.stdio import stdio_server

from copydesk.accounts.actor import Actor
from copydesk.accounts.lookup import get_user
from copydesk.errors import Forbidden
from copydesk.inquiries.telling import Links
from copydesk.site import Site
from copydesk_web.mcp.caller import Caller
from copydesk_web.mcp.server import Visit, make_server


def serve(site: Site, username: str, origin: str) -> None:
    """Until the client closes the input."""

    def caller() -> Caller:
        """With the rights that the user has now, since a desktop client stays for days."""
        with site.database.read() as uow:
            user = get_user(uow, username)
        if not user.is_active:
            raise Forbidden(f"The account {user.username} is switched off. Ask an admin.")
        return Caller(site, Actor(user), "stdio", Links(origin))

    async def run() -> None:
        server = make_server(Visit(caller))
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    caller()
    anyio.run(run)
