"""Removing what the policy no longer keeps."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta

from copydesk.policy import read_policy
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

INTERVAL = timedelta(hours=1)
BATCH_SIZE = 1000
PAUSE_SECONDS = 0.1  # The longest that a writer waiting for SQLite sleeps before it looks again.

_LAST, _LOCK = "cleaned-up-at", "clean-up-lock"


@dataclass(frozen=True, kw_only=True)
class Removed:
    entries: int
    usage_sums: int
    versions: int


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
        entries=_in_batches(database, lambda uow: uow.audit.prune(_ago(keep.audit_days), BATCH_SIZE)),
        usage_sums=_in_batches(database, lambda uow: uow.usage.prune(_ago(keep.usage_days), BATCH_SIZE)),
        versions=versions,
    )


def _is_due(uow: UnitOfWork) -> bool:
    last = uow.memos.get(_LAST)
    # A clock that was once far ahead must not put the next clean-up off for as long.
    return last is None or abs(now() - datetime.fromisoformat(last)) >= INTERVAL


def _ago(days: int) -> datetime:
    return now() - timedelta(days=days)


def _in_batches(database: Database, prune: Callable[[UnitOfWork], int]) -> int:
    total = 0
    while True:
        with database.write() as uow:
            removed = prune(uow)
        total += removed
        if removed < BATCH_SIZE:
            return total
        time.sleep(PAUSE_SECONDS)
