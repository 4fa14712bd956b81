"""A workspace's versions, as a bare git repository beside its files, where no path of theirs reaches."""

import json
import re
import shutil
import stat
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from copydesk.errors import NotFound

if TYPE_CHECKING:
    from dulwich.repo import Repo

_BRANCH: Any = b"refs/heads/main"
_ID_LENGTH = 10
_PATHS = "\n\nPaths: "


@dataclass(frozen=True, kw_only=True)
class FileVersion:
    """The workspace after one change."""

    id: str
    at: datetime
    note: str
    paths: list[str]
    """Those that it wrote or removed. For a move, the old one and then the new."""


class History:
    """Whoever changes it holds the workspace's lock."""

    def __init__(self, folder: Path, author: str) -> None:
        self._folder = folder
        self._author = f"{re.sub(r'[<>]', '', author)} <>".encode()
        self._tally = folder / "size"

    @property
    def size(self) -> int:
        """The bytes of all its files' versions, before they were packed."""
        counted = self._tally.read_text() if self._tally.exists() else ""
        return int(counted or 0)

    def versions(self, path: str) -> Iterator[FileVersion]:
        """Newest first, of a file or of all in a folder."""
        for commit in self._commits():
            note, _, listed = commit.message.decode().rpartition(_PATHS)
            paths = json.loads(listed) if note else []
            if not path or any(each == path or each.startswith(f"{path}/") for each in paths):
                at = datetime.fromtimestamp(commit.commit_time, UTC)
                yield FileVersion(id=commit.id.decode()[:_ID_LENGTH], at=at, note=note or listed, paths=paths)

    def read(self, path: str, version: str) -> bytes | None:
        """None if it had no such file."""
        wanted = version.strip().lower().encode()
        commit = next(
            (each for each in self._commits() if len(wanted) >= 6 and each.id.startswith(wanted)), None
        )
        if commit is None:
            raise NotFound(f"There is no version {version[:40]!r}. List the versions to see their ids.")
        with self._open() as repository:
            blob = _blob_id(repository, commit.tree, path)
            return repository[blob].as_raw_string() if blob else None

    def is_latest(self, path: str, data: bytes) -> bool:
        from dulwich.objects import Blob

        head = next(self._commits(), None)
        if head is None:
            return False
        with self._open() as repository:
            return bool(_blob_id(repository, head.tree, path) == Blob.from_string(data).id)

    def commit(self, files: Mapping[str, bytes | None], note: str) -> None:
        """None removes a file."""
        from dulwich.file import FileLocked

        try:
            self._commit(files, note)
        except FileLocked:  # By a process that died: the living hold the workspace's lock.
            for stale in list(self._folder.rglob("*.lock")):
                stale.unlink()
            self._commit(files, note)

    def _commit(self, files: Mapping[str, bytes | None], note: str) -> None:
        from dulwich.objects import Blob, Commit

        head, added = next(self._commits(), None), 0
        with self._open() as repository:
            tree = head.tree if head else None
            for path, data in files.items():
                blob = None if data is None else Blob.from_string(data)
                if blob and blob.id not in repository.object_store:
                    repository.object_store.add_object(blob)
                    added += len(blob.data)
                tree = _with(repository, tree, path.encode().split(b"/"), blob.id if blob else None)
            commit: Any = Commit()
            commit.tree, commit.parents = tree, [head.id] if head else []
            commit.author = commit.committer = self._author
            commit.author_time = commit.commit_time = int(time.time())
            commit.author_timezone = commit.commit_timezone = 0
            summary = " ".join(note.split())[:200].encode(errors="replace").decode().replace("\0", "")
            commit.message = f"{summary}{_PATHS}{json.dumps(list(files), ensure_ascii=False)}\n".encode()
            repository.object_store.add_object(commit)
            repository.refs[_BRANCH] = commit.id
        self._tally.write_text(str(self.size + added))

    def forget(self) -> None:
        if self._folder.exists():
            shutil.rmtree(self._folder.rename(self._aside()))

    def _commits(self) -> Iterator[Any]:
        if self._folder.exists():
            with self._open() as repository:
                following = [repository.refs[_BRANCH]] if _BRANCH in repository.refs else []
                while following:
                    commit: Any = repository[following[0]]
                    yield commit
                    following = commit.parents

    def _open(self) -> "Repo":
        from dulwich.repo import Repo

        if not self._folder.exists():
            Repo.init_bare(self._aside(), mkdir=True, default_branch=b"main").close()
            self._folder.with_suffix(".unfinished").rename(self._folder)
        return Repo(self._folder, bare=True)

    def _aside(self) -> Path:
        """So that a crash leaves a whole repository or none."""
        aside = self._folder.with_suffix(".unfinished")
        shutil.rmtree(aside, ignore_errors=True)
        return aside


def _blob_id(repository: Any, tree_id: bytes, path: str) -> Any:
    mode, found = stat.S_IFDIR, tree_id
    for name in path.encode().split(b"/"):
        if not stat.S_ISDIR(mode) or name not in (tree := repository[found]):
            return None
        mode, found = tree[name]
    return found if stat.S_ISREG(mode) else None


def _with(repository: Any, tree_id: bytes | None, names: list[bytes], blob_id: bytes | None) -> Any:
    """Dulwich's own `commit_tree_changes` fails where a file has become a folder."""
    from dulwich.objects import Tree

    tree: Any = repository[tree_id] if tree_id else Tree()
    name, below = names[0], names[1:]
    mode, entry = stat.S_IFREG | 0o644, blob_id
    if below:
        known = tree[name][1] if name in tree and stat.S_ISDIR(tree[name][0]) else None
        mode, entry = stat.S_IFDIR, _with(repository, known, below, blob_id)
        entry = entry if len(repository[entry]) else None
    if entry:
        tree[name] = mode, entry
    elif name in tree:
        del tree[name]
    repository.object_store.add_object(tree)
    return tree.id
