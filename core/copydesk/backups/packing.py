"""Putting the files of a home into a backup, while others go on changing them."""

import contextlib
import os
import stat
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from copydesk.backups.archive import Entry, Writer, blocks_of, is_plain
from copydesk.workspaces.workspace import LOCK_SECONDS

HOME = "home/"
SETTINGS = "copydesk.toml"
FILES = ("secret.key", "secrets.toml", "environments.toml", "mcp.toml", SETTINGS)
FOLDERS = ("files", "folders", "plugins", "workspaces")

_OF_A_WORKSPACE = ("files", "own", "versions.git")


class Packer:
    def __init__(self, home: Path, writer: Writer, warn: Callable[[str], None]) -> None:
        self._home = home
        self._writer = writer
        self._warn = warn
        self._blobs: set[str] = set()

    def add_blobs(self, digests: Collection[str] | None = None) -> set[str]:
        """These or all, unless it has them already. Returns those that are not there."""
        folder = self._home / "files"
        if digests is None:
            digests = [name for name in _names(folder) if not name.startswith(".")]
        wanted = sorted(set(digests) - self._blobs)
        # Most are pictures and documents, which are packed already.
        self._blobs.update(name for name in wanted if self._add_file(folder / name, is_packed=False))
        return set(wanted) - self._blobs

    def add_the_rest(self) -> None:
        if not (self._home / "secret.key").exists():
            self._warn("The home has no secret.key, so a restored site cannot read its stored secrets.")
        for name in FILES:
            self._add_file(self._home / name)
        self._add_all_in(self._home / "folders")
        for name in _names(plugins := self._home / "plugins"):
            if (plugins / name).is_file():  # Perhaps a link, as the loader allows.
                self._add_file(plugins / name)
            elif name != "__pycache__":
                self._add(plugins / name)
        for name in _names(workspaces := self._home / "workspaces"):
            if (workspaces / name).is_dir():
                self._add_workspace(workspaces / name)

    def _add_workspace(self, folder: Path) -> None:
        with self._holding([folder / "lock"]):
            for name in _OF_A_WORKSPACE:
                self._add(folder / name)
        for name in _names(folder / "plugins"):
            locks = sorted((own := folder / "plugins" / name).glob("*.lock"))
            with self._holding(locks):
                self._add_all_in(own, but={lock.name for lock in locks})

    @contextlib.contextmanager
    def _holding(self, locks: list[Path]) -> Iterator[None]:
        from filelock import FileLock, Timeout

        with contextlib.ExitStack() as held:
            for lock in locks:
                try:
                    held.enter_context(FileLock(lock, LOCK_SECONDS))
                except Timeout:
                    self._warn(f"{lock.parent} stayed busy, and was copied while it may have been changing.")
            yield

    def _add_all_in(self, folder: Path, but: Collection[str] = ()) -> None:
        for name in _names(folder):
            if name not in but:
                self._add(folder / name)

    def _add(self, path: Path) -> None:
        """Not links, sockets or devices: Copydesk follows none of them here."""
        try:
            mode = path.lstat().st_mode
        except FileNotFoundError:
            return
        if not is_plain(name := self._name(path)):
            self._warn(f"{str(path)!r} was left out, since its name is not portable. Rename it.")
        elif stat.S_ISDIR(mode):
            self._writer.add(Entry(f"{name}/"), (), is_packed=False)  # Git needs its empty ones.
            self._add_all_in(path)
        elif stat.S_ISREG(mode):
            self._add_file(path)

    def _add_file(self, path: Path, *, is_packed: bool = True) -> bool:
        try:
            stream = path.open("rb")
        except (FileNotFoundError, IsADirectoryError):
            return False
        with stream:
            status = os.fstat(stream.fileno())
            entry = Entry(self._name(path), status.st_mtime_ns, bool(status.st_mode & stat.S_IXUSR))
            self._writer.add(entry, blocks_of(stream), is_packed=is_packed)
        return True

    def _name(self, path: Path) -> str:
        return HOME + path.relative_to(self._home).as_posix()


def _names(folder: Path) -> list[str]:
    try:
        return sorted(each.name for each in folder.iterdir())
    except (FileNotFoundError, NotADirectoryError):
        return []
