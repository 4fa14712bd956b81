from typing import get_args

import sqlalchemy as sa

from copydesk.content.store import Purpose
from copydesk.monitoring.store import Unfinished
from copydesk.runs.run import RunStatus
from copydesk_persistence.store import Store
from copydesk_persistence.tables.content import backlog
from copydesk_persistence.tables.definitions import definitions
from copydesk_persistence.tables.runs import run_events, runs
from copydesk_persistence.tables.webhooks import announcements

_run, _event, _announced = runs.c, run_events.c, announcements.c


class SqlWorkload(Store):
    def unfinished(self, at_most: int) -> Unfinished:
        left = sa.func.sum(_run.total - _run.done - _run.failed - _run.skipped).label("left")
        unfinished = sa.select(_run.status, sa.func.count().label("runs"), left).where(
            _run.finished_at.is_(None)
        )
        rows = self._rows(unfinished.group_by(_run.status))
        # A run that has been answered or handed back waits since then, not since it was made.
        queued_at = sa.select(_event.created_at).where(_event.run_id == _run.id, _event.type == "run.queued")
        latest = queued_at.order_by(_event.number.desc()).limit(1).scalar_subquery()
        oldest = sa.select(sa.func.min(sa.func.coalesce(latest, _run.created_at))).where(
            _run.finished_at.is_(None), _run.status == RunStatus.QUEUED
        )
        # Naming the webhooks lets the index pass over all that has been sent.
        of_webhooks = _announced.webhook_id.in_(sa.select(definitions.c.id))
        return Unfinished(
            runs={row.status: row.runs for row in rows},
            queued_since=self._connection.scalar(oldest),
            items=sum(int(row.left) for row in rows),
            backlog={each: self._count(at_most, backlog.c.purpose == each) for each in get_args(Purpose)},
            webhooks=self._count(at_most, of_webhooks, _announced.status == "waiting"),
        )

    def _count(self, at_most: int, *conditions: sa.ColumnElement[bool]) -> int:
        some = sa.select(sa.literal(1)).where(*conditions).limit(at_most).subquery()
        return self._connection.execute(sa.select(sa.func.count()).select_from(some)).scalar_one()
