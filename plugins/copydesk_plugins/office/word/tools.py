from typing import Any

from copydesk import ToolContext, tool

from ..apart import TOOL_SECONDS

_word_tool = tool(scope="word", scope_aliases=["DocumentTool"], timeout=TOOL_SECONDS)


@_word_tool
def create_docx(
    context: ToolContext, path: str, markdown: str = "", title: str = "", source: str = ""
) -> str:
    r"""Make a Word file in the workspace from Markdown, with tables, ![alt](path), \pagebreak lines
    and ```chart blocks: {"kind":"bar|line|pie","title","categories":[],"series":[{"name","values"}]}.

    Args:
        title: Shown at the top
        source: A Markdown file to use instead
    """
    from . import calls

    return calls.create(context, path, markdown, title, source)


@_word_tool
def read_docx(context: ToolContext, path: str, page: int = 1, outline: bool = False, block: int = 1) -> str:
    """Read a Word file as numbered blocks, with its headers, notes and comments.

    Args:
        outline: Only headings and tables
        block: Where to start
    """
    from . import calls

    return calls.read(context, path, page, outline, block)


@_word_tool
def edit_docx(context: ToolContext, path: str, operations: list[dict[str, Any]], save_as: str = "") -> str:
    """Edit a Word file, keeping all else. All operations succeed or none. Block and row numbers are those
    of read_docx throughout the batch, from 1. New content goes at the end, or after/before a block; through
    is a range's last.

    Args:
        operations: Such as {"op":"replace","find":"a","with":"b"}. Others: add(markdown,after),
            rewrite(block,markdown), move(block,after), delete(block,through),
            format(block,text,style,bold,size,color,align), list(block,through,kind:bullet|number),
            link(text,url), table(rows), set_cell(block,row,column,text), add_rows(block,rows,after_row),
            delete_rows(block,row), image(path,alt,caption), header(text), footer(text:"{page} of {pages}"),
            chart(kind:bar|line|pie,title,categories,series:[{name,values}]),
            page(size,orientation,margin_cm), properties(title,author). Send [] for every key.
        save_as: Write a copy instead
    """
    from . import calls

    return calls.edit(context, path, operations, save_as)


TOOLS = [create_docx, read_docx, edit_docx]
