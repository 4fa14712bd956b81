"""The server's side of the deck tools: it reads and writes the workspace."""

import posixpath
from collections.abc import Sequence
from typing import Any

from copydesk import InvalidInput, ToolContext

from ..apart import apart
from ..reports.gathering import pictures_for
from ..reports.naming import path_ending_in

MAX_CHARACTERS = 200_000


def write(context: ToolContext, path: str, markdown: str, style: Sequence[str], overwrite: bool) -> str:
    path = path_ending_in(".html", path)
    pictures = _pictures(context, path, [markdown])
    with context.workspace.locked():
        exists = context.workspace.find(path) is not None
        old = context.workspace.read(path) if exists and not overwrite else None
        data, said = apart(context.cancellation, "decks.making:write", path, old, markdown, style, pictures)
        return f"{'Replaced' if exists else 'Wrote'} {context.workspace.write(path, data).path}: {said}"


def edit(context: ToolContext, path: str, operations: list[dict[str, Any]], overwrite: bool) -> str:
    pictures = _pictures(context, path, [str(value) for each in operations for value in each.values()])
    with context.workspace.locked():
        old = context.workspace.read(path)
        data, said = apart(
            context.cancellation, "decks.making:edit", path, old, operations, overwrite, pictures
        )
        return f"Changed {context.workspace.write(path, data, f'Edited {path}').path}: {said}"


def read(context: ToolContext, path: str, page: int) -> str:
    text: str = apart(context.cancellation, "decks.making:read", path, context.workspace.read(path), page)
    return text


def _pictures(context: ToolContext, path: str, texts: Sequence[str]) -> dict[str, bytes | str]:
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise InvalidInput(f"A deck may have {MAX_CHARACTERS:,} characters. Shorten or split it.")
    return pictures_for(context, texts, posixpath.dirname(path))
