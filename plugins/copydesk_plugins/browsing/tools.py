"""The tools as a model sees them. Their code loads on first use."""

from collections.abc import Sequence

from copydesk import ToolContext, tool

# Each has shorter deadlines of its own, but may also queue to have a document read.
_web_tool = tool(scope="web", scope_aliases=["WebTool"], timeout=400)


@_web_tool
def fetch_page(context: ToolContext, url: str, part: int = 1, whole: bool = False, save_as: str = "") -> str:
    """Read a web page or online document as Markdown. Long ones come in parts.

    Args:
        whole: Keep menus and hidden text
        save_as: Workspace path for the original file
    """
    from .fetching import fetch

    return fetch(context, url, part, whole, save_as)


@_web_tool
def search_web(context: ToolContext, query: str, page: int = 1) -> str:
    """Search the web for titles, addresses and excerpts."""
    from .searching import search

    return search(context, query, page)


@_web_tool
def browse_page(
    context: ToolContext, url: str, steps: Sequence[str] = (), part: int = 1, screenshot: str = ""
) -> str:
    """Read a page that needs JavaScript or a sign-in, in a browser. Slow. Only cookies last between calls.

    Args:
        steps: Such as "fill Email = a@b.c", "click Sign in", "press Enter", "wait Results"
        screenshot: Workspace path for a PNG
    """
    from .browser.visiting import browse

    return browse(context, url, steps, part, screenshot)
