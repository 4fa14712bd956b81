"""The tools' part in the server: between the workspace and the child process."""

import json
from typing import Any

from copydesk import InvalidInput, NotFound, ToolContext

from ..apart import apart
from ..files import pictures_for, stored, texts_under
from .formats import format_of, require_convertible, require_readable

MAX_INPUT_CHARACTERS = 2_000_000


def read(context: ToolContext, file: str, action: str, path: str, query: dict[str, str], page: int) -> str:
    data = _document(context, file)
    return str(apart(context.cancellation, "elements.reading:read", file, data, action, path, query, page))


def edit(context: ToolContext, file: str, operations: list[Any], *, create: bool, save_as: str) -> str:
    require_convertible(file, target := save_as or file)
    _require_small(operations)
    if create and not file.strip().lower().endswith(format_of(file).suffix):
        raise InvalidInput(f"A new {format_of(file).noun} must end in {format_of(file).suffix}.")
    paths = texts_under(operations, "image", "src")
    pictures = pictures_for(context, file, texts_under(operations, "text"), paths)
    with context.workspace.locked():
        try:
            old = None if create else _document(context, file)
        except NotFound as error:
            raise NotFound(f"{error.message} To make it, set create to true.") from error
        data, report = apart(
            context.cancellation, "elements.editing:edit", file, old, operations, pictures, target
        )
        return "\n".join([stored(context.workspace, target, data, made_from="" if create else file), *report])


def merge(context: ToolContext, template: str, values: dict[str, Any], save_as: str) -> str:
    require_convertible(template, save_as)
    _require_small(values)
    with context.workspace.locked():
        data = _document(context, template)
        if context.workspace.find(save_as) == context.workspace.find(template):
            raise InvalidInput("That would overwrite the template. Give another name as save_as.")
        data, report = apart(context.cancellation, "elements.merging:merge", template, data, values, save_as)
        return "\n".join([stored(context.workspace, save_as, data), *report])


def _document(context: ToolContext, file: str) -> bytes:
    format_of(file)
    require_readable(file, data := context.workspace.read(file))
    return data


def _require_small(given: Any) -> None:
    if len(json.dumps(given, ensure_ascii=False)) > MAX_INPUT_CHARACTERS:
        raise InvalidInput(f"One call may bring {MAX_INPUT_CHARACTERS:,} characters. Split it.")
