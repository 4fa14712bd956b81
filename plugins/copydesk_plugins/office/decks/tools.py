from typing import Any

from copydesk import ToolContext, tool

from ..apart import TOOL_SECONDS

_deck_tool = tool(scope="decks", scope_aliases=["PresentationTool"], timeout=TOOL_SECONDS)


@_deck_tool
def write_deck(
    context: ToolContext, path: str, markdown: str, theme: str = "", accent: str = "", language: str = ""
) -> str:
    """Write a 16:9 HTML slide deck. --- ends a slide. Layout follows content: a title alone,
    bullets, 2-3 ### columns, ![alt](path), > quote, `- **42%** label` figures, a table, or a ```chart
    block {"kind":"bar|line|pie","categories":[],"series":[{"name","values"}]}. A slide may begin
    `layout: name` and end `Notes: ...`. theme: light|dark|paper|bold. accent: a colour.
    """
    from . import calls

    return calls.write(context, path, markdown, (theme, accent, language))


@_deck_tool
def read_deck(context: ToolContext, path: str, page: int = 1) -> str:
    """Read a deck."""
    from . import calls

    return calls.read(context, path, page)


@_deck_tool
def edit_deck(
    context: ToolContext, path: str, operations: list[dict[str, Any]], overwrite: bool = False
) -> str:
    """Change a deck. Each {"op":...} in turn: replace(slide,markdown), add(markdown,after?), remove(slide),
    move(slide,to), restyle(theme?,accent?).
    """
    from . import calls

    return calls.edit(context, path, operations, overwrite)


TOOLS = [write_deck, read_deck, edit_deck]
