from collections.abc import Collection, Mapping
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.reach import Reach
from copydesk.content.store import Purpose
from copydesk_persistence.content import live_within
from copydesk_persistence.store import Store
from copydesk_persistence.tables.content import backlog, items

_DONE = backlog.delete().where(*(column == sa.bindparam(f"its_{column.name}") for column in backlog.c))


class SqlBacklog(Store):
    def add(self, purposes: Collection[Purpose], versions: Mapping[UUID, int]) -> None:
        rows = [
            {"purpose": purpose, "item_id": item_id, "version": version}
            for purpose in purposes
            for item_id, version in versions.items()
        ]
        self._put(backlog, rows, "purpose", "item_id")

    def add_all(self, purpose: Purpose) -> None:
        live = sa.select(sa.literal(purpose), items.c.id, items.c.version).where(~items.c.deleted)
        self._connection.execute(self._insert(backlog).from_select(backlog.c, live).on_conflict_do_nothing())

    def next(self, purpose: Purpose, take: int) -> dict[UUID, int]:
        query = sa.select(backlog).where(backlog.c.purpose == purpose).limit(take)
        return {row.item_id: row.version for row in self._rows(query)}

    def done(self, purpose: Purpose, versions: Mapping[UUID, int]) -> None:
        if versions:
            rows = [{"its_purpose": purpose, "its_item_id": i, "its_version": v} for i, v in versions.items()]
            self._connection.execute(_DONE, rows)

    def count(self, purpose: Purpose, reach: Reach | None = None) -> int:
        query = sa.select(sa.func.count()).select_from(backlog).where(backlog.c.purpose == purpose)
        if reach:
            query = query.join(items, items.c.id == backlog.c.item_id).where(live_within(reach))
        return self._connection.execute(query).scalar_one()
