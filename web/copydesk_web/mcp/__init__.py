"""The site as an MCP server. Only this module and `guards` load before a client first calls."""

from flask import Blueprint, Flask, Response

from copydesk_web.mcp import guards

PATH = "/mcp"


class _Routes(Blueprint):
    scopes = ("chat", "content")
    """A narrowed token needs one of these."""


routes = _Routes("mcp", __name__)


@routes.post(PATH, strict_slashes=False)
def serve() -> Response:
    client = guards.client_of_request()
    from copydesk_web.mcp.http import answer  # The SDK takes a second and 45 MB.

    return answer(client)


def register(app: Flask) -> None:
    app.register_blueprint(routes)
