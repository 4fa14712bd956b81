import json
from typing import Any

from copydesk import NotFound, ToolContext, tool

PAGES_AT_ONCE = 200


@tool(scope="content-read", mcp="read", aliases=["get_umbraco_content", "get_content_by_route"])
def get_content(context: ToolContext, path: str) -> str:
    """Read a page: its fields, then its body."""
    page = context.content.get(path)
    others = json.dumps(
        {name: value for name, value in page.fields.items() if name != "body"}, ensure_ascii=False
    )
    # The body is not JSON, so that a model can copy a passage from it without undoing any escapes.
    kind = "" if page.type == "page" else f"type: {page.type}\n"
    return f"path: {page.path}\n{kind}fields: {others}\nbody:\n{page.fields.get('body', '')}"


@tool(scope="content-read", mcp="read", aliases=["get_umbraco_content_children", "get_content_tree_path"])
def list_content(context: ToolContext, path: str = "/", skip: int = 0) -> dict[str, object]:
    """List the paths and titles of the pages at and below a path."""
    titles = context.content.titles(path)
    start = max(skip, 0)
    pages = [{"path": each, "title": title} for each, title in titles.items()][start : start + PAGES_AT_ONCE]
    more = {"nextSkip": start + len(pages)} if start + len(pages) < len(titles) else {}
    return {"total": len(titles), **more, "pages": pages}


@tool(scope="content-read", mcp="read", aliases=["get_content_type_schema"])
def get_content_types(context: ToolContext, type: str = "") -> list[dict[str, Any]]:
    """List the content types, or one of them, with their fields and what each field takes."""
    types = context.content.content_types()
    chosen = [each for each in types if each["type"].casefold() == type.casefold()] if type else types
    if not chosen:
        raise NotFound(f"The type {type!r} has no schema. These do: {', '.join(t['type'] for t in types)}.")
    return chosen


TOOLS = (get_content, list_content, get_content_types)
