"""The tools' part in the server: between the workspace and the child process."""

from collections.abc import Sequence
from typing import Any

from copydesk import ToolContext

from ..apart import apart
from ..files import path_ending_in, pictures_for, stored, texts_under


def write(context: ToolContext, path: str, markdown: str, style: Sequence[str]) -> str:
    workspace, path = context.workspace, path_ending_in(".html", path)
    pictures = pictures_for(context, path, [markdown])
    with workspace.locked():
        old = workspace.read(path) if workspace.find(path) else None
        data, said = apart(context.cancellation, "decks.making:write", path, old, markdown, style, pictures)
        return f"{stored(workspace, path, data)} It has {said}"


def edit(context: ToolContext, path: str, operations: list[dict[str, Any]], overwrite: bool) -> str:
    workspace, pictures = context.workspace, pictures_for(context, path, texts_under(operations, "markdown"))
    with workspace.locked():
        arguments = path, workspace.read(path), operations, overwrite, pictures
        data, said = apart(context.cancellation, "decks.making:edit", *arguments)
        return f"{stored(workspace, path, data, made_from=path)} It has {said}"


def read(context: ToolContext, path: str, page: int) -> str:
    return str(apart(context.cancellation, "decks.making:read", path, context.workspace.read(path), page))
