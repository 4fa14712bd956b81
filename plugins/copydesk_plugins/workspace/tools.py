"""The tools of the scopes `files` and `versions`. Every preset holds them, so their words are few."""

from copydesk import ToolContext, tool

# A call may wait for another's document to be read, and then have two of its own to read.
_SECONDS = 300
_INDEXING_SECONDS = 20

_files = tool(scope="files", scope_aliases=["FileTool"], availability="core", timeout=_SECONDS)
_versions = tool(scope="versions", scope_aliases=["GitTool"], availability="core", timeout=_SECONDS)


@_files
def list_files(context: ToolContext, folder: str = "", page: int = 1) -> str:
    """List the user's workspace, with sizes and dates."""
    from .folders import tree
    from .text.paging import page_for_model

    return page_for_model(tree(context.workspace, folder), page)


@_files
def search_files(
    context: ToolContext,
    query: str = "",
    name: str = "",
    folder: str = "",
    since: str = "",
    until: str = "",
    page: int = 1,
) -> str:
    """Search the user's files and documents. query: keywords or a question; gives the best passages, to
    answer from and cite. name: part of a name, or a glob. since, until: last changed, YYYY-MM-DD.
    """
    from .search.criteria import Criteria
    from .search.report import report

    criteria = Criteria(query=query, name=name, folder=folder, since=since, until=until)
    return report(context, criteria, page, _INDEXING_SECONDS)


@_files
def read_file(context: ToolContext, path: str, page: int = 1) -> str:
    """Read a workspace file. PDF and Office files come as Markdown."""
    from .text.paging import page_for_model
    from .text.reading import text_of

    return page_for_model(text_of(context, path), page, path) or "[The file is empty.]"


@_files
def write_file(context: ToolContext, path: str, content: str, append: bool = False) -> str:
    """Create or replace a text file, or append lines. The user gets it."""
    from .text import writing

    return (writing.append if append else writing.write)(context.workspace, path, content)


@_files
def edit_file(context: ToolContext, path: str, old: str, new: str, all: bool = False) -> str:
    """Replace exact text in a text file. Unless all, old must occur once."""
    from .text.writing import replace

    return replace(context.workspace, path, old, new, everywhere=all)


@_files
def move_file(context: ToolContext, path: str, to: str) -> str:
    """Move or rename a file."""
    from .paths import suffix_of
    from .text.writing import move

    moved = move(context.workspace, path, to).path
    if suffix_of(path) and not suffix_of(moved):
        return f"The file itself is now called {moved}, with no suffix. A new folder's path must end with /."
    return f"Moved it to {moved}."


@_files
def delete_file(context: ToolContext, path: str) -> str:
    """Delete a file. Its versions stay."""
    context.workspace.delete(path)
    return "Deleted. It can be restored from its versions."


@_versions
def list_versions(context: ToolContext, path: str = "", page: int = 1) -> str:
    """List the versions of a workspace file or folder."""
    from .history import log

    return log(context.workspace, path, page)


@_versions
def compare_versions(context: ToolContext, path: str, version: str, to: str = "", page: int = 1) -> str:
    """Diff a file's version to another, or to now."""
    from .text.comparing import comparison
    from .text.paging import page_for_model

    return page_for_model(comparison(context, path, version, to), page)


@_versions
def restore_version(context: ToolContext, path: str, version: str) -> str:
    """Restore a file. Can be undone."""
    return f"Restored {context.workspace.restore(path, version).path}, as a new version."


TOOLS = [
    *(list_files, search_files, read_file, write_file, edit_file, move_file, delete_file),
    *(list_versions, compare_versions, restore_version),
]
