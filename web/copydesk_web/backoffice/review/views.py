"""The list of change sets, and the review of one."""

import contextlib
import json
import math
from collections.abc import Iterator, Sequence
from typing import Any
from uuid import UUID

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk.changesets.changes import Change, SetStatus, Summary
from copydesk.errors import Conflict, InvalidInput, NotFound
from copydesk.merging.diff import as_text
from copydesk.merging.merge import merge
from copydesk.runs.run import StepStatus
from copydesk.values import ABSENT
from copydesk.wording import count
from copydesk_web.context import actor, site

pages = Blueprint("review", __name__)

SET = "/change-sets/<uuid:set_id>"
CHANGE = f"{SET}/changes/<uuid:change_id>"
PER_PAGE = 100


def _page_number() -> int:
    return min(max(request.args.get("page", 1, int), 1), 1_000_000)


@pages.get("/change-sets")
def listing() -> str:
    change_sets, number = site().change_sets, _page_number()
    listing = change_sets.listing(actor(), None, (number - 1) * PER_PAGE, PER_PAGE)
    return render_template(
        "review/listing.html",
        waiting=change_sets.listing(actor(), SetStatus.PENDING).items if number == 1 else [],
        decided=[each for each in listing.items if each.status is not SetStatus.PENDING],
        number=number,
        last=math.ceil(listing.total / PER_PAGE),
        has_password=site().accounts.has_password(actor()),
    )


@pages.get(SET)
def change_set(set_id: UUID) -> str:
    change_sets, number = site().change_sets, _page_number()
    summary = change_sets.get(actor(), set_id)
    changes = change_sets.changes(actor(), set_id, (number - 1) * PER_PAGE, PER_PAGE).items
    return render_template(
        "review/review.html",
        set=summary,
        changes=changes,
        clashes={clash.change_id: clash for clash in change_sets.conflicts(actor(), set_id)},
        number=number,
        last=math.ceil(summary.total / PER_PAGE),
        look=change_sets.second_look(actor(), set_id),
        **_about_the_run(summary, changes),
    )


def _about_the_run(summary: Summary, changes: Sequence[Change]) -> dict[str, Any]:
    runs = site().runs
    try:
        run = runs.get(actor(), summary.run_id)
    except NotFound:  # A colleague may review the changes without seeing the run.
        return {"run": None, "notes": {}, "unfinished": []}
    items = runs.items(actor(), run.id, among={change.path for change in changes}).items
    return {
        "run": run,
        "notes": {item.item: item.notes for item in items},
        "unfinished": [
            item
            for status in (StepStatus.FAILED, StepStatus.SKIPPED)
            for item in runs.items(actor(), run.id, status, take=PER_PAGE).items
        ],
    }


def _back(set_id: UUID, change_id: UUID | None = None) -> ResponseReturnValue:
    number = _page_number()
    anchor = f"change-{change_id}" if change_id else None
    return redirect(
        url_for(".change_set", set_id=set_id, page=number if number > 1 else None, _anchor=anchor), 303
    )


@contextlib.contextmanager
def _reporting_conflicts() -> Iterator[None]:
    try:
        yield
    except Conflict as error:
        flash(error.message, "bad")


@pages.post(f"{CHANGE}/leave-out")
def leave_out(set_id: UUID, change_id: UUID) -> ResponseReturnValue:
    with _reporting_conflicts():
        site().change_sets.leave_out(actor(), set_id, change_id, request.form.get("left_out") == "true")
    return _back(set_id, change_id)


@pages.route(CHANGE, methods=["GET", "POST"])
def amend(set_id: UUID, change_id: UUID) -> ResponseReturnValue:
    change_sets, refusal = site().change_sets, None
    if request.method == "POST":
        try:
            change_sets.amend(actor(), set_id, change_id, request.form.get("after", ""), _shown_value())
            return _back(set_id, change_id)
        except (InvalidInput, Conflict) as error:
            refusal = error.message
    change = change_sets.change(actor(), set_id, change_id)
    present = change_sets.present_value(actor(), set_id, change_id)
    proposed = merge(change.before, change.after, present, prefer="ours")
    page = render_template(
        "review/amend.html",
        set=change_sets.get(actor(), set_id),
        change=change,
        present=present,
        shown="" if present is ABSENT else json.dumps(present),
        text=request.form.get("after", as_text(proposed)),
        number=_page_number(),
        refusal=refusal,
    )
    return page, 400 if refusal else 200


def _shown_value() -> list[Any]:
    """What the field held when the form was drawn, which the amended value is meant to replace."""
    try:
        return [json.loads(shown) if shown else ABSENT for shown in request.form.getlist("before")]
    except (ValueError, RecursionError) as error:
        raise InvalidInput("The form was damaged. Save it again.") from error


@pages.post(f"{SET}/apply")
def apply(set_id: UUID) -> ResponseReturnValue:
    with _reporting_conflicts():
        summary = site().change_sets.apply(actor(), set_id, request.form.get("revision", type=int))
        flash(
            f"Applied {count(summary.total - summary.left_out, 'change')}. You can undo this at any time.",
            "good",
        )
    return _back(set_id)


@pages.post(f"{SET}/approve")
def approve(set_id: UUID) -> ResponseReturnValue:
    with _reporting_conflicts():
        site().change_sets.approve(actor(), set_id, request.form.get("revision", type=int))
        flash("Approved. Its author can now apply it.", "good")
    return _back(set_id)


@pages.post(f"{SET}/reject")
def reject(set_id: UUID) -> ResponseReturnValue:
    with _reporting_conflicts():
        site().change_sets.reject(actor(), set_id)
        flash("Rejected. No page has changed.", "good")
    return _back(set_id)


@pages.post(f"{SET}/undo")
def undo(set_id: UUID) -> ResponseReturnValue:
    with _reporting_conflicts():
        site().change_sets.undo(actor(), set_id, request.form.getlist("keep", UUID))
        flash("Undone. Edits made since have been kept.", "good")
    return _back(set_id)
