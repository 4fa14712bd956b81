from copydesk.mounts.service import ServerTest
from copydesk_web.api.routing import Routes
from copydesk_web.context import actor, site

routes = Routes("trying_mcp_servers", __name__, description="Trying an MCP server out.", scopes=("admin",))


@routes.on("POST", "/mcp-servers/<key>/test")
@routes.gives(ServerTest)
def test(key: str) -> ServerTest:
    """Ask an MCP server for its tools, or say why that fails."""
    return site().mounts.test(actor(), key)
