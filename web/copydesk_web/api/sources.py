from dataclasses import dataclass
from typing import Annotated, Any, Literal

from copydesk.accounts.actor import Right
from copydesk.describing import json_schema
from copydesk.sources.report import SIDES, SyncReport
from copydesk.sources.service import SourceStatus
from copydesk_web.api.routing import Routes
from copydesk_web.context import actor, site

routes = Routes("syncs", __name__, description="Pulling from and pushing to sources.", scopes=("admin",))


@dataclass(frozen=True, kw_only=True)
class SyncRequest:
    prefer: Annotated[Literal["source", "copydesk"] | None, "Who wins where both changed one thing."] = None


@dataclass(frozen=True, kw_only=True)
class OfferedSource:
    id: str
    name: str
    is_knowledge: bool
    settings_schema: dict[str, Any]


@routes.on("GET", "/source-types")
@routes.gives(OfferedSource, many=True)
def types() -> list[OfferedSource]:
    """List the kinds of source that can be connected."""
    actor().require(Right.ADMINISTER)
    return [
        OfferedSource(
            id=t.id, name=t.name, is_knowledge=t.is_knowledge, settings_schema=json_schema(t.settings)
        )
        for t in site().registry.sources.values()
    ]


@routes.on("GET", "/sources/<key>/status")
@routes.gives(SourceStatus)
def status(key: str) -> SourceStatus:
    """Show what a source has yet to get, and its last pull and push."""
    return site().sources.status(actor(), key)


@routes.on("POST", "/sources/<key>/pull")
@routes.body(SyncRequest)
@routes.gives(SyncReport)
def pull(asked: SyncRequest, key: str) -> SyncReport:
    """Merge the source's edits into its pages. Conflicts and failures are in the report."""
    return site().sources.pull(actor(), key, SIDES[asked.prefer])


@routes.on("POST", "/sources/<key>/push")
@routes.body(SyncRequest)
@routes.gives(SyncReport)
def push(asked: SyncRequest, key: str) -> SyncReport:
    """Send the source what it lacks. Conflicts and failures are in the report."""
    return site().sources.push(actor(), key, SIDES[asked.prefer])
