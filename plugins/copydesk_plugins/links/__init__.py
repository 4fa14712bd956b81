"""Tools that check links."""

from typing import Any

from copydesk import Tool, ToolContext, hookimpl, tool

LINKS_AT_ONCE = 100


@tool(scope="content-read", mcp="read")
def find_broken_links(context: ToolContext, path: str, skip: int = 0) -> dict[str, Any]:
    """List a page's broken links, each with the reason and perhaps the page that was meant."""
    broken = [
        {"field": link.field, "line": link.line, "target": link.target, "reason": link.reason}
        | ({"suggestion": link.suggestion} if link.suggestion else {})
        for link in context.content.links(path)
        if link.status == "broken"
    ]
    return _some(broken, skip)


@tool(scope="content-read", mcp="read")
def find_links_to(context: ToolContext, path: str, skip: int = 0) -> dict[str, Any]:
    """List the links in other pages that lead to a page."""
    links = context.content.links_to(path)
    return _some(
        [{"path": k.path, "field": k.field, "line": k.line, "target": k.target} for k in links], skip
    )


def _some(links: list[dict[str, Any]], skip: int) -> dict[str, Any]:
    end = max(skip, 0) + LINKS_AT_ONCE
    more = {"nextSkip": end} if end < len(links) else {}
    return {"total": len(links), **more, "links": links[end - LINKS_AT_ONCE : end]}


@hookimpl
def register_tools() -> list[Tool]:
    return [find_broken_links, find_links_to]
