from collections.abc import Collection, Sequence
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.items import Item
from copydesk.values import Listing
from copydesk.webhooks.announcement import TEST_EVENT, Announcement, AnnouncementStatus
from copydesk.webhooks.webhook import WEBHOOK
from copydesk_persistence.store import Row, Store, batches
from copydesk_persistence.tables.content import item_versions, items
from copydesk_persistence.tables.definitions import definitions
from copydesk_persistence.tables.webhooks import announcements

_column = announcements.c
_PROGRESS = ("status", "attempts", "attempted_at", "due_at", "http_status", "reason")

_ANNOUNCEMENTS = sa.select(*(column for column in _column if column.name in Announcement.__annotations__))
_DEFINED = sa.select(definitions.c.id).where(definitions.c.kind == WEBHOOK.name)
_DEFINED_AND_KEPT = _DEFINED.with_for_update(read=True, key_share=True)

_queue = announcements.alias("queue").c
_OLDEST_WAITING = (
    sa.select(_queue.number)
    .where(_queue.webhook_id == definitions.c.id, _queue.status == "waiting")
    .order_by(_queue.number)
    .limit(1)
    .correlate(definitions)
    .scalar_subquery()
)
_DUE = _ANNOUNCEMENTS.join_from(definitions, announcements, _column.number == _OLDEST_WAITING).where(
    definitions.c.kind == WEBHOOK.name,
    (_column.due_at <= sa.bindparam("moment")) | (_column.attempted_version != definitions.c.version),
)
_NEXT_DUE = _DUE.where(definitions.c.id == sa.bindparam("webhook"))
_WITH_DUE = _DUE.with_only_columns(definitions.c.id)

_FORMER_PATHS = sa.select(items.c.id, item_versions.c.path).join(
    item_versions, (item_versions.c.item_id == items.c.id) & (item_versions.c.version == items.c.version - 1)
)


class SqlWebhooks(Store):
    def defined(self) -> list[UUID]:
        return [row.id for row in self._rows(_DEFINED_AND_KEPT if self._writing else _DEFINED)]

    def former_paths(self, pages: Collection[Item]) -> dict[UUID, str]:
        ids = [page.id for page in pages if page.version > 1]
        queries = (_FORMER_PATHS.where(items.c.id.in_(batch)) for batch in batches(ids))
        return {row.id: row.path for query in queries for row in self._rows(query)}

    def add(self, new: Sequence[Announcement]) -> None:
        self._add(announcements, [vars(each) for each in new])

    def save(self, announcement: Announcement, webhook_version: int) -> None:
        progress = {name: getattr(announcement, name) for name in _PROGRESS}
        # One that was queued again during the attempt stays so.
        same = (_column.id == announcement.id) & (_column.queued_at == announcement.queued_at)
        self._connection.execute(
            announcements.update().where(same).values(attempted_version=webhook_version, **progress)
        )

    def next_due(self, webhook_id: UUID, moment: datetime) -> Announcement | None:
        row = self._row(_NEXT_DUE, webhook=webhook_id, moment=moment)
        return _announcement(row) if row else None

    def with_due(self, moment: datetime) -> list[UUID]:
        return [row.id for row in self._rows(_WITH_DUE, moment=moment)]

    def listing(
        self, webhook_id: UUID, status: AnnouncementStatus | None, skip: int, take: int
    ) -> Listing[Announcement]:
        query = _ANNOUNCEMENTS.where(_column.webhook_id == webhook_id).order_by(_column.number.desc())
        return self._listing(
            query.where(_column.status == status) if status else query, skip, take, _announcement
        )

    def requeue(self, webhook_id: UUID, announcement_id: UUID | None, moment: datetime) -> int:
        unsent = (_column.status != "sent") & (_column.event != TEST_EVENT)
        chosen = _column.id == announcement_id if announcement_id else unsent
        update = announcements.update().where(_column.webhook_id == webhook_id, chosen)
        afresh = update.values(status="waiting", attempts=0, queued_at=moment, due_at=moment)
        return self._connection.execute(afresh).rowcount

    def prune(self, before: datetime, limit: int) -> int:
        old = sa.select(_column.number).where(_column.status != "waiting", _column.attempted_at < before)
        return self._connection.execute(
            announcements.delete().where(_column.number.in_(old.limit(limit)))
        ).rowcount


def _announcement(row: Row) -> Announcement:
    return Announcement(**row._asdict())
