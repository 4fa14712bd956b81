"""A transaction's connection, as the stores see it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import sqlalchemy as sa

Statement = TypeVar("Statement", bound=sa.Executable)
Parameters = Mapping[str, Any] | Sequence[Mapping[str, Any]]
Shortcut = Callable[[Any, Parameters], Any]
"""Runs a frequent statement in a back end's own quicker way. Its result has `all`, `first` and `one`."""

_frequent: set[sa.Executable] = set()


def frequent(statement: Statement) -> Statement:
    """Mark a constant statement that runs often. It may have no `IN` list and no `RETURNING`."""
    _frequent.add(statement)
    return statement


def is_frequent(statement: sa.Executable) -> bool:
    return statement in _frequent


class Line:
    def __init__(self, connection: sa.Connection, shortcut: Shortcut | None) -> None:
        self.written: set[object] = set()
        """The tables that have been written to."""
        self._connection = connection
        self._shortcut = shortcut

    def execute(self, statement: Any, parameters: Parameters | None = None, **options: Any) -> Any:
        if statement.is_dml:
            self.written.add(getattr(statement, "table", None))
        if self._shortcut and parameters and statement in _frequent:
            return self._shortcut(statement, parameters)
        return self._connection.execute(statement, parameters, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._connection, name)
