"""One message to one webhook, and what becomes of it after each attempt."""

import dataclasses
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Annotated, Any, Literal
from uuid import UUID, uuid4

from copydesk.values import Fields, now

AnnouncementStatus = Literal["waiting", "sent", "failed"]

TEST_EVENT = "webhook.test"
PATIENCE = timedelta(days=3)
FIRST_PAUSE_SECONDS = 5
MAX_PAUSE_SECONDS = 3600
MAX_RETRY_AFTER_SECONDS = 86_400


@dataclass(frozen=True, kw_only=True)
class Announcement:
    id: Annotated[UUID, "Sent as `webhook-id`, the same at each attempt."] = field(default_factory=uuid4)
    webhook_id: UUID
    event: str
    payload: dict[str, Any]
    status: AnnouncementStatus = "waiting"
    queued_at: Annotated[datetime, "When it was made, or last sent again by hand."]
    attempts: int = 0
    attempted_at: datetime | None = None
    due_at: Annotated[datetime | None, "The earliest time of the next attempt."]
    http_status: int | None = None
    reason: Annotated[str | None, "Why the last attempt failed."] = None


@dataclass(frozen=True)
class Outcome:
    """How an attempt ended. It succeeded if there is no reason."""

    reason: str | None
    http_status: int | None = None
    retry_after: float = 0


def new_announcements(
    webhook_id: UUID, event: str, parts: Sequence[list[Fields]], change_set_id: UUID | None = None
) -> list[Announcement]:
    """One for each part of an event's items."""
    moment, cause = now(), change_set_id and str(change_set_id)

    def announcement(number: int, items: list[Fields]) -> Announcement:
        data = {"changeSetId": cause, "part": number, "parts": len(parts), "items": items}
        payload = {"type": event, "timestamp": moment.isoformat(), "data": data}
        return Announcement(
            webhook_id=webhook_id, event=event, payload=payload, queued_at=moment, due_at=moment
        )

    return [announcement(number, items) for number, items in enumerate(parts, 1)]


def settled(announcement: Announcement, outcome: Outcome, moment: datetime) -> Announcement:
    """After an attempt that is its last."""
    return dataclasses.replace(
        announcement,
        status="failed" if outcome.reason else "sent",
        attempts=announcement.attempts + 1,
        attempted_at=moment,
        due_at=None,
        http_status=outcome.http_status,
        reason=outcome.reason,
    )


def attempted(announcement: Announcement, outcome: Outcome, moment: datetime) -> Announcement:
    """After an attempt that is repeated if there is hope."""
    after = settled(announcement, outcome, moment)
    if after.status == "sent":
        return after
    if outcome.http_status == HTTPStatus.GONE:
        return dataclasses.replace(after, reason=f"Given up, as the receiver wants no more. {after.reason}")
    if moment - after.queued_at >= PATIENCE:
        return dataclasses.replace(after, reason=f"Given up after {PATIENCE.days} days. {after.reason}")
    backoff = min(FIRST_PAUSE_SECONDS * 2**announcement.attempts, MAX_PAUSE_SECONDS) * random.uniform(0.9, 1)
    pause = max(backoff, min(outcome.retry_after, MAX_RETRY_AFTER_SECONDS))
    return dataclasses.replace(after, status="waiting", due_at=moment + timedelta(seconds=pause))
