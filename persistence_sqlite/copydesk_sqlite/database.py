import contextlib
import functools
import sqlite3
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk.search.vectors import VectorStore
from copydesk.storage import Lock
from copydesk_persistence.database import SqlDatabase, parse_url
from copydesk_persistence.line import Shortcut
from copydesk_sqlite.prepared import Statements, run_plain
from copydesk_sqlite.search import DDL, Fts5Index

BUSY_SECONDS = 120
_PASSING = frozenset(
    (
        sqlite3.SQLITE_BUSY,
        sqlite3.SQLITE_FULL,
        sqlite3.SQLITE_IOERR,
        sqlite3.SQLITE_CANTOPEN,
        sqlite3.SQLITE_NOMEM,
    )
)


class SqliteDatabase(SqlDatabase):
    search_ddl = DDL
    is_shared = False
    insert = staticmethod(sqlite.insert)

    def __init__(self, config: Config) -> None:
        name = parse_url(config.database_url).database if config.database_url else "copydesk.db"
        if not name or name == ":memory:":
            raise CopydeskError("The database URL must name a file, as in sqlite:///copydesk.db.")
        self._file = config.home / Path(name).expanduser()
        super().__init__(
            sa.URL.create("sqlite", database=str(self._file)), connect_args={"timeout": BUSY_SECONDS}
        )
        sa.event.listen(self.sql, "connect", _set_up_connection)
        # SQLite makes a waiting writer sleep and look again. Threads that queue here take turns at once.
        self._writers = threading.Lock()
        self._statements = Statements(self.sql.dialect)

    @contextlib.contextmanager
    def transaction(self, *, writing: bool) -> Iterator[sa.Connection]:
        with self._writers if writing else contextlib.nullcontext(), self.sql.begin() as connection:
            # A transaction that starts by reading cannot wait its turn to write: it would fail instead.
            run_plain(connection, "BEGIN IMMEDIATE" if writing else "BEGIN")
            yield connection

    @contextlib.contextmanager
    def light_transaction(self) -> Iterator[sa.Connection]:
        with self._writers, self.sql.connect() as connection:
            run_plain(connection, "PRAGMA synchronous = NORMAL")
            try:
                with connection.begin():
                    run_plain(connection, "BEGIN IMMEDIATE")
                    yield connection
            finally:
                if not connection.invalidated:
                    run_plain(connection, "PRAGMA synchronous = FULL")

    def shortcut(self, connection: sa.Connection) -> Shortcut:
        return functools.partial(self._statements.run, connection)

    def search_index(self, connection: sa.Connection) -> Fts5Index:
        return Fts5Index(connection)

    def vectors(self) -> VectorStore:
        from copydesk_sqlite.vectors import EmbeddedVectors  # Only now is numpy worth its import time.

        return EmbeddedVectors(self)

    def lock_schema(self, connection: sa.Connection) -> None:
        """A writing transaction is already the only one."""

    def try_lock(self, name: str) -> Lock | None:
        import filelock

        lock = filelock.FileLock(f"{self._file}.{name}.lock", thread_local=False)
        try:
            lock.acquire(blocking=False)
        except filelock.Timeout:
            return None
        return Lock(lock.release)

    def disconnect(self, process: str) -> None:
        """No process can end another's hold on a file."""

    def may_pass(self, error: BaseException) -> bool:
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in _PASSING

    def dbos_config(self) -> dict[str, Any]:
        # A file of its own, so that DBOS never competes with an import for the one writer.
        url = sa.URL.create("sqlite", database=str(self._file.with_suffix(".queue.db")))
        return {"system_database_url": url.render_as_string()}


def _set_up_connection(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # We begin transactions ourselves.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA cache_size = -6000")  # In KB. The index of 10,000 agents outgrows the default.
