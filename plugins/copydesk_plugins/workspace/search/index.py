"""The passages of a user's files in SQLite's FTS5. It is a cache: all of it can be made again."""

import contextlib
import re
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from copydesk import Conflict, WorkspaceFile

from .passages import Passage, Reading
from .words import words_in

_FORMAT = 1
_SCHEMA = f"""
    BEGIN;
    CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, fault TEXT);
    CREATE VIRTUAL TABLE passages USING fts5(
        title, words, text UNINDEXED, heading UNINDEXED, page UNINDEXED, tokenize='porter ascii'
    );
    PRAGMA user_version = {_FORMAT};
    COMMIT;
"""
_LOCK_SECONDS = 60
_PLACES = 1 << 20
"""A passage's rowid is its file's id times this, plus its place in the file."""
_FIRST_OF_A_FILE = 3
"""So many of a file's passages come before the other files', and the rest after them."""
_MARKED = re.compile(r"\[(.*?)\]")


@dataclass(frozen=True)
class Hit:
    file: WorkspaceFile
    passage: Passage
    words: frozenset[str]
    """Those in it that matched, folded."""


class Index:
    """Threads and processes take turns by a lock file, so that none has it open while it is discarded."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "index.sqlite"
        self._lock = FileLock(folder / "index.lock")

    def paths(self) -> list[str]:
        with self._open() as database:
            return [path for (path,) in database.execute("SELECT path FROM files")]

    def faults(self, files: Iterable[WorkspaceFile]) -> dict[str, str]:
        """By path, for those that it holds as they are now. Most have none, which is the empty text."""
        with self._open() as database:
            return {file.path: fault for _, file, fault in _current(database, files)}

    def put(self, readings: Sequence[Reading]) -> None:
        with self._open() as database:
            for reading in readings:
                path = reading.file.path
                _remove(database, path)
                added = (path, _stamp(reading.file), reading.fault)
                file_id = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?)", added).lastrowid or 0
                database.executemany(
                    "INSERT INTO passages (rowid, title, words, text, heading, page)"
                    " VALUES (?, ?, ?, ?, ?, ?)",
                    _rows(file_id, path, reading.passages or [Passage("", "", 0)]),
                )

    def remove(self, paths: Collection[str]) -> None:
        if paths:
            with self._open() as database:
                for path in paths:
                    _remove(database, path)

    def find(
        self, expression: str, files: Iterable[WorkspaceFile], skip: int, take: int
    ) -> tuple[int, list[Hit]]:
        """How many passages of those files match, and some of them, best first."""
        with self._open() as database:
            wanted = {file_id: file for file_id, file, _ in _current(database, files)}
            ranked = database.execute(
                "SELECT rowid FROM passages WHERE passages MATCH ? ORDER BY bm25(passages, 2.0, 1.0), rowid",
                [expression],
            )
            rows = _varied(row for (row,) in ranked if row // _PLACES in wanted)
            shown = rows[skip : skip + take]
            return len(rows), [_hit(database, expression, row, wanted[row // _PLACES]) for row in shown]

    def discard(self) -> None:
        with self.locked():
            self._file.with_name(f"{self._file.name}-journal").unlink(missing_ok=True)
            self._file.unlink(missing_ok=True)

    @contextlib.contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with self.locked(), contextlib.closing(sqlite3.connect(self._file)) as database, database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found == 0:
                database.executescript(_SCHEMA)
            elif found != _FORMAT:
                raise sqlite3.DatabaseError("another release made it")
            yield database

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        """Nobody else changes it meanwhile."""
        try:
            held = self._lock.acquire(_LOCK_SECONDS, poll_interval=0.01)
        except Timeout as error:
            raise Conflict("The index of the files is busy. Try again.") from error
        with held:
            yield


def _stamp(file: WorkspaceFile) -> str:
    return f"{file.size} {file.modified.timestamp()}"


def _current(
    database: sqlite3.Connection, files: Iterable[WorkspaceFile]
) -> Iterator[tuple[int, WorkspaceFile, str]]:
    by_path = {file.path: file for file in files}
    for file_id, path, stamp, fault in database.execute("SELECT id, path, stamp, fault FROM files"):
        if (file := by_path.get(path)) and _stamp(file) == stamp:
            yield file_id, file, fault


def _rows(file_id: int, path: str, passages: Iterable[Passage]) -> Iterator[tuple[object, ...]]:
    for place, passage in enumerate(passages):
        # Only the first has the file's name, or a search for that would find them all.
        title = passage.heading if place else f"{path} {passage.heading}"
        searched = (" ".join(words_in(text)) for text in (title, passage.text))
        yield file_id * _PLACES + place, *searched, passage.text, passage.heading, passage.page


def _remove(database: sqlite3.Connection, path: str) -> None:
    for (file_id,) in database.execute("SELECT id FROM files WHERE path = ?", [path]).fetchall():
        first = file_id * _PLACES
        database.execute("DELETE FROM passages WHERE rowid >= ? AND rowid < ?", [first, first + _PLACES])
        database.execute("DELETE FROM files WHERE id = ?", [file_id])


def _varied(rows: Iterable[int]) -> list[int]:
    seen: Counter[int] = Counter()
    first: list[int] = []
    rest: list[int] = []
    for row in rows:
        seen[row // _PLACES] += 1
        (first if seen[row // _PLACES] <= _FIRST_OF_A_FILE else rest).append(row)
    return first + rest


def _hit(database: sqlite3.Connection, expression: str, row: int, file: WorkspaceFile) -> Hit:
    marked, *passage = database.execute(
        "SELECT highlight(passages, 1, '[', ']'), text, heading, page FROM passages"
        " WHERE passages MATCH ? AND rowid = ?",
        [expression, row],
    ).fetchone()
    return Hit(file, Passage(*passage), frozenset(" ".join(_MARKED.findall(marked)).split()))
