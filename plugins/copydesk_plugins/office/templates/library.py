"""The templates that a user has: the built-in ones, and their own, which win."""

import posixpath
from importlib import resources
from typing import NamedTuple

from copydesk import InvalidInput, NotFound, Workspace

from .fields import folded

FOLDER = "templates"
MAX_LISTED = 200

_EXTENSIONS = (".md", ".dotx", ".docx")
"""Where one name has several, the last wins."""


class Template(NamedTuple):
    path: str
    content: bytes | str
    """A Word file, or Markdown."""


def built_in() -> dict[str, str]:
    files = sorted((resources.files(__package__) / "builtin").iterdir(), key=lambda file: file.name)
    return {
        file.name.removesuffix(".md"): file.read_text("utf-8") for file in files if file.name.endswith(".md")
    }


def own(workspace: Workspace) -> dict[str, str]:
    """Their paths by type. Word keeps a lock file, `~$name`, beside one that is open."""
    paths = [file.path for file in workspace.files(FOLDER) if "/~$" not in file.path]
    return {type_of(path): path for ending in _EXTENSIONS for path in paths if path.lower().endswith(ending)}


def type_of(name: str) -> str:
    stem, extension = posixpath.splitext(name := name.strip().removeprefix(f"{FOLDER}/"))
    return folded(stem if extension.lower() in _EXTENSIONS else name)


def find(workspace: Workspace, type_: str) -> Template:
    paths, ours, type_ = own(workspace), built_in(), type_of(type_)
    if path := paths.get(type_):
        return Template(path, workspace.text(path) if path.lower().endswith(".md") else workspace.read(path))
    if type_ in ours:
        return Template(type_, ours[type_])
    raise NotFound(
        f"There is no template {type_[:80]!r}. Use one of: {', '.join(list(ours | paths)[:MAX_LISTED])}."
    )


def place_for(workspace: Workspace, type_: str) -> str:
    if not (type_ := type_of(type_)):
        raise InvalidInput("Give the template a type, such as purchase_order.")
    path = own(workspace).get(type_, "")
    return path if path.lower().endswith(".docx") else f"{FOLDER}/{type_}.docx"
