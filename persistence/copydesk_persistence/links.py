from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.reach import Reach
from copydesk.links.store import Holder, Indexed, StoredOutline
from copydesk_persistence.content import live_within
from copydesk_persistence.store import Row, Select, Store, batches, within
from copydesk_persistence.tables.content import item_versions, items, ties
from copydesk_persistence.tables.links import (
    ADDRESS,
    NAME,
    UNREAD,
    link_addresses,
    link_names,
    link_outlines,
    link_staged,
)

_SCAN_BATCH = 500
_address, _version, _staged = link_addresses.c, item_versions.c, link_staged.c
_OUTLINES = sa.select(items.c.id, items.c.path, link_outlines.c.document).join_from(items, link_outlines)
_HOLDERS = sa.select(_address.key, _address.rank, items.c.id, items.c.path).join_from(link_addresses, items)
_STAGED = sa.select(_staged.item_id).where(
    _staged.set_id == sa.bindparam("set"),
    _staged.kind == sa.bindparam("kind"),
    _staged.key.in_(sa.bindparam("keys", expanding=True)),
)


class SqlLinks(Store):
    def save(self, pages: Sequence[Indexed]) -> None:
        # The lock holds off a purge, and no edit.
        there = sa.select(items.c.id).with_for_update(read=True, key_share=True).order_by(items.c.id)
        ids = {row.id for row in self._among(there, items.c.id, [page.item_id for page in pages])}
        pages = [page for page in pages if page.item_id in ids]
        for table in link_outlines, link_addresses, link_names:
            self._delete(table.c.item_id, ids)
        self._add(
            link_outlines, [{"item_id": p.item_id, "document": p.document} for p in pages if p.document]
        )
        self._add(link_names, [{"item_id": p.item_id, "name": name} for p in pages for name in p.names])
        self._add(
            link_addresses,
            [
                {"space": page.space, "key": key, "item_id": page.item_id, "rank": int(rank)}
                for page in pages
                for key, rank in page.claims.items()
            ],
        )

    def holders(self, space: str, keys: Collection[str]) -> dict[str, list[Holder]]:
        found = defaultdict(list)
        for key, *holder in self._among(_HOLDERS.where(_address.space == space), _address.key, keys):
            found[key].append(Holder(*holder))
        return found

    def keys_from(self, space: str, prefix: str) -> dict[str, int]:
        query = (
            sa.select(_address.key, sa.func.count()).where(_starting(space, prefix)).group_by(_address.key)
        )
        return {row[0]: row[1] for row in self._rows(query.order_by(_address.key))}

    def has_key_from(self, reach: Reach, prefix: str, highest_rank: int) -> bool:
        is_reached = sa.exists().where(
            items.c.id == _address.item_id, within(reach, items.c.space, items.c.path)
        )
        query = sa.select(_address.key).where(
            _starting(reach.space, prefix), _address.rank <= int(highest_rank), is_reached
        )
        return self._row(query.limit(1)) is not None

    def outlines(self, ids: Collection[UUID]) -> list[StoredOutline]:
        return [StoredOutline(*row) for row in self._among(_OUTLINES, items.c.id, ids)]

    def scan(self, reach: Reach) -> Iterator[list[StoredOutline]]:
        query, last = _OUTLINES.where(live_within(reach)).order_by(items.c.path).limit(_SCAN_BATCH), ""
        while rows := self._rows(query.where(items.c.path > last)):
            yield [StoredOutline(*row) for row in rows]
            last = rows[-1].path

    def naming(self, reach: Reach, names: Collection[str]) -> set[UUID]:
        query = sa.select(items.c.id).join_from(link_names, items)
        query = query.where(within(reach, items.c.space, items.c.path))
        return {row.id for row in self._among(query, link_names.c.name, names)}

    def former_paths(self, ids: Collection[UUID]) -> dict[UUID, list[str]]:
        query = (
            sa.select(_version.item_id, _version.path)
            .join_from(item_versions, items)
            .where(_version.path != items.c.path)
            .group_by(_version.item_id, _version.path)
            .order_by(sa.func.max(_version.version).desc())
        )
        found = defaultdict(list)
        for row in self._among(query, _version.item_id, ids):
            found[row.item_id].append(row.path)
        return found

    def post_ids(self, ids: Collection[UUID]) -> dict[UUID, str]:
        query = sa.select(ties.c.item_id, ties.c.key).where(ties.c.origin.startswith("wordpress:"))
        rows = self._among(query, ties.c.item_id, ids)
        return {row.item_id: number for row in rows if (number := row.key.rpartition(":")[2]).isdigit()}

    def staged_unread(self, set_id: UUID) -> set[UUID]:
        return self._staged(set_id, UNREAD, [""])

    def save_staged(self, set_id: UUID, ids: Collection[UUID], pages: Sequence[Indexed]) -> None:
        self._delete(_staged.item_id, ids, _staged.set_id == set_id)
        self._add(
            link_staged,
            [
                {"set_id": set_id, "kind": kind, "key": key, "item_id": page.item_id}
                for page in pages
                for kind, keys in ((ADDRESS, page.claims), (NAME, page.names))
                for key in keys
            ],
        )

    def staged_claiming(self, set_id: UUID, keys: Collection[str]) -> set[UUID]:
        return self._staged(set_id, ADDRESS, keys)

    def staged_naming(self, set_id: UUID, names: Collection[str]) -> set[UUID]:
        return self._staged(set_id, NAME, names)

    def _staged(self, set_id: UUID, kind: str, keys: Collection[str]) -> set[UUID]:
        return {
            row.item_id
            for batch in batches(keys)
            for row in self._rows(_STAGED, set=set_id, kind=kind, keys=batch)
        }

    def _among(self, query: Select, column: sa.Column[Any], values: Collection[Any]) -> Iterator[Row]:
        return (row for batch in batches(values) for row in self._rows(query.where(column.in_(batch))))


def _starting(space: str, prefix: str) -> sa.ColumnElement[bool]:
    beyond = prefix[:-1] + chr(ord(prefix[-1]) + 1)
    return sa.and_(_address.space == space, _address.key >= prefix, _address.key < beyond)
