from collections.abc import Sequence
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.audit.entries import AuditEntry
from copydesk.budgets.budget import Spending


class AuditStore(Protocol):
    def save(self, entries: Sequence[AuditEntry]) -> None:
        """Add each entry, or replace the one that has its id."""

    def abandon(self, run_id: UUID) -> None:
        """Mark as failed the calls that a dead process left running."""


class UsageStore(Protocol):
    """Model calls summed by the hour. The sums outlive the audit log's entries."""

    def add(self, calls: Sequence[AuditEntry]) -> None:
        """Count finished model calls. Give each only once."""

    def spent_by_user(self, user_id: UUID, since: datetime) -> Spending: ...

    def spent_by_feature(self, feature_id: UUID, since: datetime) -> Spending: ...
