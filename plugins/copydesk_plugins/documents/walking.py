"""Listing a folder's documents. Everything is opened from its parent, so no link can lead outside."""

import contextlib
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from copydesk import InvalidInput

from .limits import MAX_FILE_BYTES, check_size

MAX_DEPTH = 50
_HIDDEN = (".", "~$")  # Office keeps a file whose name starts so beside each that is open.
_NEVER_DOCUMENTS = {"node_modules", "__MACOSX", "$RECYCLE.BIN", "@eaDir", "Thumbs.db", "desktop.ini"}
_A_LINK = "It is a link, which could lead outside the folder. Put the real one here."


@dataclass(frozen=True)
class File:
    """It can be read until the walk leaves its folder."""

    name: str
    """Relative to the folder, with forward slashes."""
    entry: os.DirEntry[str]
    parent: int

    def status(self) -> os.stat_result:
        if self.entry.is_symlink():
            raise InvalidInput(_A_LINK)
        if not self.entry.is_file():
            raise InvalidInput("It is not an ordinary file.")
        status = self.entry.stat(follow_symlinks=False)
        check_size(status.st_size)
        return status

    def read(self) -> bytes:
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with os.fdopen(os.open(self.entry.name, flags, dir_fd=self.parent), "rb") as file:
            data = file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES) + 1)
        check_size(len(data))
        return data


@dataclass(frozen=True)
class Closed:
    """A folder that cannot be listed."""

    name: str
    """It ends in a slash."""
    reason: str


def walk(folder: Path, leaving_out: Path) -> Iterator[File | Closed]:
    if sys.platform == "win32":
        raise InvalidInput("Folders of documents need Linux or macOS. Import their text as Markdown.")
    with _opened(str(folder), None) as root:
        yield from _walk(root, "", leaving_out.stat())


def cannot_be_read(error: OSError) -> str:
    return f"It cannot be read: {error.strerror}. Check its permissions."


def _walk(parent: int, prefix: str, left_out: os.stat_result) -> Iterator[File | Closed]:
    with os.scandir(parent) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        name = prefix + entry.name
        if entry.name.startswith(_HIDDEN) or entry.name in _NEVER_DOCUMENTS:
            continue
        if not _is_folder(entry):
            yield File(name, entry, parent)
        elif entry.is_symlink():
            yield Closed(f"{name}/", _A_LINK)
        elif name.count("/") >= MAX_DEPTH:
            yield Closed(f"{name}/", f"It is more than {MAX_DEPTH} folders deep. Move it up.")
        else:
            try:
                with _opened(entry.name, parent) as folder:
                    if not os.path.samestat(os.fstat(folder), left_out):
                        yield from _walk(folder, f"{name}/", left_out)
            except OSError as error:
                yield Closed(f"{name}/", cannot_be_read(error))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # Such as a link to itself. Only what is not a link can hide documents.
        return not entry.is_symlink()


@contextlib.contextmanager
def _opened(name: str, parent: int | None) -> Iterator[int]:
    folder = os.open(name, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
    try:
        yield folder
    finally:
        os.close(folder)
