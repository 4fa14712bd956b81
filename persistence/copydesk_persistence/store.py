"""What the stores share."""

import functools
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from typing import Any, Protocol, TypeVar

import sqlalchemy as sa

from copydesk.content.reach import Reach
from copydesk.values import Listing
from copydesk_persistence.line import frequent, is_frequent

T = TypeVar("T")
Row = sa.Row[*tuple[Any, ...]]
Select = sa.Select[*tuple[Any, ...]]
Insert = Callable[[sa.Table], Any]


class Recall(Protocol):
    def __call__(self, key: Hashable, load: Callable[[], T], /) -> T: ...


_MAX_PARAMETERS = 5000


class Store:
    def __init__(
        self, connection: sa.Connection, insert: Insert, *, writing: bool, recall: Recall | None = None
    ) -> None:
        self._recall = recall
        self._connection = connection
        self._insert = insert
        self._writing = writing

    def _rows(self, query: sa.Executable, **parameters: Any) -> Sequence[Row]:
        return self._connection.execute(query, parameters).all()

    def _row(self, query: sa.Executable, **parameters: Any) -> Row | None:
        return self._connection.execute(query, parameters).first()

    def _kept(self, key: Hashable, load: Callable[[], T]) -> T:
        """From the shelf, unless this transaction writes. Threads share the result: never change it."""
        return self._recall(key, load) if self._recall else load()

    def _locking(self, query: Select) -> Select:
        return query.with_for_update() if self._writing else query

    def _locking_kept(self, query: Select) -> Select:
        """For a query that is a constant: building a statement costs more than running it."""
        return _for_update(query) if self._writing else query

    def _listing(self, query: Select, skip: int, take: int | None, build: Callable[[Row], T]) -> Listing[T]:
        counting = query.with_only_columns(sa.func.count(), maintain_column_froms=True).order_by(None)
        total = self._connection.execute(counting).scalar_one()
        return Listing(total, [build(row) for row in self._rows(query.offset(skip).limit(take))])

    def _add(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self._connection.execute(_adding(table), rows)

    def _add_missing(self, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
        if rows:
            self._connection.execute(_adding_missing(self._insert, table), rows)

    def _put(self, table: sa.Table, rows: Sequence[Mapping[str, Any]], *keys: str) -> None:
        """Insert each row, or replace the one that has its keys."""
        if rows:
            self._connection.execute(_upsert(self._insert, table, tuple(rows[0]), keys), rows)

    def _delete(self, column: sa.Column[Any], values: Collection[Any], *conditions: Any) -> None:
        for batch in batches(values):
            self._connection.execute(column.table.delete().where(column.in_(batch), *conditions))


@functools.cache
def _for_update(query: Select) -> Select:
    locking = query.with_for_update()
    return frequent(locking) if is_frequent(query) else locking


@functools.cache
def _adding(table: sa.Table) -> sa.Insert:
    return table.insert()


@functools.cache
def _adding_missing(insert: Insert, table: sa.Table) -> Any:
    return frequent(insert(table).on_conflict_do_nothing())


@functools.cache
def _upsert(insert: Insert, table: sa.Table, columns: tuple[str, ...], keys: tuple[str, ...]) -> Any:
    statement = insert(table)
    replacements = {name: statement.excluded[name] for name in columns if name not in keys}
    return frequent(statement.on_conflict_do_update(index_elements=keys, set_=replacements))


def batches(values: Collection[T]) -> Iterator[list[T]]:
    """Parts small enough for one `IN`."""
    listed = list(values)
    return (listed[start : start + _MAX_PARAMETERS] for start in range(0, len(listed), _MAX_PARAMETERS))


def within(reach: Reach, space: sa.ColumnElement[str], path: sa.ColumnElement[str]) -> sa.ColumnElement[bool]:
    if "/" in reach.roots:
        return space == reach.space
    # "0" is the character after "/".
    subtrees = (sa.or_(path == root, sa.and_(path > f"{root}/", path < f"{root}0")) for root in reach.roots)
    return sa.and_(space == reach.space, sa.or_(sa.false(), *subtrees))
