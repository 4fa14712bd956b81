"""The server's side of every tool: what it takes from the workspace, and how it stores a file there."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from copydesk import CopydeskError, InvalidInput

from .apart import apart
from .operations import folded, xml_text

if TYPE_CHECKING:
    from copydesk import ToolContext, Workspace

MAX_PICTURES = 200
MAX_PICTURE_BYTES = 100_000_000

Pictures = Mapping[str, bytes | str]
"""By the path that names it: a picture's bytes, or why there are none."""


def path_ending_in(ending: str, path: str, argument: str = "path") -> str:
    """A name without an ending gets one."""
    path = path.strip()
    if path.lower().endswith(ending):
        return path
    if not posixpath.basename(path) or re.search(r"\.[a-zA-Z]{1,4}$", path):
        raise InvalidInput(
            f"{argument} must be a file's name that ends in {ending}, such as reports/march{ending}."
        )
    return path + ending


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def markdown_from(workspace: "Workspace", markdown: str, source: str) -> str:
    if bool(markdown.strip()) == bool(source):
        raise InvalidInput("Give either markdown, or source as the path of a file in the workspace.")
    return workspace.text(source) if source else markdown


def stored(workspace: "Workspace", path: str, data: bytes, *, made_from: str = "") -> str:
    """Write it, and say what happened. A file that is there is replaced, and stays among the versions."""
    with workspace.locked():
        old = workspace.find(path)
        if old and made_from and old == workspace.find(made_from):
            return f"Edited {workspace.write(path, data, f'Edited {old.path}').path}."
        path = workspace.write(path, data).path
    return f"Replaced {path}. The old file is kept as a version." if old else f"Created {path}."


def texts_under(given: Any, *keys: str) -> Iterator[str]:
    """What operations give for these keys, however deep."""
    if isinstance(given, list):
        for each in given:
            yield from texts_under(each, *keys)
    elif isinstance(given, dict):
        for key, value in given.items():
            if isinstance(value, str) and folded(key) in keys:
                yield xml_text(value)
            else:
                yield from texts_under(value, *keys)


def pictures_for(
    context: "ToolContext", near: str, markdown: Iterable[str], paths: Iterable[str] = ()
) -> dict[str, bytes | str]:
    """Those that the Markdown shows, and those at the paths. Each is looked for beside `near` first."""
    texts = [text for text in markdown if "![" in text]
    shown: Sequence[str] = apart(context.cancellation, "dialect:pictures_in", *texts) if texts else ()
    pictures: dict[str, bytes | str] = {}
    for path in dict.fromkeys([*shown, *paths]):
        pictures[path] = _picture(context.workspace, posixpath.dirname(near), path)
        if len(pictures) > MAX_PICTURES or sum(map(len, pictures.values())) > MAX_PICTURE_BYTES:
            raise InvalidInput(
                f"One call may bring {MAX_PICTURES} pictures, of {MAX_PICTURE_BYTES // 10**6} MB in all."
            )
    return pictures


def _picture(workspace: "Workspace", folder: str, path: str) -> bytes | str:
    if re.match(r"[a-zA-Z][\w+.-]*:|//", path):
        return f"{path[:100]} is not fetched. Save it in the workspace, and give its path."
    try:
        beside = posixpath.normpath(posixpath.join(folder, path))
        return workspace.read(beside if workspace.find(beside) else path)
    except CopydeskError as error:
        return error.message
