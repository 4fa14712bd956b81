"""Searching: the index is first brought up to date with the files that are to be searched."""

import functools
import math
import sqlite3
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from copydesk import Cancellation, CopydeskError, InvalidInput, WorkspaceFile

from ..folders import files_in
from ..paths import is_picture, is_within, tidy
from ..text.reading import Owner
from .criteria import Criteria
from .index import Hit, Index
from .passages import Reading, read
from .words import match_expression

_BATCH_SECONDS = 0.5

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Found:
    total: int
    hits: list[Hit]
    faults: list[str]
    """Why files were not searched, a sentence or two for each."""
    pending: int
    """How many files there was no time to index."""


class Finder:
    def __init__(self, owner: Owner, cancellation: Cancellation | None = None) -> None:
        self._owner = owner
        self._cancellation = cancellation or Cancellation()
        self._index = Index(owner.folder("workspace"))

    def search(self, criteria: Criteria, skip: int, take: int, *, seconds: float) -> Found:
        """It starts on no further file after so many seconds."""
        if not (expression := match_expression(criteria.query)):
            raise InvalidInput("The query has no words. Give some, such as: opening hours.")
        deadline = time.monotonic() + seconds
        # Only listed files are searched, and listing is what tells a run whose words it may read.
        listed = files_in(self._owner.workspace, criteria.folder)
        files = sorted(criteria.among(listed), key=lambda file: file.size)

        def attempt() -> Found:
            self._prune(criteria.folder, listed)
            faults = self._refresh(files, deadline)
            with self._index.locked():  # It may have been discarded since, and then holds fewer.
                searched = self._index.faults(files)
                total, hits = self._index.find(expression, files, skip, take)
            unread = [path for path, fault in faults.items() if fault]
            unread.sort(key=lambda path: (is_picture(path), path))
            return Found(
                total, hits, [faults[path] for path in unread], len(files) - len({*searched, *unread})
            )

        return self._mending(attempt)

    def catch_up(self, folder: str) -> None:
        """The largest first, so that a search, which begins with the smallest, does not do the same work."""
        files = sorted(self._owner.workspace.files(folder), key=lambda file: -file.size)
        self._mending(functools.partial(self._prune, folder, files))
        self._mending(functools.partial(self._refresh, files, math.inf))

    def discard(self) -> None:
        self._index.discard()

    def _prune(self, folder: str, listed: Sequence[WorkspaceFile]) -> None:
        present, folder = {file.path for file in listed}, tidy(folder)
        self._index.remove(
            [path for path in self._index.paths() if is_within(path, folder) and path not in present]
        )

    def _refresh(self, files: Sequence[WorkspaceFile], deadline: float) -> dict[str, str]:
        """Return the fault, or the empty text, of each file that has been dealt with."""
        done: dict[str, str] = {}
        while True:
            done |= self._index.faults(files)  # Others may be at work too.
            stale = [file for file in files if file.path not in done]
            if not stale or time.monotonic() >= deadline:
                return done
            batch = self._read_some(stale, min(deadline, time.monotonic() + _BATCH_SECONDS))
            self._index.put([reading for reading in batch if reading.is_final])
            done |= {reading.file.path: reading.fault for reading in batch}

    def _read_some(self, files: Sequence[WorkspaceFile], until: float) -> list[Reading]:
        readings = []
        for file in files:
            self._cancellation.check()
            readings.append(read(self._owner, file))
            if time.monotonic() >= until:
                break
        return readings

    def _mending(self, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        except sqlite3.DatabaseError:
            self._index.discard()
        try:
            return work()
        except sqlite3.DatabaseError as error:
            raise CopydeskError(f"The index of the files cannot be made: {error}.") from error
