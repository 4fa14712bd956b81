from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from typing import Protocol
from uuid import UUID

from copydesk.audit.entries import AuditEntry
from copydesk.audit.queries import AuditQuery, CallQuery, UsageQuery
from copydesk.audit.usage import Dimension, Share, Sums
from copydesk.budgets.budget import Spending
from copydesk.runs.run import Event
from copydesk.values import Listing


class AuditStore(Protocol):
    def save(self, entries: Sequence[AuditEntry]) -> None:
        """Add each entry, or replace the one that has its id."""

    def abandon(self, run_id: UUID) -> None:
        """Mark as failed the calls that a dead process left running."""

    def by_id(self, entry_id: UUID) -> AuditEntry | None: ...

    def listing(self, query: AuditQuery, skip: int, take: int) -> Listing[AuditEntry]:
        """Newest first, without snapshots."""

    def of_run(self, run_id: UUID, query: CallQuery, skip: int, take: int) -> Listing[AuditEntry]:
        """Oldest first, with snapshots."""

    def events(self, run_id: UUID, types: Collection[str], take: int) -> list[Event]:
        """The first of the run's events that have these types."""

    def shown_arguments(self, run_id: UUID, among: Collection[str]) -> set[str]:
        """Those that are, letter for letter, the arguments in one of the run's `tool.call` events."""

    def prune(self, before: datetime, limit: int) -> int:
        """Remove up to `limit` older entries, and say how many."""

    def runs_with_events(
        self, types: Collection[str], ended_before: datetime, after: UUID | None, take: int
    ) -> list[UUID]:
        """In the order of their ids. Not the turns of a conversation, which is shown from their events."""

    def replace_first_events(self, run_ids: Collection[UUID], types: Collection[str], event: Event) -> int:
        """In each run that is still ended, the first that has one of these types. Says how many."""

    def prune_events(self, run_ids: Collection[UUID], types: Collection[str], limit: int) -> int:
        """Remove up to `limit` of those, and say how many. A run's last stays: the next is numbered by it."""


class UsageStore(Protocol):
    """Model calls summed by the hour. The sums outlive the audit log's entries."""

    def add(self, calls: Sequence[AuditEntry]) -> None:
        """Count finished model calls. Give each only once."""

    def spent_by_user(self, user_id: UUID, since: datetime) -> Spending: ...

    def spent_by_feature(self, feature_id: UUID, since: datetime) -> Spending:
        """With what its subagents have spent for it."""

    def spent_as_subagent(self, agent_id: UUID, run_id: UUID) -> Spending: ...

    def sums(self, query: UsageQuery) -> Sums: ...

    def sums_by(self, dimension: Dimension, query: UsageQuery) -> list[Share]:
        """In no order."""

    def sums_every(self, step: timedelta, query: UsageQuery) -> dict[datetime, Sums]:
        """By the start of each hour or day that has any, oldest first."""

    def prune(self, before: datetime, limit: int) -> int:
        """Remove up to `limit` older sums, and say how many."""
