from dataclasses import dataclass
from uuid import UUID

from copydesk.values import Listing
from copydesk.webhooks.announcement import Announcement, AnnouncementStatus
from copydesk.webhooks.service import Requeued
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site

routes = Routes("announcements", __name__, description="What webhooks were sent.", scopes=("admin",))


@dataclass(frozen=True, kw_only=True)
class _ByStatus(Paging):
    status: AnnouncementStatus | None = None


@routes.on("GET", "/webhooks/<key>/announcements")
@routes.query(_ByStatus)
@routes.lists(Announcement)
def log(asked: _ByStatus, key: str) -> Listing[Announcement]:
    """List a webhook's announcements, newest first."""
    return site().webhooks.log(actor(), key, asked.status, asked.skip, asked.take)


@routes.on("POST", "/webhooks/<key>/test")
@routes.gives(Announcement)
def test(key: str) -> Announcement:
    """Send a test now. The answer says how it went."""
    return site().webhooks.test(actor(), key)


@routes.on("POST", "/webhooks/<key>/retry")
@routes.gives(Requeued, 202)
def retry_all(key: str) -> Requeued:
    """Send all that has not arrived, with no more pause, even what was given up."""
    return site().webhooks.retry(actor(), key)


@routes.on("POST", "/webhooks/<key>/announcements/<uuid:announcement_id>/retry")
@routes.gives(Requeued, 202)
def retry(key: str, announcement_id: UUID) -> Requeued:
    """Send one announcement again, with the same id."""
    return site().webhooks.retry(actor(), key, announcement_id)
