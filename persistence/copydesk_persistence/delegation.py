"""The sums that hold a subagent to the budgets of the agents that it works for."""

import functools
from collections.abc import Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.audit.entries import WORKING_FOR, AuditEntry
from copydesk_persistence.store import Insert
from copydesk_persistence.tables.delegation import delegated_usage

_KEYS = tuple(column.name for column in delegated_usage.primary_key)
DELEGATED = sa.select(sa.func.sum(delegated_usage.c.tokens), sa.func.sum(delegated_usage.c.cost))


def delegated_rows(calls: Sequence[AuditEntry]) -> list[dict[str, Any]]:
    """In one order, which keeps two runs from waiting for each other."""
    rows = (
        {
            "agent_id": agent_id,
            "hour": call.start_time.replace(minute=0, second=0, microsecond=0),
            "run_id": call.run_id,
            "is_own": agent_id == call.feature_id,
            "tokens": call.total_tokens,
            "cost": call.cost,
        }
        for call in calls
        if WORKING_FOR in call.details
        for agent_id in (call.feature_id, *map(UUID, call.details[WORKING_FOR]))
    )
    return sorted(rows, key=lambda row: [row[key] for key in _KEYS])


@functools.cache
def adding_delegated(insert: Insert) -> Any:
    statement = insert(delegated_usage)
    sums = {name: delegated_usage.c[name] + statement.excluded[name] for name in ("tokens", "cost")}
    return statement.on_conflict_do_update(index_elements=_KEYS, set_=sums)
