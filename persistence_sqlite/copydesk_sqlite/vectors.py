"""Vectors in the site's own file, so that a backup holds them. Queries read a copy in memory."""

import contextlib
import json
import threading
import time
from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

import numpy as np
import sqlalchemy as sa
from numpy.typing import NDArray

from copydesk.errors import CopydeskError
from copydesk.search.vectors import Neighbour, Passage, VectorStore
from copydesk_persistence.database import SqlDatabase
from copydesk_persistence.store import Row, batches
from copydesk_sqlite.matrix import Matrix

IDLE_SECONDS = 300

# Each write gives an item's row a new revision, and an item that is removed leaves a row without keys.
# So a process catches up with the others by reading the rows beyond the last that it saw.
_DDL = (
    "CREATE TABLE IF NOT EXISTS search_index_names"
    " (number INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, dimensions INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS search_index_vectors (revision INTEGER PRIMARY KEY AUTOINCREMENT,"
    " number INTEGER NOT NULL, item_id BLOB NOT NULL, space TEXT NOT NULL, path TEXT NOT NULL,"
    " keys TEXT NOT NULL, vectors BLOB NOT NULL, UNIQUE (number, item_id))",
)
_COLUMNS = "item_id, space, path, keys, vectors"


class EmbeddedVectors(VectorStore):
    def __init__(self, database: SqlDatabase) -> None:
        self._database = database
        self._matrices: dict[str, Matrix] = {}
        self._lock = threading.Lock()
        self._used_at = 0.0
        self._timer: threading.Timer | None = None

    def create(self, index: str, dimensions: int) -> None:
        with self._transaction(writing=True) as connection:
            for statement in _DDL:
                connection.exec_driver_sql(statement)
            connection.exec_driver_sql(
                "INSERT OR IGNORE INTO search_index_names (name, dimensions) VALUES (?, ?)",
                (index, dimensions),
            )

    def drop(self, index: str) -> None:
        with self._transaction(writing=True) as connection:
            if found := _look_up(connection, index):
                for table in "search_index_vectors", "search_index_names":
                    connection.exec_driver_sql(f"DELETE FROM {table} WHERE number = ?", (found.number,))
        with self._lock:
            self._matrices.pop(index, None)

    def passages(self, index: str, item_ids: Collection[UUID]) -> list[Passage]:
        with self._transaction(writing=False) as connection:
            found = _look_up(connection, index)
            if found is None:
                return []
            rows = list(_stored(connection, found.number, item_ids, _COLUMNS))
        return [
            Passage(item_id=UUID(bytes=item_id), key=key, space=space, path=path, vector=vector)
            for item_id, space, path, keys, data in rows
            for key, vector in zip(
                json.loads(keys), np.frombuffer(data, "<f4").reshape(-1, found.dimensions), strict=True
            )
        ]

    def replace(self, index: str, item_ids: Collection[UUID], passages: Sequence[Passage]) -> None:
        by_item: dict[bytes, list[Passage]] = {}
        for passage in passages:
            by_item.setdefault(passage.item_id.bytes, []).append(passage)
        with self._transaction(writing=True) as connection:
            found = _look_up(connection, index)
            if found is None:
                if passages:
                    raise CopydeskError(f"The index {index} is gone. Run `copydesk index rebuild`.")
                return
            for passage in passages:
                _require_size(passage.vector, found.dimensions)
            had = {row.item_id for row in _stored(connection, found.number, item_ids, "item_id")}
            rows = [(found.number, item_id, "", "", "[]", b"") for item_id in had - set(by_item)]
            for item_id, own in by_item.items():
                keys, vectors = json.dumps([p.key for p in own]), np.array([p.vector for p in own], "<f4")
                rows.append((found.number, item_id, own[0].space, own[0].path, keys, vectors.tobytes()))
            if rows:
                connection.exec_driver_sql(
                    f"INSERT OR REPLACE INTO search_index_vectors (number, {_COLUMNS}) VALUES (?,?,?,?,?,?)",
                    rows,
                )

    def nearest(
        self, index: str, vector: NDArray[np.float32], space: str, roots: Sequence[str], take: int
    ) -> list[Neighbour]:
        with self._lock, self._transaction(writing=False) as connection:
            found = _look_up(connection, index)
            if found is None:
                self._matrices.pop(index, None)
                return []
            _require_size(vector, found.dimensions)
            matrix = self._matrices.get(index)
            if matrix is None or matrix.number != found.number or matrix.is_mostly_dead:
                matrix = self._matrices[index] = Matrix(found.number, found.dimensions)
            _catch_up(connection, matrix, found.dimensions)
            rows = matrix.rows_within(space, roots)
            self._used_at = time.monotonic()
            if self._timer is None:
                self._look_again(IDLE_SECONDS)
        return matrix.nearest(np.asarray(vector, np.float32), rows, take)

    def close(self) -> None:
        with self._lock:
            if self._timer:
                self._timer.cancel()
            self._matrices, self._timer = {}, None

    def _look_again(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._forget_if_idle)
        self._timer.daemon = True
        self._timer.start()

    def _forget_if_idle(self) -> None:
        with self._lock:
            if (left := self._used_at + IDLE_SECONDS - time.monotonic()) > 0:
                self._look_again(left)
            else:
                self._matrices, self._timer = {}, None

    @contextlib.contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[sa.Connection]:
        with self._database.explaining_errors(), self._database.transaction(writing=writing) as connection:
            yield connection


def _look_up(connection: sa.Connection, index: str) -> Row | None:
    if not connection.exec_driver_sql(
        "SELECT 1 FROM sqlite_master WHERE name = 'search_index_names'"
    ).first():
        return None
    query = "SELECT number, dimensions FROM search_index_names WHERE name = ?"
    return connection.exec_driver_sql(query, (index,)).first()


def _stored(
    connection: sa.Connection, number: int, item_ids: Collection[UUID], columns: str
) -> Iterator[Row]:
    for batch in batches({item_id.bytes for item_id in item_ids}):
        marks = ",".join("?" * len(batch))
        query = f"SELECT {columns} FROM search_index_vectors WHERE number = ? AND item_id IN ({marks})"
        yield from connection.exec_driver_sql(query, (number, *batch))


def _catch_up(connection: sa.Connection, matrix: Matrix, dimensions: int) -> None:
    # The plus makes SQLite go by revision, and not through every row of the index.
    news, bounds = (
        "FROM search_index_vectors WHERE revision > ? AND +number = ?",
        (matrix.revision, matrix.number),
    )
    size = connection.exec_driver_sql(f"SELECT total(length(vectors)) {news}", bounds).scalar_one()
    matrix.reserve(int(size) // (4 * dimensions))
    for item_id, space, path, keys, vectors in connection.exec_driver_sql(
        f"SELECT {_COLUMNS} {news}", bounds
    ):
        matrix.put(item_id, space, path, json.loads(keys), vectors)
    matrix.revision = (
        connection.exec_driver_sql("SELECT max(revision) FROM search_index_vectors").scalar() or 0
    )


def _require_size(vector: NDArray[np.float32], dimensions: int) -> None:
    if len(vector) != dimensions:
        raise CopydeskError(
            f"The index has {dimensions} dimensions, not {len(vector)}. Run `copydesk index rebuild`."
        )
