from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.items import Item, ItemVersion, StoredFile
from copydesk.content.reach import Reach
from copydesk.content.store import Deletion, Heading, Sieve, Sketch
from copydesk.values import Listing, now
from copydesk_persistence.line import frequent
from copydesk_persistence.store import Row, Store, batches, within
from copydesk_persistence.tables.content import item_versions, items

_SCAN_BATCH = 500
_ITEMS = sa.select(*(column for column in items.c if column.name not in ("number", "title")))
_VERSIONS = sa.select(*(column for column in item_versions.c if column.name != "item_id"))
_PUBLICATION = ("published_version", "published_at", "scheduled_version", "scheduled_at")
_STATES = {
    "draft": items.c.published_version.is_(None) & items.c.scheduled_version.is_(None),
    "published": items.c.published_version.is_not(None),
    "scheduled": items.c.scheduled_version.is_not(None),
    "edited": items.c.published_version < items.c.version,
}


def live_within(reach: Reach) -> sa.ColumnElement[bool]:
    # Spelled as in the partial index on paths, or SQLite would not use it.
    return sa.and_(sa.text("NOT deleted"), within(reach, items.c.space, items.c.path))


_IN_SPACE = _ITEMS.where(sa.text("NOT deleted"), items.c.space == sa.bindparam("space"))
_AT_PATH = frequent(_IN_SPACE.where(items.c.path == sa.bindparam("path")))
_AT_PATHS = _IN_SPACE.where(items.c.path.in_(sa.bindparam("paths", expanding=True)))


