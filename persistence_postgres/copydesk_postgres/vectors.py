"""Vectors in pgvector: a table for each index, which migrations ignore."""

import contextlib
import hashlib
import re
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import UUID

import numpy as np
import orjson
import sqlalchemy as sa
from numpy.typing import NDArray
from psycopg.errors import UndefinedTable

from copydesk.content.reach import Reach
from copydesk.errors import CopydeskError
from copydesk.search.vectors import Neighbour, Passage, VectorStore
from copydesk_persistence.database import SqlDatabase
from copydesk_persistence.store import within
from copydesk_postgres.extension import pgvector
from copydesk_postgres.locks import take_turn

MAX_DIMENSIONS = 16_000
EXACT_UP_TO = 5000
"""Where no more passages than this are in reach, all of them are compared."""
_MIN_CANDIDATES, _MAX_CANDIDATES = 200, 1000
_WRITTEN_AT_ONCE = 500

_DIMENSIONS = sa.text(
    "SELECT atttypmod FROM pg_attribute WHERE attrelid = to_regclass(:table) AND attname = 'embedding'"
)


class PgVectorStore(VectorStore):
    def __init__(self, database: SqlDatabase) -> None:
        self._database = database
        with self._transaction(writing=True) as connection:
            self._extension = pgvector(connection)
        self._schema = self._extension.schema

    def create(self, index: str, dimensions: int) -> None:
        if dimensions > MAX_DIMENSIONS:
            raise CopydeskError(
                f"pgvector holds up to {MAX_DIMENSIONS} dimensions, not {dimensions}. Choose a smaller model."
            )
        table = _table(index)
        # The table's name may be as long as a name can be, and no table's starts like this.
        short = f"search_index__{hashlib.sha256(index.encode()).hexdigest()[:24]}"
        statements = [
            f'CREATE TABLE {table} (item_id uuid, key text COLLATE "C", space text NOT NULL,'
            f' path text COLLATE "C" NOT NULL, embedding {self._schema}.vector({dimensions:d}) NOT NULL,'
            f" CONSTRAINT {short}_key PRIMARY KEY (item_id, key))",
            f"CREATE INDEX {short}_path ON {table} (space, path)",
        ]
        if kind := self._extension.indexed_type(dimensions):
            statements.append(
                f"CREATE INDEX {short}_near ON {table} USING hnsw"
                f" (({self._as(kind, dimensions, 'embedding')}) {self._schema}.{kind}_ip_ops)"
            )
        with self._turn(table) as connection:
            if not connection.scalar(_DIMENSIONS, {"table": table}):
                for statement in statements:
                    connection.execute(sa.text(statement))

    def drop(self, index: str) -> None:
        table = _table(index)
        with self._turn(table) as connection:
            connection.execute(sa.text(f"DROP TABLE IF EXISTS {table}"))

    def passages(self, index: str, item_ids: Collection[UUID]) -> list[Passage]:
        query = sa.text(
            f"SELECT item_id, key, space, path, CAST(embedding AS text) FROM {_table(index)}"
            " WHERE item_id = ANY(CAST(:ids AS uuid[]))"
        )
        with _unless_dropped(), self._transaction(writing=False) as connection:
            return [
                Passage(item_id=item_id, key=key, space=space, path=path, vector=_from_text(text))
                for item_id, key, space, path, text in connection.execute(query, {"ids": list(item_ids)})
            ]
        return []

    def replace(self, index: str, item_ids: Collection[UUID], passages: Sequence[Passage]) -> None:
        table = _table(index)
        # What is unchanged stays, as adding to the graph is what takes the time.
        remove = sa.text(
            f"DELETE FROM {table} WHERE item_id = ANY(CAST(:ids AS uuid[])) AND (item_id, key) NOT IN"
            " (SELECT * FROM unnest(CAST(:kept_ids AS uuid[]), CAST(:kept_keys AS text[])))"
        )
        put = sa.text(
            f"INSERT INTO {table} AS old"
            f" VALUES (:item_id, :key, :space, :path, CAST(:vector AS {self._schema}.vector))"
            " ON CONFLICT (item_id, key) DO UPDATE"
            " SET space = excluded.space, path = excluded.path, embedding = excluded.embedding"
            " WHERE (old.space, old.path) <> (excluded.space, excluded.path)"
            f" OR old.embedding OPERATOR({self._schema}.<>) excluded.embedding"
        )
        kept = {"kept_ids": [p.item_id for p in passages], "kept_keys": [p.key for p in passages]}
        with self._turn(table) as connection:
            dimensions = connection.scalar(_DIMENSIONS, {"table": table})
            if not dimensions:
                if passages:
                    raise CopydeskError(f"The index {index} is gone. Run `copydesk index rebuild`.")
                return
            for passage in passages:
                _check(index, dimensions, passage.vector)
            connection.execute(remove, {"ids": list(item_ids)} | kept)
            for start in range(0, len(passages), _WRITTEN_AT_ONCE):
                batch = passages[start : start + _WRITTEN_AT_ONCE]
                connection.execute(put, [vars(each) | {"vector": _to_text(each.vector)} for each in batch])

    def nearest(
        self, index: str, vector: NDArray[np.float32], space: str, roots: Sequence[str], take: int
    ) -> list[Neighbour]:
        table = sa.table(_table(index), *map(sa.column, ("item_id", "key", "space", "path")))
        in_reach = within(Reach(space, tuple(roots)), table.c.space, table.c.path)
        rows = sa.select(table.c.item_id, table.c.key).where(in_reach)
        wanted = {"vector": _to_text(vector)}
        with _unless_dropped(), self._transaction(writing=False) as connection:
            dimensions = connection.scalar(_DIMENSIONS, {"table": table.name})
            if not dimensions:
                return []
            _check(index, dimensions, vector)
            exact = self._distance("vector", dimensions)
            measured = rows.add_columns(sa.text(exact)).limit(take)
            found: Sequence[Any] = []
            kind = self._extension.indexed_type(dimensions)
            beyond = sa.select(1).where(in_reach).offset(EXACT_UP_TO).limit(1)
            if kind and take <= _MAX_CANDIDATES and connection.scalar(beyond):
                with self._by_graph(connection, take):
                    by_graph = measured.order_by(sa.text(self._distance(kind, dimensions)))
                    found = connection.execute(by_graph, wanted).all()
            # A walk of the graph gives up if all that it meets is out of reach. "+ 0" keeps off the graph.
            if len(found) < take:
                found = connection.execute(measured.order_by(sa.text(f"{exact} + 0")), wanted).all()
            neighbours = [Neighbour(item_id=item, key=key, similarity=-far) for item, key, far in found]
            return sorted(neighbours, key=lambda each: -each.similarity)
        return []

    @contextlib.contextmanager
    def _by_graph(self, connection: sa.Connection, take: int) -> Iterator[None]:
        settings = {
            "enable_sort": "off",  # Without fresh statistics the planner would compare every row.
            "hnsw.ef_search": str(min(max(2 * take, _MIN_CANDIDATES), _MAX_CANDIDATES)),
        }
        if self._extension.version >= (0, 8):
            settings["hnsw.iterative_scan"] = "relaxed_order"
        connection.execute(sa.select(*(sa.func.set_config(*each, True) for each in settings.items())))
        yield
        connection.execute(sa.text("SET LOCAL enable_sort TO DEFAULT"))

    def _distance(self, kind: str, dimensions: int) -> str:
        """The negative inner product, which for vectors of length 1 is the negative cosine."""
        stored, given = (self._as(kind, dimensions, each) for each in ("embedding", "CAST(:vector AS text)"))
        # As a subquery, the text is parsed once. Otherwise it is parsed again for every row.
        return f"({stored} OPERATOR({self._schema}.<#>) (SELECT {given}))"

    def _as(self, kind: str, dimensions: int, value: str) -> str:
        return f"CAST({value} AS {self._schema}.{kind}({dimensions:d}))"

    @contextlib.contextmanager
    def _transaction(self, *, writing: bool) -> Iterator[sa.Connection]:
        with self._database.explaining_errors(), self._database.transaction(writing=writing) as connection:
            yield connection

    @contextlib.contextmanager
    def _turn(self, table: str) -> Iterator[sa.Connection]:
        with self._transaction(writing=True) as connection:
            take_turn(connection, table)
            yield connection


@contextlib.contextmanager
def _unless_dropped() -> Iterator[None]:
    try:
        yield
    except CopydeskError as error:
        if not isinstance(getattr(error.__cause__, "orig", None), UndefinedTable):
            raise


def _table(index: str) -> str:
    if not re.fullmatch("[a-z][a-z0-9_]{0,49}", index):
        raise CopydeskError(f"{index!r} cannot name a search index. Use small letters, digits and _.")
    return f"search_index_{index}"


def _check(index: str, dimensions: int, vector: NDArray[np.float32]) -> None:
    if len(vector) != dimensions:
        raise CopydeskError(
            f"The index {index} holds vectors of {dimensions} dimensions, not {len(vector)}."
            " Run `copydesk index rebuild`."
        )


def _to_text(vector: NDArray[np.float32]) -> str:
    return orjson.dumps(np.ascontiguousarray(vector, np.float32), option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _from_text(text: str) -> NDArray[np.float32]:
    return np.array(orjson.loads(text), np.float32)
