from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from copydesk.changesets.changes import Change, SetStatus, Summary
from copydesk.errors import Clash, InvalidInput
from copydesk.merging.diff import Hunk, word_diff
from copydesk.values import ABSENT, Listing
from copydesk_web import documents
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import actor, site

routes = Routes(
    "change_sets",
    __name__,
    description="Reviewing, applying and undoing what runs staged.",
    scopes=("review",),
)
SET = "/change-sets/<uuid:set_id>"


@dataclass(frozen=True, kw_only=True)
class _Which(Paging):
    status: SetStatus | None = None


@dataclass(frozen=True, kw_only=True)
class Review:
    left_out: bool | None = None
    after: Annotated[Any, "A value to propose instead."] = ABSENT
    overwrite: Annotated[bool, "Resolves a conflict: `after` replaces whatever the field holds now."] = False


@dataclass(frozen=True, kw_only=True)
class Approval:
    revision: Annotated[int | None, "The revision that was reviewed. If there is a later one, 409."] = None


@dataclass(frozen=True, kw_only=True)
class TimedApproval(Approval):
    at: Annotated[datetime | None, "Apply it then, as it stands now, with the rights that you have then."] = (
        None
    )


@dataclass(frozen=True, kw_only=True)
class Reversal:
    leave_out: Annotated[list[UUID], "Changes that stay in effect."] = field(default_factory=list)


@routes.on("GET", "/change-sets")
@routes.query(_Which)
@routes.lists(Summary)
def listing(which: _Which) -> Listing[Summary]:
    """List change sets, newest first."""
    return site().change_sets.listing(actor(), which.status, which.skip, which.take)


@routes.on("GET", SET)
@routes.gives(Summary)
def read(set_id: UUID) -> Summary:
    """Read a change set."""
    return site().change_sets.get(actor(), set_id)


@routes.on("GET", f"{SET}/changes")
@routes.query(Paging)
@routes.lists(documents.Change)
def changes(paging: Paging, set_id: UUID) -> Listing[Change]:
    """List its changes by path."""
    return site().change_sets.changes(actor(), set_id, paging.skip, paging.take)


@routes.on("GET", f"{SET}/changes/<uuid:change_id>/diff")
@routes.gives(Hunk, many=True)
def diff(set_id: UUID, change_id: UUID) -> list[Hunk]:
    """Show one change word by word."""
    change = site().change_sets.change(actor(), set_id, change_id)
    return word_diff(change.before, change.after)


@routes.on("PATCH", f"{SET}/changes/<uuid:change_id>")
@routes.body(Review)
@routes.gives(documents.Change)
def review(wanted: Review, set_id: UUID, change_id: UUID) -> Change:
    """Amend a change, leave it out with those that depend on it, or take it back in."""
    change_sets = site().change_sets
    if wanted.after is ABSENT and wanted.left_out is None:
        raise InvalidInput("Give `after` to amend the change, or `leftOut`.")
    if wanted.after is not ABSENT:
        over = [change_sets.present_value(actor(), set_id, change_id)] if wanted.overwrite else []
        change_sets.amend(actor(), set_id, change_id, wanted.after, over)
    if wanted.left_out is not None:
        change_sets.leave_out(actor(), set_id, change_id, wanted.left_out)
    return change_sets.change(actor(), set_id, change_id)


@routes.on("GET", f"{SET}/conflicts")
@routes.gives(Clash, many=True)
def conflicts(set_id: UUID) -> list[Clash]:
    """List what stands in the way of applying or undoing it."""
    return site().change_sets.conflicts(actor(), set_id)


@routes.on("POST", f"{SET}/approve")
@routes.body(Approval)
@routes.gives(Summary)
def approve(approval: Approval, set_id: UUID) -> Summary:
    """Vouch for it as it stands, so that another person may apply it where a second reviewer is needed."""
    return site().change_sets.approve(actor(), set_id, approval.revision)


@routes.on("POST", f"{SET}/apply")
@routes.body(TimedApproval)
@routes.gives(Summary)
def apply(approval: TimedApproval, set_id: UUID) -> Summary:
    """Apply every change that is not left out, or none: a conflict gets 409."""
    if approval.at:
        return site().change_sets.schedule(actor(), set_id, approval.at, approval.revision)
    return site().change_sets.apply(actor(), set_id, approval.revision)


@routes.on("POST", f"{SET}/call-off")
@routes.gives(Summary)
def call_off(set_id: UUID) -> Summary:
    """Call off its scheduled apply. It stays pending."""
    return site().change_sets.call_off(actor(), set_id)


@routes.on("POST", f"{SET}/reject")
@routes.gives(Summary)
def reject(set_id: UUID) -> Summary:
    """Reject it."""
    return site().change_sets.reject(actor(), set_id)


@routes.on("POST", f"{SET}/undo")
@routes.body(Reversal)
@routes.gives(Summary)
def undo(reversal: Reversal, set_id: UUID) -> Summary:
    """Undo it, keeping later edits, or do nothing: a conflict gets 409."""
    return site().change_sets.undo(actor(), set_id, reversal.leave_out)
