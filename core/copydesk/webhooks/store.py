from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.content.items import Item
from copydesk.values import Listing
from copydesk.webhooks.announcement import Announcement, AnnouncementStatus


class WebhookStore(Protocol):
    """Announcements, sent and waiting. They go when their webhook does."""

    def defined(self) -> list[UUID]:
        """Every webhook. In a writing unit of work, none of them can be deleted until it ends."""

    def former_paths(self, pages: Collection[Item]) -> dict[UUID, str]:
        """The path that each had one version earlier, if it had such a version."""

    def add(self, new: Sequence[Announcement]) -> None: ...

    def save(self, announcement: Announcement, webhook_version: int) -> None:
        """Store how it stands after an attempt with that version of its webhook, unless it is gone."""

    def next_due(self, webhook_id: UUID, moment: datetime) -> Announcement | None:
        """The oldest that waits, if its time has come or its webhook has changed since its last attempt."""

    def with_due(self, moment: datetime) -> list[UUID]:
        """The webhooks that have a `next_due`."""

    def listing(
        self, webhook_id: UUID, status: AnnouncementStatus | None, skip: int, take: int
    ) -> Listing[Announcement]:
        """Newest first."""

    def requeue(self, webhook_id: UUID, announcement_id: UUID | None, moment: datetime) -> int:
        """Make one, or all changes that are not sent, due as if new, in their old order. Counts them."""

    def prune(self, before: datetime, limit: int) -> int:
        """Remove up to `limit` that no longer wait and were last attempted earlier, and say how many."""
