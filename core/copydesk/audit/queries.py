"""What can be asked of the audit log and of the sums of usage."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated, Literal
from uuid import UUID

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.values import now

DEFAULT_DAYS = 30
_EARLIEST, _LATEST = datetime(1970, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)

Text = Annotated[str | None, Length(max=1000)]
Moment = Annotated[datetime | None, "In UTC unless it names a zone."]
# Copydesk never writes PartialSuccess, but a client of Umbraco.AI may ask for it.
Status = Literal["Running", "Succeeded", "Failed", "Cancelled", "Blocked", "PartialSuccess"]


@dataclass(frozen=True, kw_only=True)
class CallFilter:
    """Each field that is set must equal the entry's or the sum's own."""

    user_id: UUID | None = None
    feature_id: Annotated[UUID | None, "An agent's or a prompt's id."] = None
    profile_id: UUID | None = None
    provider_id: Text = None
    model_id: Text = None


@dataclass(frozen=True, kw_only=True)
class AuditQuery(CallFilter):
    kind: Literal["model", "tool", "change"] | None = None
    action: Text = None
    status: Status | None = None
    run_id: UUID | None = None
    entity_type: Text = None
    entity_id: Text = None
    from_date: Moment = None
    to_date: Moment = None
    search_text: Annotated[Text, "Part of the action, agent, model, error, or changed path or alias."] = None


@dataclass(frozen=True, kw_only=True)
class CallQuery:
    """Which of one run's entries are wanted."""

    item: str = ""
    kind: Literal["model", "tool"] | None = None
    only_troubled: bool = False
    """Those that did not succeed, and those in which a guardrail acted."""


@dataclass(frozen=True, kw_only=True)
class UsageQuery(CallFilter):
    from_: Annotated[Moment, f"Default: {DEFAULT_DAYS} days before `to`."] = None
    to: Annotated[Moment, "Default: now."] = None

    def period(self) -> tuple[datetime, datetime]:
        """The start is moved back to the full hour, because usage is kept by the hour."""
        end = in_utc(self.to or now())
        start = in_utc(self.from_) if self.from_ else end - timedelta(days=DEFAULT_DAYS)
        if start > end:
            raise schemas.invalid(
                "The period", {"from": ["Must not be after `to`, which is now unless set."]}
            )
        return start.replace(minute=0, second=0, microsecond=0), end


def in_utc(moment: datetime) -> datetime:
    """A time near the year 1 or 9999 is moved inwards, where no change of zone can overflow."""
    aware = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return min(max(aware, _EARLIEST), _LATEST).astimezone(UTC)
