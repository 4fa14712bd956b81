import json

from copydesk import ToolContext, tool

PAGES_AT_ONCE = 200


@tool(scope="content-read", aliases=["get_umbraco_content", "get_content_by_route"])
def get_content(context: ToolContext, path: str) -> str:
    """Read a page: its fields, then its body."""
    page = context.content.get(path)
    others = json.dumps(
        {name: value for name, value in page.fields.items() if name != "body"}, ensure_ascii=False
    )
    # The body is not JSON, so that a model can copy a passage from it without undoing any escapes.
    return f"path: {page.path}\nfields: {others}\nbody:\n{page.fields.get('body', '')}"


@tool(scope="content-read", aliases=["get_umbraco_content_children", "get_content_tree_path"])
def list_content(context: ToolContext, path: str = "/", skip: int = 0) -> dict[str, object]:
    """List the paths and titles of the pages at and below a path."""
    titles = context.content.titles(path)
    start = max(skip, 0)
    pages = [{"path": each, "title": title} for each, title in titles.items()][start : start + PAGES_AT_ONCE]
    more = {"nextSkip": start + len(pages)} if start + len(pages) < len(titles) else {}
    return {"total": len(titles), **more, "pages": pages}


@tool(scope="search", aliases=["search_umbraco", "semantic_search"])
def search_content(context: ToolContext, query: str) -> list[dict[str, str]]:
    """Find pages by plain words, best first."""
    return [
        {"path": hit.path, "title": hit.title, "excerpt": hit.excerpt}
        for hit in context.content.search(query)
    ]


TOOLS = (get_content, list_content, search_content)