class SqlContent(Store):
    def by_ids(self, ids: Collection[UUID]) -> dict[UUID, Item]:
        # Locking in one order keeps two applies from waiting for each other.
        queries = (_ITEMS.where(items.c.id.in_(batch)).order_by(items.c.id) for batch in batches(sorted(ids)))
        return {row.id: _item(row) for query in queries for row in self._rows(self._locking(query))}

    def at_paths(self, reach: Reach, paths: Collection[str]) -> dict[str, Item]:
        covered = [path for path in paths if reach.covers(path)]
        if len(covered) == 1:  # As for each page of a sweep.
            rows = list(self._rows(_AT_PATH, space=reach.space, path=covered[0]))
        else:
            rows = [
                row
                for batch in batches(covered)
                for row in self._rows(_AT_PATHS, space=reach.space, paths=batch)
            ]
        return {row.path: _item(row) for row in rows}

    def listing(self, reach: Reach, skip: int, take: int) -> Listing[Item]:
        return self._listing(_ITEMS.where(live_within(reach)).order_by(items.c.path), skip, take, _item)

    def sifted(self, reach: Reach, sieve: Sieve, skip: int, take: int) -> Listing[Item]:
        query = _ITEMS.where(live_within(reach), _STATES.get(sieve.state, sa.true()))
        if sieve.type:
            query = query.where(items.c.type == sieve.type)
        if sieve.text:
            query = query.where((items.c.path + "\n" + items.c.title).icontains(sieve.text, autoescape=True))
        return self._listing(query.order_by(items.c.path), skip, take, _item)

    def paths(self, reach: Reach) -> list[str]:
        query = sa.select(items.c.path).where(live_within(reach)).order_by(items.c.path)
        return list(self._connection.scalars(query).all())

    def scan(self, reach: Reach) -> Iterator[Item]:
        query, last = _ITEMS.where(live_within(reach)).order_by(items.c.path).limit(_SCAN_BATCH), ""
        while rows := self._rows(query.where(items.c.path > last)):
            yield from map(_item, rows)
            last = rows[-1].path

    def headings(self, reach: Reach) -> list[Heading]:
        query = (
            sa.select(items.c.id, items.c.path, items.c.title)
            .where(live_within(reach))
            .order_by(items.c.path)
        )
        return [Heading(*row) for row in self._rows(query)]

    def sketches(self, reach: Reach, fields: Sequence[str]) -> list[Sketch]:
        status = sa.case(*((_STATES[name], name) for name in ("published", "scheduled")), else_="draft")
        query = sa.select(items.c.path, items.c.type, status, *(items.c.fields[name] for name in fields))
        return [
            Sketch(row[0], row[1], row[2], dict(zip(fields, row[3:], strict=True)))
            for row in self._rows(query.where(live_within(reach)).order_by(items.c.path))
        ]

    def save(self, saved: Sequence[Item], action: str, user_id: UUID, change_set_id: UUID | None) -> None:
        # Paths are checked row by row, so pages that swap places must all give theirs up first.
        for batch in batches([item.id for item in saved if item.version > 1] if len(saved) > 1 else []):
            self._connection.execute(items.update().where(items.c.id.in_(batch)).values(deleted=True))
        self._put(items, [_stored(item) for item in saved], "id")
        cause = {"action": action, "user_id": user_id, "change_set_id": change_set_id, "created_at": now()}
        self._add(
            item_versions,
            [
                {
                    "item_id": i.id,
                    "version": i.version,
                    "path": i.path,
                    "deleted": i.deleted,
                    "fields": i.fields,
                }
                | cause
                for i in saved
            ],
        )

    def versions(self, item_id: UUID, skip: int, take: int) -> Listing[ItemVersion]:
        query = _VERSIONS.where(item_versions.c.item_id == item_id).order_by(item_versions.c.version.desc())
        return self._listing(query, skip, take, lambda row: ItemVersion(**row._asdict()))

    def saves(self) -> int:
        return self._connection.execute(sa.select(sa.func.count()).select_from(item_versions)).scalar_one()

    def at_versions(self, wanted: Mapping[UUID, int]) -> dict[UUID, ItemVersion]:
        by_number: dict[int, list[UUID]] = {}
        for item_id, number in wanted.items():
            by_number.setdefault(number, []).append(item_id)
        query, column = _VERSIONS.add_columns(item_versions.c.item_id), item_versions.c
        rows = (
            row._asdict()
            for number, ids in by_number.items()
            for batch in batches(ids)
            for row in self._rows(query.where(column.item_id.in_(batch), column.version == number))
        )
        return {item_id: ItemVersion(**row) for row in rows for item_id in [row.pop("item_id")]}

    def save_publication(self, pages: Sequence[Item]) -> None:
        rows = [
            {"item": page.id} | {name: getattr(page, name) for name in (*_PUBLICATION, "protected")}
            for page in pages
        ]
        if rows:
            self._connection.execute(items.update().where(items.c.id == sa.bindparam("item")), rows)

    def due(self, moment: datetime) -> list[UUID]:
        return [
            row.id
            for row in self._rows(
                sa.select(items.c.id).where(items.c.scheduled_at <= moment, ~items.c.deleted)
            )
        ]

    def binned(self, reach: Reach, skip: int, take: int) -> Listing[Item]:
        query = _ITEMS.where(items.c.deleted, within(reach, items.c.space, items.c.path))
        return self._listing(query.order_by(items.c.path, items.c.number), skip, take, _item)

    def deletions(self, space: str) -> list[Deletion]:
        last = item_versions.c
        query = (
            sa.select(items.c.id, items.c.path, last.action, last.created_at)
            .join(item_versions, (last.item_id == items.c.id) & (last.version == items.c.version))
            .where(items.c.deleted, items.c.space == space)
        )
        return [Deletion(*row) for row in self._rows(query.order_by(items.c.path, items.c.number))]

    def purge(self, ids: Collection[UUID]) -> None:
        self._delete(items.c.id, ids)

    def files_in_use(self) -> set[str]:
        return {
            row.file["digest"] for row in self._rows(sa.select(items.c.file).where(items.c.file.is_not(None)))
        }


def _stored(item: Item) -> dict[str, Any]:
    values = {name: value for name, value in vars(item).items() if name not in _PUBLICATION}
    return values | {"title": item.title, "file": item.file and vars(item.file)}


def _item(row: Row) -> Item:
    values = row._asdict()
    if row.file:
        values["file"] = StoredFile(**row.file)
    return Item(**values)
