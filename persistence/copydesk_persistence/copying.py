"""Reading and filling whole tables, at any revision, as values that mean the same on every database."""

import base64
import contextlib
import copy
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import orjson
import sqlalchemy as sa

from copydesk_persistence.database import SqlDatabase
from copydesk_persistence.tables import Moment, db

TRANSIENT = frozenset({"workers", "open_items"})
"""They tell of running processes, and a restored site has none."""
ROWS_READ_AT_ONCE = 100
BYTES_WRITTEN_AT_ONCE = 1_000_000

Convert = Callable[[Any], Any]


@contextlib.contextmanager
def one_transaction(database: SqlDatabase, *, writing: bool) -> Iterator["Tables"]:
    with database.explaining_errors(), database.transaction(writing=writing) as connection:
        yield Tables(database, connection)


class Tables:
    """As the database has them now, which may be as an earlier release defined them."""

    def __init__(self, database: SqlDatabase, connection: sa.Connection) -> None:
        self._connection = connection
        self._is_postgres = connection.dialect.name == "postgresql"
        self.database = copy.copy(database)
        """The same database, on which every transaction is a part of this one."""
        vars(self.database)["transaction"] = self._part

    def revision(self) -> str | None:
        if not sa.inspect(self._connection).has_table("alembic_version"):
            return None
        found: str | None = self._connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
        return found

    def claim_if_empty(self) -> bool:
        self.database.lock_schema(self._connection)
        inspector = sa.inspect(self._connection)
        # Another site's queue would take the restored runs for ones that it has carried out.
        return not inspector.get_table_names() and "dbos" not in inspector.get_schema_names()

    def lasting(self) -> list[sa.Table]:
        """Each comes after those that it refers to."""
        found = sa.MetaData()
        found.reflect(self._connection, only=lambda name, _: name in db.metadata.tables)
        return [table for table in found.sorted_tables if table.name not in TRANSIENT]

    def rows(self, table: sa.Table) -> Iterator[list[Any]]:
        columns = [
            sa.cast(each, sa.Text) if isinstance(each.type, sa.JSON) else sa.type_coerce(each, _type(each))
            for each in table.c
        ]
        binary = [place for place, each in enumerate(table.c) if _is_binary(each)]
        query = sa.select(*columns).execution_options(yield_per=ROWS_READ_AT_ONCE)
        with self._connection.execute(query) as result:
            for row in map(list, result):
                for place in binary:
                    row[place] = None if row[place] is None else base64.b64encode(row[place]).decode()
                yield row

    def fill(self, table: sa.Table, names: Sequence[str], rows: Iterable[tuple[list[Any], int]]) -> None:
        """Each row comes with its size."""
        columns = [table.c[name] for name in names]
        readers = [(each.name, self._reader(each)) for each in columns]
        insert = sa.table(table.name, *(sa.column(each.name, _type(each)) for each in columns)).insert()
        self._connection.execute(table.delete())  # A migration may have put rows in it.
        for batch in _batches(rows):
            values = [
                {
                    name: value if read is None or value is None else read(value)
                    for (name, read), value in zip(readers, row, strict=True)
                }
                for row in batch
            ]
            self._connection.execute(insert, values)
        if self._is_postgres:
            self._settle(table)

    def item_ids(self) -> Sequence[UUID]:
        return self._connection.scalars(sa.text("SELECT id FROM items").columns(id=sa.Uuid)).all()

    def memo_keys(self) -> Sequence[str]:
        return self._connection.scalars(sa.text("SELECT key FROM memos")).all()

    def blobs_in_use(self) -> set[str]:
        inspector, digests = sa.inspect(self._connection), set[str]()
        if any(column["name"] == "file" for column in inspector.get_columns("items")):
            files = sa.text("SELECT CAST(file AS text) FROM items WHERE file IS NOT NULL")
            digests.update(orjson.loads(each)["digest"] for each in self._connection.scalars(files))
        if inspector.has_table("uploads"):
            digests.update(self._connection.scalars(sa.text("SELECT digest FROM uploads")))
        return digests

    @contextlib.contextmanager
    def _part(self, *, writing: bool) -> Iterator[sa.Connection]:
        # After an error, PostgreSQL goes on only from a savepoint.
        with self._connection.begin_nested() if writing and self._is_postgres else contextlib.nullcontext():
            yield self._connection

    def _reader(self, column: sa.Column[Any]) -> Convert | None:
        kind = _type(column)
        if isinstance(kind, sa.Uuid):
            return UUID
        if isinstance(kind, Moment):
            return datetime.fromisoformat
        if _is_binary(column):
            return base64.b64decode
        return _without_nul if self._is_postgres and isinstance(kind, sa.String) else None

    def _settle(self, table: sa.Table) -> None:
        """New rows are numbered after the restored ones, and the planner learns what the table holds."""
        for column in table.c:
            if column.autoincrement is True:
                sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
                self._connection.execute(sa.select(sa.func.setval(sequence, sa.func.max(column))))
        self._connection.exec_driver_sql(f'ANALYZE "{table.name}"')


def _type(column: sa.Column[Any]) -> sa.types.TypeEngine[Any]:
    """JSON stays text, which keeps every number as it is, and `null` apart from NULL."""
    if isinstance(column.type, sa.Uuid | sa.CHAR):  # On SQLite, ids and nothing else are CHAR(32).
        return sa.Uuid()
    if isinstance(column.type, sa.DateTime):
        return Moment()
    if isinstance(column.type, sa.String):
        return sa.Text()
    return sa.types.NullType() if isinstance(column.type, sa.JSON) else column.type


def _is_binary(column: sa.Column[Any]) -> bool:
    return isinstance(column.type, sa.LargeBinary)


def _without_nul(text: str) -> str:
    return text.replace("\0", "\ufffd")  # SQLite can hold it, and PostgreSQL cannot.


def _batches(rows: Iterable[tuple[list[Any], int]]) -> Iterator[list[list[Any]]]:
    batch, total = [], 0
    for row, size in rows:
        batch.append(row)
        total += size
        if total >= BYTES_WRITTEN_AT_ONCE:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
