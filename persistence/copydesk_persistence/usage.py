import functools
from collections.abc import Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.budgets.budget import Spending
from copydesk_persistence.store import Insert, Store
from copydesk_persistence.tables import usage

_KEYS = tuple(column.name for column in usage.primary_key)
_NAMES = ("user_name", "feature_type", "feature_alias", "profile_alias")
_AMOUNTS = ("input_tokens", "output_tokens", "cost", "duration_ms")
_SPENT = sa.select(sa.func.sum(usage.c.input_tokens + usage.c.output_tokens), sa.func.sum(usage.c.cost))


class SqlUsage(Store):
    def add(self, calls: Sequence[AuditEntry]) -> None:
        # Taking the rows in one order keeps two runs from waiting for each other.
        rows = sorted(map(_counted, calls), key=lambda row: [row[key] for key in _KEYS])
        if rows:
            self._connection.execute(_adding(self._insert), rows)

    def spent_by_user(self, user_id: UUID, since: datetime) -> Spending:
        return self._spent(usage.c.user_id == user_id, since)

    def spent_by_feature(self, feature_id: UUID, since: datetime) -> Spending:
        return self._spent(usage.c.feature_id == feature_id, since)

    def _spent(self, whose: sa.ColumnElement[bool], since: datetime) -> Spending:
        tokens, cost = self._connection.execute(_SPENT.where(whose, usage.c.hour >= since)).one()
        return Spending(int(tokens or 0), cost or 0)


def _counted(call: AuditEntry) -> dict[str, Any]:
    return {name: getattr(call, name) for name in (*_KEYS, *_NAMES, *_AMOUNTS) if name != "hour"} | {
        "hour": call.start_time.replace(minute=0, second=0, microsecond=0),
        "requests": 1,
        "failures": int(call.status is not AuditStatus.SUCCEEDED),
    }


@functools.cache
def _adding(insert: Insert) -> Any:
    statement = insert(usage)
    sums = {name: usage.c[name] + statement.excluded[name] for name in (*_AMOUNTS, "requests", "failures")}
    names = {name: statement.excluded[name] for name in _NAMES}
    return statement.on_conflict_do_update(index_elements=_KEYS, set_=sums | names)
