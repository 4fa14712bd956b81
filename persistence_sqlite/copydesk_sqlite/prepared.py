"""Running a statement that SQLAlchemy has compiled once, straight on the driver.

SQLite answers the statements of a chat in a tenth of the time that SQLAlchemy takes to hand them over.
"""

import collections
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, cast

import sqlalchemy as sa

from copydesk_persistence.line import Parameters


class _Rows(list[Any]):
    def all(self) -> Sequence[Any]:
        return self

    def first(self) -> Any:
        return self[0] if self else None

    def one(self) -> Any:
        if len(self) != 1:
            raise sa.exc.NoResultFound(f"One row was required, and {len(self)} were found.")
        return self[0]


class _Prepared:
    def __init__(self, statement: Any, keys: Sequence[str], dialect: sa.Dialect) -> None:
        compiled = statement.compile(dialect=dialect, column_keys=list(keys))
        self._sql: str = compiled.string
        binds = [(name, compiled.binds[name]) for name in compiled.positiontup]
        self._constants = {name: bind.effective_value for name, bind in binds if not bind.required}
        self._writers = [
            (name, bind.type.dialect_impl(dialect).bind_processor(dialect)) for name, bind in binds
        ]
        columns = statement.selected_columns if statement.is_select else sa.select().selected_columns
        self._readers = [each.type.dialect_impl(dialect).result_processor(dialect, None) for each in columns]
        self._row: Any = collections.namedtuple("Row", columns.keys())  # type: ignore[misc]

    def run(self, connection: sa.Connection, many: Sequence[Mapping[str, Any]]) -> _Rows:
        values = [self._written(self._constants | dict(each)) for each in many]
        driver = _driver(connection)
        try:
            cursor = (
                driver.executemany(self._sql, values) if values[1:] else driver.execute(self._sql, values[0])
            )
            return _Rows(map(self._read, cursor.fetchall()))
        except sqlite3.Error as error:
            raise _as_sqlalchemy_would(self._sql, error) from error

    def _written(self, given: Mapping[str, Any]) -> list[Any]:
        return [write(given[name]) if write else given[name] for name, write in self._writers]

    def _read(self, row: Sequence[Any]) -> Any:
        return self._row._make(
            [read(value) if read else value for read, value in zip(self._readers, row, strict=True)]
        )


class Statements:
    _prepared: ClassVar[dict[tuple[Any, ...], _Prepared]] = {}
    """For every site in the process, since their dialects are alike."""

    def __init__(self, dialect: sa.Dialect) -> None:
        self._dialect = dialect

    def run(self, connection: sa.Connection, statement: Any, parameters: Parameters) -> Any:
        # Whoever counts or traces statements must see them all.
        if connection.dispatch.before_cursor_execute:
            return connection.execute(statement, parameters)
        many = [parameters] if isinstance(parameters, Mapping) else parameters
        key = statement, *many[0]
        if key not in self._prepared:
            self._prepared[key] = _Prepared(statement, key[1:], self._dialect)
        return self._prepared[key].run(connection, many)


def run_plain(connection: sa.Connection, sql: str) -> None:
    try:
        _driver(connection).execute(sql)
    except sqlite3.Error as error:
        raise _as_sqlalchemy_would(sql, error) from error


def _driver(connection: sa.Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.dbapi_connection)


def _as_sqlalchemy_would(sql: str, error: sqlite3.Error) -> BaseException:
    return sa.exc.DBAPIError.instance(sql, None, error, sqlite3.Error)
