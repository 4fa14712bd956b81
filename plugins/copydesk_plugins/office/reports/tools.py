from copydesk import ToolContext, tool

from ..apart import TOOL_SECONDS


@tool(scope="pdf", timeout=TOOL_SECONDS)
def write_pdf(
    context: ToolContext,
    path: str,
    markdown: str = "",
    source: str = "",
    title: str = "",
    author: str = "",
    contents: bool = False,
    paper: str = "A4",
) -> str:
    """Write a PDF report from markdown, or from the workspace file source. Takes tables, ![alt](path),
    \\pagebreak lines, and ```chart blocks: {"kind":"bar|line|pie","title","categories":[],
    "series":[{"name","values"}]}. contents adds a table of contents. paper: A4 or Letter, may add landscape.
    """
    from . import calls

    return calls.write(
        context, path, markdown, source, {"title": title, "author": author, "paper": paper}, contents
    )


TOOLS = [write_pdf]
