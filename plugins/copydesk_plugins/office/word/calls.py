"""The tools' part in the server: between the workspace and the child process."""

import posixpath
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from copydesk import CopydeskError, InvalidInput, ToolContext, Workspace

from ..apart import apart
from ..operations import xml_text

MAX_PICTURES = 100
MAX_PICTURE_BYTES = 200_000_000
MAX_REMARKS = 20


def create(context: ToolContext, path: str, markdown: str, title: str, source: str) -> str:
    path = docx_path(path)
    if source and markdown:
        raise InvalidInput("Give markdown or source, not both.")
    markdown = context.workspace.text(source) if source else markdown
    pictures = pictures_for(context.workspace, source or path, [{"markdown": markdown}])
    data, blocks, warnings = apart(context.cancellation, "word.jobs:create", markdown, title, pictures)
    return report([written(context.workspace, path, data), f"It has {blocks} blocks."], warnings)


def read(context: ToolContext, path: str, page: int, outline: bool, block: int) -> str:
    data = context.workspace.read(path)
    return str(apart(context.cancellation, "word.jobs:read", path, data, page, outline, block or 1))


def edit(context: ToolContext, path: str, operations: list[dict[str, Any]], save_as: str) -> str:
    if not operations or [each.get("op") for each in operations] == ["help"]:
        return str(apart(context.cancellation, "word.jobs:help_"))
    workspace, extension = context.workspace, posixpath.splitext(path)[1].lower()
    if save_as and not save_as.lower().endswith(extension):
        raise InvalidInput(f"save_as must end in {extension}, as the file does.")
    with workspace.locked():
        arguments = path, workspace.read(path), operations, pictures_for(workspace, path, operations)
        data, results, warnings = apart(context.cancellation, "word.jobs:edit", *arguments)
        if save_as:
            return report([written(workspace, save_as, data), *results], warnings)
        return report([f"Edited {workspace.write(path, data, f'Edited {path}').path}.", *results], warnings)


def docx_path(path: str) -> str:
    """A name without an extension gets one."""
    name = posixpath.basename(path.strip())
    extension = posixpath.splitext(name)[1].lower()
    if extension == ".docx":
        return path
    if not name or (extension[1:].isalpha() and len(extension) <= len(".docx")):
        raise InvalidInput("path must be a file's name that ends in .docx, such as reports/march.docx.")
    return f"{path.strip()}.docx"


def written(workspace: Workspace, path: str, data: bytes) -> str:
    with workspace.locked():
        existed = workspace.find(path) is not None
        path = workspace.write(path, data).path
    return f"Replaced {path}. The old file is kept as a version." if existed else f"Created {path}."


def report(results: Sequence[str], warnings: Sequence[str]) -> str:
    lines = [" ".join(results), *(f"Warning: {each[:300]}" for each in warnings[:MAX_REMARKS])]
    if len(warnings) > MAX_REMARKS:
        lines.append(f"There are {len(warnings) - MAX_REMARKS} more warnings.")
    return "\n".join(lines)


def pictures_for(
    workspace: Workspace, near: str, operations: Iterable[Mapping[str, Any]]
) -> dict[str, bytes | str]:
    """Those that the operations name. One that cannot be read is the reason why, and fails its operation."""
    paths: list[str] = []
    for key, text in (item for operation in operations for item in operation.items()):
        if key.lower() == "path":
            paths.append(xml_text(str(text)))
        elif key.lower() == "markdown" and "![" in str(text):
            from .syntax import picture_paths

            paths += picture_paths(xml_text(str(text)))
    pictures: dict[str, bytes | str] = {}
    for path in dict.fromkeys(paths):
        pictures[path] = _picture(workspace, posixpath.dirname(near), path)
        if len(pictures) > MAX_PICTURES or sum(map(len, pictures.values())) > MAX_PICTURE_BYTES:
            raise InvalidInput(
                f"One call may add {MAX_PICTURES} pictures, of {MAX_PICTURE_BYTES // 10**6} MB in all."
            )
    return pictures


def _picture(workspace: Workspace, folder: str, path: str) -> bytes | str:
    if path.lower().startswith(("http:", "https:", "data:", "file:")):
        return f"The picture {path[:80]} is not in the workspace. Save it there, and give its path."
    try:
        beside = posixpath.normpath(posixpath.join(folder, path))
        return workspace.read(beside if workspace.find(beside) else path)
    except CopydeskError as error:
        return error.message
