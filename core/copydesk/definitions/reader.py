"""The definitions of a plugin's kind, as its tools and workflows read them."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.definitions.declaration import DefinitionKind
from copydesk.definitions.definition import Body, Kind
from copydesk.definitions.lookup import Sight, get_record, sight
from copydesk.definitions.store import Record, Search
from copydesk.errors import CopydeskError
from copydesk.storage import Database


@dataclass(frozen=True, kw_only=True)
class Defined(Generic[Body]):
    """One definition of a plugin's kind."""

    id: UUID
    alias: str
    name: str
    body: Body


class DefinitionReader:
    """Reads the site's definitions as they are now. Raises `Forbidden` unless the run's user may."""

    def __init__(
        self, database: Database, kinds: Mapping[str, Kind[Any]], actor: Callable[[], Actor]
    ) -> None:
        self._database = database
        self._kinds = kinds
        self._actor = actor

    def get(self, kind: DefinitionKind[Body], key: str | UUID) -> Defined[Body]:
        """By its alias or id. Raises `NotFound`."""
        known, within = self._readable(kind)
        with self._database.read() as uow:
            return _defined(known, get_record(uow, known, key, within))

    def all(self, kind: DefinitionKind[Body]) -> list[Defined[Body]]:
        """Ordered by name."""
        known, within = self._readable(kind)
        with self._database.read() as uow:
            found = uow.definitions.listing(Search(known.name, within.keys, within.owners), 0, sys.maxsize)
        return [_defined(known, record) for record in found.items]

    def _readable(self, kind: DefinitionKind[Body]) -> tuple[Kind[Body], Sight]:
        known = self._kinds.get(kind.name)
        if known is None or _named(known.body) != _named(kind.body):
            raise CopydeskError(f"This kind {kind.name!r} is not registered. Return it from register_kinds.")
        return known, sight(self._actor(), known)


def _defined(kind: Kind[Body], record: Record) -> Defined[Body]:
    return Defined(id=record.id, alias=record.alias, name=record.name, body=kind.definition(record).body)


def _named(body: type) -> tuple[str, str]:
    """A dropped-in plugin that has been read again has a new class of the same name."""
    return body.__module__, body.__qualname__
