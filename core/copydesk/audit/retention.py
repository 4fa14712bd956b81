"""Removing what the policy no longer keeps."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from copydesk.policy import read_policy
from copydesk.runs.run import Event
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

INTERVAL = timedelta(hours=1)
BATCH_SIZE = 1000
PAUSE_SECONDS = 0.1  # The longest that a writer waiting for SQLite sleeps before it looks again.
RUNS_AT_ONCE = 100

_OF_A_REPLY = ("text", "tool.call", "tool.result", "guardrail", "retry", "busy", "progress")
DETAILS = (
    *_OF_A_REPLY,
    *(f"subagent.{each}" for each in (*_OF_A_REPLY, "start", "end")),
    *("items", "item.done", "item.failed", "item.skipped"),
)
"""The bulk of a run's events. The others stay, since retries, books and teams read them."""

_LAST, _LOCK = "cleaned-up-at", "clean-up-lock"


@dataclass(frozen=True, kw_only=True)
class Removed:
    entries: int
    usage_sums: int
    versions: int
    events: int = 0


def clean_up_if_due(database: Database) -> Removed | None:
    """Clean up, unless some process began to within the last hour. Finding that out takes one small read."""
    with database.read() as uow:
        if not _is_due(uow):
            return None
    with database.write() as uow:
        uow.memos.set(_LOCK, "")  # A second process waits here, and then finds that it is too late.
        if not _is_due(uow):
            return None
        uow.memos.set(_LAST, now().isoformat())
    return clean_up(database)


def clean_up(database: Database) -> Removed:
    with database.write() as uow:
        keep = read_policy(uow).retention
        versions = uow.definitions.prune_versions(_ago(keep.version_days), keep.max_versions)
    return Removed(
        entries=in_batches(database, lambda uow, limit: uow.audit.prune(_ago(keep.audit_days), limit)),
        usage_sums=in_batches(database, lambda uow, limit: uow.usage.prune(_ago(keep.usage_days), limit)),
        versions=versions,
        events=_prune_events(database, keep.event_days),
    )


def _prune_events(database: Database, days: int) -> int:
    note = Event("warning", {"message": f"The step-by-step events were removed after {days:,} days."})
    total, run_ids = 0, list[UUID]()
    while True:
        with database.read() as uow:
            run_ids = uow.audit.runs_with_events(
                DETAILS, _ago(days), max(run_ids, default=None), RUNS_AT_ONCE
            )
        if not run_ids:
            return total
        with database.write() as uow:
            total += uow.audit.replace_first_events(run_ids, DETAILS, note)
        total += in_batches(database, functools.partial(_prune_details, run_ids))
        time.sleep(PAUSE_SECONDS)


def _prune_details(run_ids: list[UUID], uow: UnitOfWork, limit: int) -> int:
    return uow.audit.prune_events(run_ids, DETAILS, limit)


def _is_due(uow: UnitOfWork) -> bool:
    last = uow.memos.get(_LAST)
    # A clock that was once far ahead must not put the next clean-up off for as long.
    return last is None or abs(now() - datetime.fromisoformat(last)) >= INTERVAL


def _ago(days: int) -> datetime:
    return now() - timedelta(days=days)


def in_batches(database: Database, prune: Callable[[UnitOfWork, int], int]) -> int:
    """`prune` removes up to so many rows, and says how many."""
    total = 0
    while True:
        with database.write() as uow:
            removed = prune(uow, BATCH_SIZE)
        total += removed
        if removed < BATCH_SIZE:
            return total
        time.sleep(PAUSE_SECONDS)
