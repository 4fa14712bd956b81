"""The tools' part in the server: between the workspace and the child process."""

import posixpath
from typing import Any

from copydesk import ToolContext

from ..apart import apart
from ..files import markdown_from, path_ending_in, pictures_for, stored, texts_under
from ..operations import folded
from ..paging import with_warnings
from ..wording import counted


def create(context: ToolContext, path: str, markdown: str, title: str, source: str) -> str:
    path, markdown = path_ending_in(".docx", path), markdown_from(context.workspace, markdown, source)
    pictures = pictures_for(context, source or path, [markdown])
    data, blocks, warnings = apart(context.cancellation, "word.jobs:create", markdown, title, pictures)
    said = f"{stored(context.workspace, path, data)} It has {counted(blocks, 'block')}."
    return with_warnings(said, warnings)


def read(context: ToolContext, path: str, page: int, outline: bool, block: int) -> str:
    data = context.workspace.read(path)
    return str(apart(context.cancellation, "word.jobs:read", path, data, page, outline, block or 1))


def edit(context: ToolContext, path: str, operations: list[dict[str, Any]], save_as: str) -> str:
    if [folded(str(each.get("op"))) for each in operations] in ([], ["help"]):
        return str(apart(context.cancellation, "word.jobs:help_"))
    workspace, ending = context.workspace, posixpath.splitext(path.strip())[1].lower()
    target = path_ending_in(ending, save_as, "save_as") if save_as else path
    pictures = pictures_of_batch(context, path, operations)
    with workspace.locked():
        arguments = path, workspace.read(path), operations, pictures
        data, results, warnings = apart(context.cancellation, "word.jobs:edit", *arguments)
        return with_warnings(" ".join([stored(workspace, target, data, made_from=path), *results]), warnings)


def pictures_of_batch(
    context: ToolContext, near: str, operations: list[dict[str, Any]]
) -> dict[str, bytes | str]:
    return pictures_for(context, near, texts_under(operations, "markdown"), texts_under(operations, "path"))
