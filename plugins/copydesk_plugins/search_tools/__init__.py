"""Tools that search."""

from typing import Literal

from copydesk import Hit, Tool, ToolContext, hookimpl, tool

_PAGES = 10
_WHOLE_PASSAGES = 3
_DOCUMENTS = 5


@tool(scope="search", mcp="read", aliases=["search_umbraco", "semantic_search"])
def search_content(context: ToolContext, query: str) -> list[dict[str, str]]:
    """Find pages by words or meaning, best first. After each fact that you use from one, write its `cite`."""
    return [
        _shown(hit, hit.path, hit.passage if number < _WHOLE_PASSAGES else hit.excerpt)
        for number, hit in enumerate(context.content.search(query, _PAGES))
    ]


@tool(scope="search", mcp="read")
def search_knowledge(context: ToolContext, query: str) -> list[dict[str, str]]:
    """Find passages in the knowledge folders and the user's own uploads, best first. Answer from them.
    After each fact that you take from one, write its `cite`."""
    spaces: tuple[Literal["knowledge", "private"], ...] = ("knowledge", "private")
    hits = [(space, hit) for space in spaces for hit in context.content.search(query, _DOCUMENTS, space)]
    hits.sort(key=lambda pair: -pair[1].score)
    return [_shown(hit, f"{space}:{hit.path}", hit.passage) for space, hit in hits]


def _shown(hit: Hit, reference: str, text: str) -> dict[str, str]:
    heading = {"heading": hit.heading} if hit.heading else {}
    return {"path": hit.path, "title": hit.title, **heading, "excerpt": text, "cite": f"[{reference}]"}


@hookimpl
def register_tools() -> list[Tool]:
    return [search_content, search_knowledge]
