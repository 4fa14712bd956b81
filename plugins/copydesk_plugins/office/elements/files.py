"""Between the workspace and the child process."""

import json
from collections.abc import Iterator
from typing import Any

from copydesk import Conflict, InvalidInput, NotFound, ToolContext

from ..apart import apart
from .formats import format_of, require_convertible, require_readable

MAX_INPUT_CHARACTERS = 2_000_000
MAX_IMAGE_BYTES = 100_000_000
_IMAGE_KEYS = ("image", "src")


def read(context: ToolContext, file: str, action: str, path: str, query: dict[str, str], page: int) -> str:
    data = _document(context, file)
    return str(apart(context.cancellation, "elements.reading:read", file, data, action, path, query, page))


def edit(context: ToolContext, file: str, operations: list[Any], *, create: bool, save_as: str) -> str:
    require_convertible(file, target := save_as or file)
    _require_small(operations)
    with context.workspace.locked():
        if create and context.workspace.find(file):
            raise Conflict(
                f"There is a file {file} already. Leave out create to edit it, or use another name."
            )
        if create and not file.lower().endswith(format_of(file).suffix):
            raise InvalidInput(f"A new {format_of(file).noun} must end in {format_of(file).suffix}.")
        try:
            data = None if create else _document(context, file)
        except NotFound as error:
            raise NotFound(f"{error.message} To make it, set create to true.") from error
        images = _images(context, operations)
        edited = apart(context.cancellation, "elements.editing:edit", file, data, operations, images, target)
        return _saved(context, target, *edited, is_copy=target != file)


def merge(context: ToolContext, template: str, values: dict[str, Any], save_as: str) -> str:
    require_convertible(template, save_as)
    _require_small(values)
    with context.workspace.locked():
        data = _document(context, template)
        if context.workspace.find(save_as) == context.workspace.find(template):
            raise InvalidInput("That would overwrite the template. Give another name as save_as.")
        merged = apart(context.cancellation, "elements.merging:merge", template, data, values, save_as)
        return _saved(context, save_as, *merged, is_copy=True)


def _document(context: ToolContext, file: str) -> bytes:
    format_of(file)
    require_readable(file, data := context.workspace.read(file))
    return data


def _saved(context: ToolContext, file: str, data: bytes, report: list[str], *, is_copy: bool) -> str:
    replaces = is_copy and context.workspace.find(file)
    path = context.workspace.write(file, data).path
    return "\n".join([f"Saved {path}{', over a file that stays as a version' if replaces else ''}.", *report])


def _require_small(given: Any) -> None:
    if len(json.dumps(given, ensure_ascii=False)) > MAX_INPUT_CHARACTERS:
        raise InvalidInput(f"One call may bring {MAX_INPUT_CHARACTERS:,} characters. Split it.")


def _images(context: ToolContext, operations: list[Any]) -> dict[str, bytes]:
    images: dict[str, bytes] = {}
    for path in dict.fromkeys(_image_paths(operations)):
        images[path] = context.workspace.read(path)
        if sum(map(len, images.values())) > MAX_IMAGE_BYTES:
            raise InvalidInput(f"One call may bring {MAX_IMAGE_BYTES // 10**6} MB of pictures. Split it.")
    return images


def _image_paths(given: Any) -> Iterator[str]:
    if isinstance(given, list):
        for each in given:
            yield from _image_paths(each)
    elif isinstance(given, dict):
        for key, value in given.items():
            if key.lower() in _IMAGE_KEYS and isinstance(value, str):
                yield value
            elif key in ("props", "properties", "children"):
                yield from _image_paths(value)
