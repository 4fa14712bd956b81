"""The telephone: people call an agent, or it calls them, over SIP."""

import sys
from importlib.util import find_spec

from copydesk import Channel, ChannelContext, FixedRoutes, Unavailable, hookimpl
from copydesk_plugins.telephone.commands import COMMANDS
from copydesk_plugins.telephone.settings import TRANSPORT, SipSettings


def _serve(context: ChannelContext[SipSettings]) -> None:
    if sys.platform == "win32":  # Its event loop cannot watch a socket for reading.
        raise Unavailable("The telephone needs a server on Linux or macOS.")
    if not (find_spec("aiosipua") and find_spec("aiortp")):
        raise Unavailable("The telephone needs the extra `telephone`: pip install 'copydesk[telephone]'.")
    from copydesk_plugins.telephone.serving import serve

    serve(context)


def _routes() -> object:
    from copydesk_plugins.telephone.web.routes import routes

    return routes


@hookimpl
def register_channels() -> list[Channel[SipSettings]]:
    return [
        Channel(
            id="sip",
            name="Telephone",
            settings=SipSettings,
            serve=_serve,
            restarts_for=TRANSPORT,
            commands=COMMANDS,
        )
    ]


@hookimpl
def register_routes() -> list[FixedRoutes]:
    return [FixedRoutes(id="sip", blueprint=_routes, scopes=["admin"])]
