"""Tools that search."""

from copydesk import Tool, ToolContext, hookimpl, tool


@tool(scope="search", aliases=["search_umbraco", "semantic_search"])
def search_content(context: ToolContext, query: str) -> list[dict[str, str]]:
    """Find pages by plain words, best first."""
    return [
        {"path": hit.path, "title": hit.title, "excerpt": hit.excerpt}
        for hit in context.content.search(query)
    ]


@hookimpl
def register_tools() -> list[Tool]:
    return [search_content]
