"""The folder's files. Each is reached a step at a time from the folder's own handle, and never by a link."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from uuid import uuid4

from copydesk import Conflict, CopydeskError, InvalidInput

from .names import folders_above, key_of

MAX_FILE_BYTES = 5_000_000
LINK = "It is a link, which could lead outside the folder. Put the real one here."

Kind = Literal["file", "folder", "link", "linked folder"]

_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
_WHOLE_DISK = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EIO)


@dataclass(frozen=True)
class File:
    name: str
    data: bytes
    mode: int | None = None
    """None for a new file, which gets the usual one."""


class Disk:
    """Raises `InvalidInput` or `Conflict` about one file."""

    def __init__(self, folder: Path) -> None:
        try:
            self._root = os.open(folder, _FOLDER)
        except (FileNotFoundError, NotADirectoryError) as error:
            raise CopydeskError(f"There is no folder {folder}. Check the source's settings.") from error

    def close(self) -> None:
        os.close(self._root)

    def listing(self, prefix: str) -> dict[str, Kind] | None:
        """None if there is no such folder."""
        with _explaining("read"), _if_there(), self._beside(prefix) as (folder, _):
            # A handle of its own, because a listing moves its position.
            own = os.open(".", _FOLDER, dir_fd=folder)
            try:
                with os.scandir(own) as entries:
                    return {entry.name: _kind(entry) for entry in entries}
            finally:
                os.close(own)
        return None

    def has(self, name: str) -> bool:
        with _explaining("read"), _if_there(), self._beside(name) as (folder, last):
            return _status(folder, last) is not None
        return False

    def read(self, name: str) -> File | None:
        with _explaining("read"), _if_there(), self._beside(name) as (folder, last):
            # Without O_NONBLOCK, opening a named pipe would wait for ever.
            handle = os.open(last, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
            try:
                status = os.fstat(handle)
                if not stat.S_ISREG(status.st_mode):
                    raise InvalidInput("It is not an ordinary file.")
                check_size(status.st_size)
                with os.fdopen(handle, "rb", buffering=0, closefd=False) as file:
                    return File(name, file.readall(), stat.S_IMODE(status.st_mode))
            finally:
                os.close(handle)
        return None

    def change(self, before: File | None, after: File | None) -> None:
        """Create, edit, move or remove a file, unless it is no longer as `before`."""
        with _explaining("written"):
            if before and after and before.name != after.name:
                self._move(before, after)
            elif after:
                self._put(before, after)
            elif before:
                with self._beside(before.name) as (folder, last):
                    self._require_unchanged(before)
                    os.unlink(last, dir_fd=folder)
                self._prune(before.name)

    def _move(self, before: File, after: File) -> None:
        """At no moment are there two files, or none."""
        with self._beside(before.name) as (origin, old), self._making_room(after.name) as (folder, new):
            _require_free(folder, new, after.name, unless=_status(origin, old))
            if before.data == after.data:
                self._require_unchanged(before)
            else:
                self._put(before, File(before.name, after.data, after.mode))
            os.rename(old, new, src_dir_fd=origin, dst_dir_fd=folder)
        self._prune(before.name)

    def _put(self, before: File | None, after: File) -> None:
        temporary = f".copydesk-{uuid4().hex}"
        with self._making_room(after.name) as (folder, last):
            flags, mode = os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666 if after.mode is None else 0o600
            handle = os.open(temporary, flags, mode, dir_fd=folder)
            try:
                _fill(handle, after, like=_status(folder, last))
                if before:
                    self._require_unchanged(before)
                else:
                    _require_free(folder, last, after.name)
                os.rename(temporary, last, src_dir_fd=folder, dst_dir_fd=folder)
            except BaseException:
                os.unlink(temporary, dir_fd=folder)
                raise

    def _require_unchanged(self, before: File) -> None:
        found = self.read(before.name)
        if found is None or found.data != before.data:
            raise changed_meanwhile(before.name)

    def _prune(self, name: str) -> None:
        with contextlib.suppress(OSError):  # Stops at the first folder that is not empty.
            for prefix in reversed(folders_above(name)):
                with self._beside(prefix.removesuffix("/")) as (folder, last):
                    os.rmdir(last, dir_fd=folder)

    @contextlib.contextmanager
    def _making_room(self, name: str) -> Iterator[tuple[int, str]]:
        try:
            with self._beside(name, create=True) as place:
                yield place
        except NotADirectoryError as error:
            raise Conflict(f"a file is in the way of a folder for {key_of(name)}") from error
        except BaseException:
            self._prune(name)
            raise

    @contextlib.contextmanager
    def _beside(self, name: str, *, create: bool = False) -> Iterator[tuple[int, str]]:
        """A handle of the folder that holds `name`, and the name within it."""
        *parts, last = name.split("/")
        if ".." in (*parts, last):
            raise InvalidInput("It is outside the folder.")
        folder = os.dup(self._root)
        try:
            for part in parts:
                if create:
                    with contextlib.suppress(FileExistsError):
                        os.mkdir(part, dir_fd=folder)
                outer, folder = folder, _open_folder(folder, part)
                os.close(outer)
            yield folder, last
        finally:
            os.close(folder)


def check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InvalidInput(f"It is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")


def changed_meanwhile(name: str) -> Conflict:
    return Conflict(f"someone saved {key_of(name)} during the push, so push again")


def in_the_way(name: str) -> Conflict:
    return Conflict(f"{key_of(name)} is in the way, so move or remove it")


def _open_folder(outer: int, name: str) -> int:
    try:
        return os.open(name, _FOLDER, dir_fd=outer)
    except NotADirectoryError as error:
        status = _status(outer, name)
        if status and stat.S_ISLNK(status.st_mode):
            raise OSError(errno.ELOOP, name) from error
        raise


def _fill(handle: int, file: File, like: os.stat_result | None) -> None:
    with os.fdopen(handle, "wb") as opened:
        opened.write(file.data)
        opened.flush()
        # Only root may give a file away, but any member may keep its group. Some disks keep no modes.
        for owner in [(-1, like.st_gid), (like.st_uid, -1)] if like else []:
            with contextlib.suppress(OSError):
                os.fchown(handle, *owner)
        if file.mode is not None:
            with contextlib.suppress(OSError):
                os.fchmod(handle, file.mode)
        os.fsync(handle)


def _require_free(folder: int, last: str, name: str, unless: os.stat_result | None = None) -> None:
    """On a disk that ignores case, a file that only changes its capitals finds itself there."""
    found = _status(folder, last)
    if found and not (unless and found.st_nlink == 1 and os.path.samestat(found, unless)):
        raise in_the_way(name)


def _status(folder: int, name: str) -> os.stat_result | None:
    try:
        return os.lstat(name, dir_fd=folder)
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENAMETOOLONG):
            return None
        raise


def _kind(entry: os.DirEntry[str]) -> Kind:
    if not entry.is_symlink():
        return "folder" if entry.is_dir() else "file"
    with contextlib.suppress(OSError):
        if entry.is_file():
            return "link"
    return "linked folder"  # Or a broken link, which may have led to one.


def _if_there() -> contextlib.suppress:
    return contextlib.suppress(FileNotFoundError, NotADirectoryError)


@contextlib.contextmanager
def _explaining(deed: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.ELOOP:
            raise InvalidInput(LINK) from error
        if deed == "written" and error.errno in _WHOLE_DISK:
            raise CopydeskError(f"The folder cannot be written: {error.strerror}. Check its disk.") from error
        cure = "Shorten its name" if error.errno == errno.ENAMETOOLONG else "Check its permissions"
        raise InvalidInput(f"It cannot be {deed}: {error.strerror}. {cure}.") from error
