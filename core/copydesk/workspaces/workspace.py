"""One user's files, as tools, workflows and pages reach them."""

import contextlib
import functools
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from copydesk.errors import Conflict, CopydeskError, InvalidInput, NotFound
from copydesk.wording import suggestion
from copydesk.workspaces.disk import Disk, WorkspaceFile
from copydesk.workspaces.history import FileVersion, History
from copydesk.workspaces.paths import plain_path, require_portable

if TYPE_CHECKING:
    from filelock import BaseFileLock

    from copydesk.belongings.holder import Holder

MAX_FILE_BYTES = 50_000_000
MAX_FILES = 10_000
MAX_BYTES = 2_000_000_000
"""Of the files and their versions together."""
LOCK_SECONDS = 100


class Workspace:
    """A user's own files. No path leaves it, and each change is written at once, as a version.

    In a run, what it writes comes back to the user as attachments, and a file that came from
    somewhere else counts as text from `Outside` once it is read or listed.
    """

    def __init__(self, folder: Path, holder: "Holder", as_text: Callable[[str, bytes], str]) -> None:
        self._folder = folder
        self._holder = holder
        self._as_text = as_text
        self._disk = Disk(folder)
        self._history = History(folder / "versions.git", holder.actor.user.username)

    def files(self, folder: str = "") -> list[WorkspaceFile]:
        """All in a folder and below it, ordered by path."""
        with _explaining(folder):
            found = sorted(self._disk.walk(plain_path(folder)), key=lambda file: file.path)
            if not all(map(self._disk.is_own, found)):
                self._holder.has_read_a_file()
        return found

    def find(self, path: str) -> WorkspaceFile | None:
        with _explaining(path):
            return self._disk.find(plain_path(path))

    def read(self, path: str, version: str | None = None) -> bytes:
        """Its bytes, now or in a version. Raises `NotFound`."""
        path = plain_path(path)
        with _explaining(path):
            if version:
                self._holder.has_read_a_file()
                return self._in_version(path, version)
            file = self._existing(path)
            data = self._current(file)
            if not self._disk.is_own(file) or self._disk.find(path) != file:
                self._holder.has_read_a_file()
            return data

    def text(self, path: str, version: str | None = None) -> str:
        """A text file as it is, however it was saved, and a document as Markdown."""
        return self._as_text(plain_path(path), self.read(path, version))

    def write(self, path: str, data: bytes, note: str = "") -> WorkspaceFile:
        """Create or replace a file, and the folders that it is in. The note describes the version."""
        if path.rstrip().endswith(("/", "\\")):
            raise InvalidInput("A path that ends in a slash is a folder. Name a file in it.")
        path = plain_path(path)
        with self.locked(), _explaining(path):
            written = self._put(path, data, note or f"Wrote {path}", is_own=self._holder.is_trusted())
        self._holder.has_written(path)
        return written

    def move(self, path: str, to: str) -> WorkspaceFile:
        """One file. It replaces no other."""
        path, to = plain_path(path), plain_path(to)
        with self.locked(), _explaining(path):
            file = self._existing(path)
            if self._disk.find(to):
                raise Conflict(f"There is a file {to} already. Delete it first, or choose another name.")
            require_portable(to)
            self._disk.require_place(to)
            data = self._saved(file)
            self._commit({path: None, to: data}, f"Moved {path} to {to}")
            moved = self._disk.write(to, data, is_own=self._disk.is_own(file) and self._holder.is_trusted())
            self._disk.remove(path)
        self._holder.has_written(to)
        return moved

    def delete(self, path: str) -> None:
        """One file. Its versions stay."""
        path = plain_path(path)
        with self.locked(), _explaining(path):
            file = self._existing(path)
            if file.size <= MAX_FILE_BYTES:
                self._saved(file)
                self._commit({path: None}, f"Deleted {path}")
            else:
                raise InvalidInput(f"{path} is too large to have a version, so it is not deleted here.")
            self._disk.remove(path)

    def versions(self, path: str = "", skip: int = 0, take: int = 100) -> list[FileVersion]:
        """Those that changed a file, or anything in a folder, newest first."""
        if min(skip, take) < 0:
            raise InvalidInput("skip and take cannot be negative.")
        with _explaining(path):
            found = list(itertools.islice(self._history.versions(plain_path(path)), skip, skip + take))
        if found:
            self._holder.has_read_a_file()  # Names and notes may have come from anyone.
        return found

    def restore(self, path: str, version: str) -> WorkspaceFile:
        """Make a file what it was in a version. That is a new version, so it can be undone too."""
        path = plain_path(path)
        with self.locked(), _explaining(path):
            data = self._in_version(path, version)
            restored = self._put(path, data, f"Restored {path} as it was in {version}", is_own=False)
        self._holder.has_written(path)
        return restored

    def forget_versions(self) -> None:
        """Free the room that they take. The files stay as they are."""
        with self.locked(), _explaining(""):
            self._history.forget()

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Other writers wait meanwhile. Read, change and write a file within it, and no edit is lost."""
        from filelock import Timeout

        self._holder.require_writing()
        with _explaining(""):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
        try:
            held = self._lock.acquire(LOCK_SECONDS)
        except Timeout as error:
            raise Conflict("Something else is still writing to the workspace. Try again.") from error
        with held:
            yield

    @functools.cached_property
    def _lock(self) -> "BaseFileLock":
        from filelock import FileLock

        return FileLock(self._folder / "lock")

    def _put(self, path: str, data: bytes, note: str, *, is_own: bool) -> WorkspaceFile:
        if len(data) > MAX_FILE_BYTES:
            raise InvalidInput(f"A file may have {MAX_FILE_BYTES // 10**6} MB. Shrink or split it.")
        self._disk.require_place(path)
        if (old := self._disk.find(path)) is None:
            require_portable(path)
        self._require_room(len(data), is_new=old is None)
        if old is None or self._saved(old) != data:
            self._commit({path: data}, note)
        return self._disk.write(path, data, is_own=is_own)

    def _commit(self, changes: dict[str, bytes | None], note: str) -> None:
        self._holder.begin_effect()  # Or a retry would append the same rows again.
        self._history.commit(changes, note)

    def _saved(self, file: WorkspaceFile) -> bytes:
        """Its bytes, which are made a version first if a person has put them in the folder."""
        data = self._current(file)
        if not self._history.is_latest(file.path, data):
            self._history.commit({file.path: data}, f"Found {file.path} in the folder")
        return data

    def _current(self, file: WorkspaceFile) -> bytes:
        if file.size > MAX_FILE_BYTES:
            raise InvalidInput(
                f"{file.path} is larger than {MAX_FILE_BYTES // 10**6} MB. Shrink or split it."
            )
        return self._disk.read(file.path)

    def _in_version(self, path: str, version: str) -> bytes:
        data = self._history.read(path, version)
        if data is None:
            raise NotFound(
                f"The version {version} has no file {path}. Choose one from before it was removed."
            )
        return data

    def _existing(self, path: str) -> WorkspaceFile:
        if file := self._disk.find(path):
            return file
        if not path or next(self._disk.walk(path), None):
            raise InvalidInput(f"{path or 'The workspace'} is a folder. Name a file in it.")
        own = [each.path for each in self._disk.walk(path.rpartition("/")[0]) if self._disk.is_own(each)]
        raise NotFound(
            f"There is no file {path} in the workspace. {suggestion(path, own) if own else ''}".strip()
        )

    def _require_room(self, size: int, *, is_new: bool) -> None:
        sizes = [file.size for file in self._disk.walk("")]
        if is_new and len(sizes) >= MAX_FILES:
            raise InvalidInput(f"A workspace holds {MAX_FILES:,} files. Delete some.")
        if sum(sizes) + self._history.size + 2 * size > MAX_BYTES:
            raise InvalidInput(
                f"A workspace holds {MAX_BYTES // 10**9} GB with its versions."
                " Delete files, then forget old versions on the Files page."
            )


@contextlib.contextmanager
def _explaining(path: str) -> Iterator[None]:
    """The system's own message would show where the workspace is."""
    try:
        yield
    except OSError as error:
        raise CopydeskError(f"{path or 'The workspace'} cannot be used: {error.strerror}.") from error
