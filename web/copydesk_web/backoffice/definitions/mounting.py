"""Asking an MCP server for its tools, which also shows whether it works."""

from flask import Blueprint, render_template

from copydesk_web.backoffice.definitions.subject import subject_at
from copydesk_web.context import actor, site

pages = Blueprint("mcp_server_pages", __name__, url_prefix="/definitions/mcp-server/<key>")


@pages.post("/test")
def test(key: str) -> str:
    outcome = site().mounts.test(actor(), key)
    return render_template(
        "definitions/mcp_test.html", subject=subject_at("mcp-server", key), outcome=outcome
    )
