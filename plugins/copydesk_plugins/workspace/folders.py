"""Folders, which exist only as long as they hold a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from copydesk import NotFound, Workspace, WorkspaceFile

from .paths import folder_of, tidy
from .text.paging import PAGE_CHARACTERS
from .wording import count, described, size


@dataclass(frozen=True)
class Folder:
    path: str
    files: Sequence[WorkspaceFile]
    """Those in the folders below it too."""

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def modified(self) -> datetime:
        return max(file.modified for file in self.files)

    def children(self) -> "list[Folder | WorkspaceFile]":
        """Its own folders and then its own files, in the order of the alphabet."""
        below: dict[str, list[WorkspaceFile]] = {}
        own = []
        for file in sorted(self.files, key=lambda file: file.path.casefold()):
            if (end := file.path.find("/", len(self.path) + 1)) < 0:
                own.append(file)
            else:
                below.setdefault(file.path[:end], []).append(file)
        return [*(Folder(path, files) for path, files in below.items()), *own]


def files_in(workspace: Workspace, folder: str) -> list[WorkspaceFile]:
    """A file's path stands for that file alone. Raises `NotFound`, unless it is the workspace itself."""
    files = workspace.files(folder)
    if files or not (folder := tidy(folder)):
        return files
    if workspace.find(folder):
        return [file for file in workspace.files(folder_of(folder)) if file.path == folder]
    raise NotFound(f"There is no folder {folder}. Leave the folder out to look in the whole workspace.")


def tree(workspace: Workspace, folder: str) -> str:
    """All that is below a folder if that fits a page, and otherwise one level."""
    top = Folder(tidy(folder), files_in(workspace, folder))
    if not top.files:
        return "The workspace is empty."
    whole = "\n".join(map(described, top.files))
    if len(whole) < PAGE_CHARACTERS - 100:
        return f"{_totals(top)}:\n{whole}"
    lines = (
        f"{each.path}/ ({_totals(each)}; list this folder to see them)"
        if isinstance(each, Folder)
        else described(each)
        for each in top.children()
    )
    return "\n".join([f"{_totals(top)}:", *lines])


def _totals(folder: Folder) -> str:
    return f"{count(len(folder.files), 'file')}, {size(folder.size)}"
