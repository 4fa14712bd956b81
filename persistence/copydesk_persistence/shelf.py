"""Keeping the rows that every request reads and few change: tokens, users and definitions.

Whoever writes to their tables also changes one number in the database, and a reader compares that first.
So another process's change counts at once.
"""

import sys
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from uuid import uuid4

from copydesk_persistence.housekeeping import SqlMemos
from copydesk_persistence.line import Line
from copydesk_persistence.store import Recall
from copydesk_persistence.tables.accounts import groups, memberships, tokens, users
from copydesk_persistence.tables.definitions import definitions

T = TypeVar("T")

MAX_KEPT = 500
MAX_KEPT_BYTES = 20_000
_GENERATION = "shelf-generation"
_TABLES = frozenset({tokens, users, groups, memberships, definitions})


class Shelf:
    def __init__(self) -> None:
        self._latest: tuple[str | None, dict[Hashable, Any]] = None, {}

    def reader(self, memos: SqlMemos) -> Recall:
        """For one transaction that only reads."""
        kept: dict[Hashable, Any] | None = None

        def recall(key: Hashable, load: Callable[[], T]) -> T:
            nonlocal kept
            if kept is None:
                generation, latest = memos.get(_GENERATION), self._latest
                if latest[0] != generation or len(latest[1]) >= MAX_KEPT:
                    latest = self._latest = generation, {}
                kept = latest[1]
            if key in kept:
                found: T = kept[key]
                return found
            value = load()
            if len(kept) < MAX_KEPT and sys.getsizeof(value) <= MAX_KEPT_BYTES:
                kept[key] = value
            return value

        return recall


def note_writes(line: Line, memos: SqlMemos) -> None:
    """Last of all in a transaction, so that this lock is never held while another is waited for."""
    if not _TABLES.isdisjoint(line.written):
        memos.set(_GENERATION, uuid4().hex)
