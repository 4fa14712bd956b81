import functools
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.audit.queries import UsageQuery
from copydesk.audit.usage import Dimension, Share, Sums
from copydesk.budgets.budget import Spending
from copydesk_persistence.audit import matching
from copydesk_persistence.delegation import DELEGATED, adding_delegated, delegated_rows
from copydesk_persistence.line import frequent
from copydesk_persistence.store import Insert, Row, Select, Store
from copydesk_persistence.tables.delegation import delegated_usage
from copydesk_persistence.tables.records import usage

_KEYS = tuple(column.name for column in usage.primary_key)
_NAMES = ("user_name", "feature_type", "feature_alias", "profile_alias")
_AMOUNTS = ("input_tokens", "output_tokens", "cost", "duration_ms")
_SPENT = sa.select(sa.func.sum(usage.c.input_tokens + usage.c.output_tokens), sa.func.sum(usage.c.cost))
_SUMS = sa.select(
    *(
        sa.func.coalesce(sa.func.sum(usage.c[name]), 0).label(name)
        for name in (*_AMOUNTS, "requests", "failures")
    )
)
_KEY_AND_NAME: dict[Dimension, tuple[str, str]] = {
    "user": ("user_id", "user_name"),
    "agent": ("feature_id", "feature_alias"),
    "profile": ("profile_id", "profile_alias"),
    "provider": ("provider_id", "provider_id"),
    "model": ("model_id", "model_id"),
}


class SqlUsage(Store):
    def add(self, calls: Sequence[AuditEntry]) -> None:
        # Taking the rows in one order keeps two runs from waiting for each other.
        rows = sorted(map(_counted, calls), key=lambda row: [row[key] for key in _KEYS])
        if rows:
            self._connection.execute(_adding(self._insert), rows)
        if delegated := delegated_rows(calls):
            self._connection.execute(adding_delegated(self._insert), delegated)

    def spent_by_user(self, user_id: UUID, since: datetime) -> Spending:
        return self._spent(usage.c.user_id == user_id, since)

    def spent_by_feature(self, feature_id: UUID, since: datetime) -> Spending:
        others = delegated_usage.c
        for_it = self._delegated(others.agent_id == feature_id, others.hour >= since, ~others.is_own)
        return self._spent(usage.c.feature_id == feature_id, since) + for_it

    def spent_as_subagent(self, agent_id: UUID, run_id: UUID) -> Spending:
        return self._delegated(delegated_usage.c.agent_id == agent_id, delegated_usage.c.run_id == run_id)

    def sums(self, query: UsageQuery) -> Sums:
        return _sums(self._connection.execute(_summing(query)).one())

    def sums_by(self, dimension: Dimension, query: UsageQuery) -> list[Share]:
        key, name = _KEY_AND_NAME[dimension]
        named = usage.c[key].label("key"), _latest(name, key).label("name")
        rows = self._rows(_summing(query).add_columns(*named).group_by(usage.c[key]))
        return [Share(str(row.key), row.name, _sums(row)) for row in rows]

    def sums_every(self, step: timedelta, query: UsageQuery) -> dict[datetime, Sums]:
        # The databases share no function that cuts a time down to its day, but both count seconds in UTC.
        seconds = sa.cast(sa.extract("epoch", usage.c.hour), sa.BigInteger)
        start = (seconds - seconds % int(step.total_seconds())).label("start")
        rows = self._rows(_summing(query).add_columns(start).group_by(start).order_by(start))
        return {datetime.fromtimestamp(row.start, UTC): _sums(row) for row in rows}

    def prune(self, before: datetime, limit: int) -> int:
        removed = 0
        for table in usage, delegated_usage:
            old = sa.select(*table.primary_key).where(table.c.hour < before).limit(limit - removed)
            delete = table.delete().where(sa.tuple_(*table.primary_key).in_(old))
            removed += self._connection.execute(delete).rowcount
        return removed

    def _delegated(self, *conditions: sa.ColumnElement[bool]) -> Spending:
        tokens, cost = self._connection.execute(DELEGATED.where(*conditions)).one()
        return Spending(int(tokens or 0), cost or 0)

    def _spent(self, whose: sa.ColumnElement[bool], since: datetime) -> Spending:
        tokens, cost = self._connection.execute(_SPENT.where(whose, usage.c.hour >= since)).one()
        return Spending(int(tokens or 0), cost or 0)


def _summing(query: UsageQuery) -> Select:
    start, end = query.period()
    return _SUMS.where(usage.c.hour >= start, usage.c.hour < end, *matching(usage, query))


def _latest(name: str, key: str) -> sa.ColumnElement[Any]:
    """The name that the row's user, agent or profile had last, so that a renamed one still has one line."""
    if name == key:
        return usage.c[key]
    other = usage.alias().c
    names = sa.select(other[name]).where(other[key] == usage.c[key])
    return names.order_by(other.hour.desc()).limit(1).scalar_subquery()


def _sums(row: Row) -> Sums:
    # PostgreSQL sums integers into decimals, and floats in an order of its own.
    return Sums(
        request_count=int(row.requests),
        success_count=int(row.requests - row.failures),
        failure_count=int(row.failures),
        input_tokens=int(row.input_tokens),
        output_tokens=int(row.output_tokens),
        total_tokens=int(row.input_tokens + row.output_tokens),
        duration_ms=int(row.duration_ms),
        cost=round(float(row.cost), 9),
    )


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
    return frequent(statement.on_conflict_do_update(index_elements=_KEYS, set_=sums | names))
