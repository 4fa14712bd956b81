import dataclasses
import typing
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from flask import Response, jsonify

from copydesk.audit.entries import AuditEntry
from copydesk.audit.queries import AuditQuery, UsageQuery
from copydesk.audit.standings import Standing
from copydesk.audit.usage import Dimension, Granularity, UsagePoint, UsageShare, UsageSummary
from copydesk.audit.views import AuditDetail, AuditItem
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes, is_for_umbraco
from copydesk_web.context import actor, site

routes = Routes("audit", __name__, description="What happened, and what it cost.", scopes=("chat", "admin"))


@dataclass(frozen=True, kw_only=True)
class _Entries(AuditQuery, Paging):
    pass


@dataclass(frozen=True, kw_only=True)
class _Series(UsageQuery):
    granularity: Annotated[Granularity | None, "Default: Hourly for up to a week, then Daily."] = None


@routes.on("GET", "/audit-logs")
@routes.query(_Entries)
@routes.lists(AuditItem)
def listing(wanted: _Entries) -> Listing[AuditEntry]:
    """List entries, newest first."""
    if is_for_umbraco():  # Its clients take every entry for a model call.
        wanted = dataclasses.replace(wanted, kind=wanted.kind or "model")
    return site().audit.listing(actor(), wanted, wanted.skip, wanted.take)


@routes.on("GET", "/audit-logs/<uuid:entry_id>")
@routes.gives(AuditDetail)
def read(entry_id: UUID) -> AuditEntry:
    """Read an entry, with what was sent and received."""
    return site().audit.get(actor(), entry_id)


@routes.on("POST", "/audit-logs/cleanup")
@routes.documents(200, {"type": "integer"})
def clean_up() -> Response:
    """Remove what the policy no longer keeps, and return the number of entries removed."""
    return jsonify(site().audit.clean_up(actor()).entries)


@routes.on("GET", "/analytics/usage-summary")
@routes.query(UsageQuery)
@routes.gives(UsageSummary)
def summary(wanted: UsageQuery) -> UsageSummary:
    """Sum up your model calls. An admin sees everyone's."""
    return site().audit.analytics.summary(actor(), wanted)


@routes.on("GET", "/analytics/usage-time-series")
@routes.query(_Series)
@routes.gives(UsagePoint, many=True)
def time_series(wanted: _Series) -> list[UsagePoint]:
    """Sum up each hour or day that had a model call."""
    return site().audit.analytics.time_series(actor(), wanted, wanted.granularity)


def _add_breakdown(dimension: Dimension) -> None:
    def breakdown(wanted: UsageQuery) -> list[UsageShare]:
        return site().audit.analytics.breakdown(actor(), wanted, dimension)

    breakdown.__name__ = f"usage_by_{dimension}"
    breakdown.__doc__ = f"Sum up each {dimension}'s model calls, the busiest first."
    view = routes.query(UsageQuery)(routes.gives(UsageShare, many=True)(breakdown))
    routes.on("GET", f"/analytics/usage-by-{dimension}")(view)


for _dimension in typing.get_args(Dimension):
    _add_breakdown(_dimension)


@routes.on("GET", "/analytics/budgets")
@routes.query(Paging)
@routes.lists(Standing)
def budgets(paging: Paging) -> Listing[Standing]:
    """Show your budget and what is spent of it. An admin sees every user's and agent's."""
    return site().audit.analytics.budgets(actor(), paging.skip, paging.take)
