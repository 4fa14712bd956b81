import json
import pickle
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.definitions.store import Indexed, Record, Search, Snapshot
from copydesk.values import Listing
from copydesk_persistence.line import frequent
from copydesk_persistence.store import Row, Select, Store, batches
from copydesk_persistence.tables.accounts import users
from copydesk_persistence.tables.definitions import definition_keys, definition_versions, definitions

_definition, _version = definitions.c, definition_versions.c

# A definition's keys are also spelled out as `facets`, so that one scan of an index filters a list.
# If they would not fit in an index, a star says to look them up.
_LOOK_UP, _MAX_FACETS = "*", 700

_RECORDS = sa.select(*(column for column in _definition if column.name in Record.__annotations__))
_BY_ID = frequent(_RECORDS.where(_definition.id == sa.bindparam("id")))
_BY_ALIAS = frequent(
    _RECORDS.where(
        _definition.kind == sa.bindparam("kind"), _definition.folded_alias == sa.bindparam("alias")
    )
)
_BY_NAME = _RECORDS.order_by(_definition.folded_name, _definition.folded_alias)
_LIST_ITEMS = _BY_NAME.with_only_columns(_definition.id, _definition.list_item)
_WITHOUT_ALIAS = definitions.update().values(folded_alias=sa.cast(_definition.id, sa.Text))
_SNAPSHOTS = sa.select(
    *(column for column in _version if column is not _version.definition_id),
    sa.select(users.c.username).where(users.c.id == _version.user_id).scalar_subquery().label("user_name"),
)


class SqlDefinitions(Store):
    def by_id(self, definition_id: UUID) -> Record | None:
        return self._one(_BY_ID, id=definition_id)

    def lock(self, definition_id: UUID) -> None:
        self._row(self._locking(_BY_ID), id=definition_id)

    def by_ids(self, ids: Collection[UUID]) -> dict[UUID, Record]:
        queries = (_RECORDS.where(_definition.id.in_(batch)) for batch in batches(ids))
        return {row.id: _record(row) for query in queries for row in self._rows(query)}

    def by_alias(self, kind: str, alias: str, owner_id: UUID | None = None) -> Record | None:
        record = self._one(_BY_ALIAS, kind=kind, alias=_folded(alias, owner_id))
        return record if record and record.owner_id == owner_id else None

    def everything(self) -> list[Record]:
        return [_record(row) for row in self._rows(_RECORDS)]

    def listing(self, search: Search, skip: int, take: int) -> Listing[Record]:
        return self._listing(_BY_NAME.where(*_conditions(search)), skip, take, _record)

    def list_items(self, search: Search, skip: int, take: int) -> Listing[tuple[UUID, dict[str, Any] | None]]:
        return self._listing(
            _LIST_ITEMS.where(*_conditions(search)), skip, take, lambda row: (row[0], row[1])
        )

    def referring_to(self, definition_id: UUID, take: int) -> Listing[Record]:
        query = _BY_NAME.where(_has_key(definition_keys.c.value == str(definition_id)))
        return self._listing(query, 0, take, _record)

    def save(self, versions: Sequence[Indexed], user_id: UUID) -> None:
        records = [version.record for version in versions]
        replaced = [record.id for record in records if record.version > 1]
        if len(records) > 1:  # Aliases must be unique after each row, so these first give theirs up.
            for batch in batches(replaced):
                self._connection.execute(_WITHOUT_ALIAS.where(_definition.id.in_(batch)))
        self._put(definitions, [_row(version) for version in versions], "id")
        self._delete(definition_keys.c.definition_id, replaced)
        self._add(
            definition_keys,
            [
                {"definition_id": version.record.id, "name": name, "value": value}
                for version in versions
                for name, value in version.keys
            ],
        )
        self._add(definition_versions, [_snapshot_row(record, user_id) for record in records])

    def remove(self, ids: Collection[UUID]) -> None:
        self._delete(_definition.id, ids)

    def remove_owned(self, owner_id: UUID) -> None:
        self._delete(_definition.owner_id, [owner_id])

    def versions(self, definition_id: UUID, skip: int, take: int) -> Listing[Snapshot]:
        query = _SNAPSHOTS.where(_version.definition_id == definition_id).order_by(_version.version.desc())
        return self._listing(query, skip, take, lambda row: Snapshot(**row._asdict()))

    def version(self, definition_id: UUID, number: int) -> Snapshot | None:
        row = self._row(_SNAPSHOTS.where(_version.definition_id == definition_id, _version.version == number))
        return Snapshot(**row._asdict()) if row else None

    def prune_versions(self, before: datetime, keep: int) -> int:
        current = sa.select(_definition.version).where(_definition.id == _version.definition_id)
        age = current.scalar_subquery() - _version.version
        old = definition_versions.delete().where(age > 0, (age >= keep) | (_version.created_at < before))
        return self._connection.execute(old).rowcount

    def _one(self, query: Select, **parameters: Any) -> Record | None:
        def pickled() -> bytes:  # Each caller gets a body of its own.
            row = self._row(query, **parameters)
            return pickle.dumps(row and _record(row))

        record: Record | None = pickle.loads(self._kept(("definition", *parameters.values()), pickled))
        return record


def _conditions(search: Search) -> Iterator[sa.ColumnElement[bool]]:
    yield _definition.kind == search.kind
    yield sa.or_(*(_definition.owner_id == owner for owner in search.owners))
    if text := search.text.casefold():
        alias = sa.func.lower(_definition.alias) if any(search.owners) else _definition.folded_alias
        yield sa.or_(*(column.contains(text, autoescape=True) for column in (_definition.folded_name, alias)))
    for name, value in search.keys.items():
        listed = _has_key(definition_keys.c.name == name, definition_keys.c.value == value)
        spelled = _definition.facets.contains(_facet(name, value), autoescape=True)
        yield spelled | ((_definition.facets == _LOOK_UP) & listed)


def _folded(alias: str, owner_id: UUID | None) -> str:
    """Unique within a kind, so that nobody's personal alias stands in the way of the site's."""
    return f"{alias.casefold()}/{owner_id}" if owner_id else alias.casefold()


def _facet(name: str, value: str) -> str:
    return f" {name}={json.dumps(value)}"


def _facets(keys: Collection[tuple[str, str]]) -> str:
    facets = "".join(_facet(*key) for key in sorted(keys))
    return facets if len(facets) <= _MAX_FACETS else _LOOK_UP


def _has_key(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    return _definition.id.in_(sa.select(definition_keys.c.definition_id).where(*conditions))


def _row(version: Indexed) -> dict[str, Any]:
    record = version.record
    return vars(record) | {
        "folded_alias": _folded(record.alias, record.owner_id),
        "folded_name": record.name.casefold(),
        "facets": _facets(version.keys),
        "list_item": version.list_item,
    }


def _snapshot_row(record: Record, user_id: UUID) -> dict[str, Any]:
    snapshot = {name: getattr(record, name) for name in ("version", "alias", "name", "body")}
    return snapshot | {"definition_id": record.id, "user_id": user_id, "created_at": record.modified_at}


def _record(row: Row) -> Record:
    return Record(**row._asdict())
