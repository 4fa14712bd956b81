"""Applying, scheduling, rejecting and undoing a change set, and publishing its pages."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated
from uuid import UUID

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk.accounts.actor import Right
from copydesk.values import now
from copydesk.wording import count
from copydesk_web.backoffice.forms import Form, Hint
from copydesk_web.backoffice.pages import done, notify, reporting
from copydesk_web.backoffice.review.routes import SET, back, pages, seen_revision
from copydesk_web.context import actor, site


@dataclass(frozen=True, kw_only=True)
class Timing:
    at: Annotated[datetime, "It is applied as it stands, with the rights that you have then."]


@pages.post(f"{SET}/apply")
def apply(set_id: UUID) -> ResponseReturnValue:
    with reporting():
        summary = site().change_sets.apply(actor(), set_id, seen_revision())
        applied = count(summary.total - summary.left_out, "change")
        return done(
            f"Applied {applied}. You can undo this at any time.", url_for(".change_set", set_id=set_id)
        )
    return back(set_id)


@pages.route(f"{SET}/schedule", methods=["GET", "POST"])
def schedule(set_id: UUID) -> ResponseReturnValue:
    actor().require(Right.APPLY)
    summary = site().change_sets.get(actor(), set_id)
    suggested = summary.scheduled_at or now().replace(minute=0, second=0, microsecond=0) + timedelta(days=1)
    form = Form(Timing, {"at": suggested.isoformat()}, {"at": Hint(label="Apply at")})
    if form.is_sent:
        with form.checking():
            site().change_sets.schedule(actor(), set_id, form.load().at, seen_revision())
            return back(set_id)
    page = render_template("review/schedule.html", set_id=set_id, form=form, revision=seen_revision())
    return page, form.status


@pages.post(f"{SET}/call-off")
def call_off(set_id: UUID) -> ResponseReturnValue:
    with reporting():
        site().change_sets.call_off(actor(), set_id)
        notify("It is not scheduled, and waits for review.")
    return back(set_id)


@pages.post(f"{SET}/approve")
def approve(set_id: UUID) -> ResponseReturnValue:
    with reporting():
        site().change_sets.approve(actor(), set_id, seen_revision())
        notify("Approved. Its author can now apply it.")
    return back(set_id)


@pages.post(f"{SET}/reject")
def reject(set_id: UUID) -> ResponseReturnValue:
    with reporting():
        site().change_sets.reject(actor(), set_id)
        notify("Rejected. No page has changed.")
    return redirect(url_for(".change_set", set_id=set_id), 303)


@pages.post(f"{SET}/undo")
def undo(set_id: UUID) -> ResponseReturnValue:
    change_sets, kept = site().change_sets, request.form.getlist("keep", UUID)
    # The page names only a count, since there may be thousands. With any other count, the undo is refused.
    if expected := request.form.get("conflicts", 0, int):
        clashing = [clash.change_id for clash in change_sets.conflicts(actor(), set_id) if clash.change_id]
        kept += clashing if len(clashing) == expected else []
    with reporting():
        change_sets.undo(actor(), set_id, kept)
        notify("Undone. Edits made since have been kept.")
    return redirect(url_for(".change_set", set_id=set_id), 303)


@pages.post(f"{SET}/publish")
def publish(set_id: UUID) -> ResponseReturnValue:
    with reporting():
        published = site().publishing.publish(actor(), site().change_sets.unpublished(actor(), set_id))
        notify(f"Published {count(len(published), 'page')}.")
    return back(set_id)
