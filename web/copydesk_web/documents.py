"""The JSON that routes return and `--json` prints."""

from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any
from uuid import UUID

from copydesk import schemas
from copydesk.changesets.changes import ChangeKind, ChangeStatus
from copydesk.content.items import Status, StoredFile
from copydesk.errors import (
    Conflict,
    CopydeskError,
    Forbidden,
    InUse,
    InvalidInput,
    NotFound,
    Throttled,
    Unavailable,
)
from copydesk.values import Listing

if TYPE_CHECKING:
    from copydesk_deploy.plan import DeployPlan

Json = dict[str, Any]


class RunFailed(CopydeskError):
    """A run that its client waited for has failed. Umbraco.AI answers 400, whoever is at fault."""


_STATUSES = {
    RunFailed: (400, "Agent execution failed"),
    InvalidInput: (400, "Invalid request"),
    Forbidden: (403, "Forbidden"),
    NotFound: (404, "Not found"),
    Conflict: (409, "Conflict"),
    Throttled: (429, "Too many attempts"),
    Unavailable: (501, "Not available"),
}
# Clients of Umbraco.AI may look for these.
_TITLES = {"agent_not_found": "AIAgent not found", "alias_taken": "Alias already exists"}


@dataclass(frozen=True, kw_only=True)
class Change:
    id: UUID
    item_id: UUID
    path: str
    kind: ChangeKind
    field: Annotated[str | None, "Null when a page is created, moved or deleted."]
    before: Any
    after: Any
    status: ChangeStatus
    amended: bool


@dataclass(frozen=True, kw_only=True)
class Page:
    id: UUID
    path: str
    type: str
    version: int
    fields: dict[str, Any]
    status: Status
    published_version: int | None
    published_at: datetime | None
    scheduled_version: int | None
    scheduled_at: datetime | None
    protected: Annotated[bool, "Whether its source asks readers for a password."]
    file: StoredFile | None


@dataclass(frozen=True, kw_only=True)
class ResetLink:
    url: Annotated[str, "Leads to a page that sets the password, once."]
    expires_at: datetime | None


def listed(listing: Listing[Any], shape: type | None = None) -> Json:
    return {"total": listing.total, "items": [schemas.dump(item, shape) for item in listing.items]}


def problem(error: CopydeskError) -> Json:
    """RFC 9457 problem details."""
    unexpected = (503, "Database unavailable") if error.code == "database" else (422, "Cannot be done")
    status, title = next((known for kind, known in _STATUSES.items() if isinstance(error, kind)), unexpected)
    title = _TITLES.get(error.code, title)
    details: Json = {"title": title, "status": status, "detail": error.message, "code": error.code}
    if isinstance(error, InvalidInput):
        details["errors"] = error.errors
    if isinstance(error, InUse):
        details["usedBy"] = error.users
    if isinstance(error, Conflict):
        details["conflicts"] = [schemas.dump(clash) for clash in error.clashes]
    return details


def attempted_deploy(plan: "DeployPlan") -> Json:
    """The plan, as part of problem details if it was not applied."""
    if plan.outcome == "applied":
        return schemas.dump(plan)
    refusal = CopydeskError if plan.outcome == "blocked" else Conflict
    reason = (plan.problems or plan.conflicts)[0].message
    return problem(refusal(f"Nothing was written. {reason}", code=plan.outcome)) | schemas.dump(plan)


def problem_headers(error: CopydeskError) -> dict[str, str]:
    return {"Retry-After": str(error.retry_after)} if isinstance(error, Throttled) else {}
