"""The files of one workspace as they lie on the disk, and which of them came from nobody outside."""

import contextlib
import hashlib
import os
import stat
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from copydesk.errors import InvalidInput
from copydesk.workspaces.paths import locate, plain_path


@dataclass(frozen=True, kw_only=True)
class WorkspaceFile:
    path: str
    size: int
    modified: datetime


class Disk:
    """It takes plain paths."""

    def __init__(self, folder: Path) -> None:
        self._root = folder / "files"
        self._marks = folder / "own"
        self._unfinished = folder / "unfinished"

    def find(self, path: str) -> WorkspaceFile | None:
        try:
            status = locate(self._root, path).lstat()
        except (FileNotFoundError, NotADirectoryError):
            return None
        return _described(path, status) if stat.S_ISREG(status.st_mode) else None

    def walk(self, folder: str) -> Iterator[WorkspaceFile]:
        """Without links, devices, or files that no path could name."""
        entries: list[os.DirEntry[str]] = []
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            entries = list(os.scandir(locate(self._root, folder)))
        for entry in entries:
            path = unicodedata.normalize("NFC", f"{folder}/{entry.name}".removeprefix("/"))
            with contextlib.suppress(InvalidInput, FileNotFoundError, PermissionError):
                if plain_path(path) != path:
                    continue
                if entry.is_dir(follow_symlinks=False):
                    yield from self.walk(path)
                elif entry.is_file(follow_symlinks=False):
                    yield _described(path, entry.stat(follow_symlinks=False))

    def read(self, path: str) -> bytes:
        return locate(self._root, path).read_bytes()

    def require_place(self, path: str) -> None:
        place = locate(self._root, path)
        if place.is_dir() or not path:
            raise InvalidInput(f"{path or 'The workspace'} is a folder. Name a file in it.")
        if place.exists() and not place.is_file():
            raise InvalidInput(f"{path} is no ordinary file. Choose another name.")
        for parent in place.relative_to(self._root).parents[:-1]:
            if (self._root / parent).exists() and not (self._root / parent).is_dir():
                raise InvalidInput(f"{parent.as_posix()} is a file, so nothing can be put in it.")

    def write(self, path: str, data: bytes, *, is_own: bool) -> WorkspaceFile:
        place = locate(self._root, path)
        place.parent.mkdir(parents=True, exist_ok=True)
        self._mark(path).unlink(missing_ok=True)
        with self._unfinished.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        written = _described(path, self._unfinished.replace(place).stat())
        if is_own:
            self._marks.mkdir(exist_ok=True)
            self._mark(path).write_text(_stamp(written))
        return written

    def remove(self, path: str) -> None:
        place = locate(self._root, path)
        place.unlink()
        self._mark(path).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # At the first that is not empty.
            for parent in place.relative_to(self._root).parents[:-1]:
                (self._root / parent).rmdir()

    def is_own(self, file: WorkspaceFile) -> bool:
        """Whether it is still as a run wrote it that had read nothing from outside."""
        try:
            return self._mark(file.path).read_text() == _stamp(file)
        except FileNotFoundError:
            return False

    def _mark(self, path: str) -> Path:
        return self._marks / hashlib.sha256(path.encode()).hexdigest()


def _described(path: str, status: os.stat_result) -> WorkspaceFile:
    return WorkspaceFile(
        path=path, size=status.st_size, modified=datetime.fromtimestamp(status.st_mtime, UTC)
    )


def _stamp(file: WorkspaceFile) -> str:
    return f"{file.size} {file.modified.isoformat()}"
