"""Keeping the rows that every request reads and few change: tokens, users and definitions.

Whoever writes to their tables also changes one number in the database, and a reader compares that first.
So another process's change counts at once.
"""

import sys
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from uuid import uuid4

import sqlalchemy as sa

from copydesk_persistence.housekeeping import SqlMemos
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


class WatchedConnection:
    """Notices a write to those tables, whichever store makes it."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._has_changed_them = False

    def execute(self, statement: Any, *arguments: Any, **options: Any) -> Any:
        if statement.is_dml and getattr(statement, "table", None) in _TABLES:
            self._has_changed_them = True
        return self._connection.execute(statement, *arguments, **options)

    def finish(self, memos: SqlMemos) -> None:
        """Last of all, so that its lock is never held while another is waited for."""
        if self._has_changed_them:
            memos.set(_GENERATION, uuid4().hex)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)
