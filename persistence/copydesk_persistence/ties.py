from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.sources.source import Entry
from copydesk.sources.store import Tie
from copydesk.values import now
from copydesk_persistence.store import Row, Store, batches
from copydesk_persistence.tables.content import items, ties

_tie = ties.c


class SqlTies(Store):
    def stamps(self, origin: str) -> dict[str, str]:
        query = sa.select(_tie.key, _tie.stamp).where(_tie.origin == origin, ~_tie.is_gone)
        return {row.key: row.stamp for row in self._rows(query)}

    def by_keys(self, origin: str, keys: Collection[str]) -> dict[str, Tie]:
        return {tie.base.key: tie for tie in self._where(origin, _tie.key, keys)}

    def by_items(self, origin: str, ids: Collection[UUID]) -> dict[UUID, Tie]:
        return {tie.item_id: tie for tie in self._where(origin, _tie.item_id, ids)}

    def of_item(self, item_id: UUID) -> list[Tie]:
        query = sa.select(ties).where(_tie.item_id == item_id).order_by(_tie.tied_at.desc())
        return [_loaded(row) for row in self._rows(query)]

    def item_ids(self, origin: str) -> list[UUID]:
        return [row.item_id for row in self._rows(sa.select(_tie.item_id).where(_tie.origin == origin))]

    def unsent(self, origin: str) -> dict[UUID, int]:
        has_news = sa.or_(~_tie.in_step, items.c.version > _tie.version)
        query = (
            sa.select(items.c.id, items.c.version)
            .join_from(ties, items)
            .where(_tie.origin == origin, has_news)
        )
        return {row.id: row.version for row in self._rows(query.order_by(items.c.path))}

    def origins(self, space: str) -> list[str]:
        query = (
            sa.select(_tie.origin)
            .join_from(items, ties)
            .where(sa.text("NOT deleted"), items.c.space == space)
        )
        return [row.origin for row in self._rows(query.distinct())]

    def save(self, saved: Sequence[Tie]) -> None:
        for origin in {tie.origin for tie in saved}:
            self._delete(_tie.key, [t.base.key for t in saved if t.origin == origin], _tie.origin == origin)
        self._put(ties, [_stored(tie) for tie in saved], "origin", "item_id")

    def remove(self, origin: str) -> None:
        self._delete(_tie.origin, [origin])

    def _where(self, origin: str, column: sa.Column[Any], values: Collection[Any]) -> Iterator[Tie]:
        for batch in batches(values):
            yield from map(
                _loaded, self._rows(sa.select(ties).where(_tie.origin == origin, column.in_(batch)))
            )


def _stored(tie: Tie) -> dict[str, Any]:
    base = vars(tie.base) | {"publish_at": tie.base.publish_at and tie.base.publish_at.isoformat()}
    del base["empty_fields"]
    return vars(tie) | {"key": base.pop("key"), "stamp": base.pop("stamp"), "base": base, "tied_at": now()}


def _loaded(row: Row) -> Tie:
    values, moment = row._asdict(), row.base["publish_at"]
    del values["tied_at"]
    base = row.base | {"publish_at": moment and datetime.fromisoformat(moment)}
    values["base"] = Entry(key=values.pop("key"), stamp=values.pop("stamp"), **base)
    return Tie(**values)
