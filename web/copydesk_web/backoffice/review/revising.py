"""Keeping, dropping, amending and redoing changes."""

import json
import math
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from flask import render_template, request
from flask.typing import ResponseReturnValue

from copydesk.accounts.actor import Right
from copydesk.changesets.changes import Change
from copydesk.changesets.findings import ChangeFilter
from copydesk.content.drafts import with_line_ends_of
from copydesk.content.items import fit_line_ends
from copydesk.errors import Conflict, InvalidInput
from copydesk.merging.diff import as_text
from copydesk.merging.merge import Overlap, merge
from copydesk.values import ABSENT, check_json, same
from copydesk.wording import count
from copydesk_web.backoffice.forms import Form, Hint
from copydesk_web.backoffice.pages import notify, reporting
from copydesk_web.backoffice.review.diffs import Differ, is_word_list
from copydesk_web.backoffice.review.routes import (
    CHANGE,
    SET,
    back,
    pages,
    seen_revision,
    wanted_changes,
)
from copydesk_web.context import actor, site


@dataclass(frozen=True, kw_only=True)
class Wish:
    remark: Annotated[str, "It starts again from the saved page. This proposal stays if it fails."] = ""


@pages.post(f"{CHANGE}/leave-out")
def leave_out(set_id: UUID, change_id: UUID) -> ResponseReturnValue:
    left_out = request.form.get("left_out") == "true"
    with reporting():
        if others := len(site().change_sets.leave_out(actor(), set_id, change_id, left_out)) - 1:
            notify(f"Also {'dropped' if left_out else 'kept'} {count(others, 'change')} tied to this one.")
        return back(set_id, change_id, grown=not left_out)
    return back(set_id, change_id)


@pages.post(f"{SET}/leave-out")
def leave_out_all(set_id: UUID) -> ResponseReturnValue:
    left_out, is_all = request.form.get("left_out") == "true", "all" in request.form
    wanted = wanted_changes() if is_all else ChangeFilter(ids=request.form.getlist("id", UUID))
    with reporting():
        revision = seen_revision() if is_all else None
        if touched := site().change_sets.leave_out_all(actor(), set_id, wanted, left_out, revision):
            notify(f"{'Dropped' if left_out else 'Kept'} {count(touched, 'change')}.")
            return back(set_id, grown=not left_out)
        notify("No change is selected. Tick some first.", "bad")
    return back(set_id)


@pages.route(CHANGE, methods=["GET", "POST"])
def amend(set_id: UUID, change_id: UUID) -> ResponseReturnValue:
    from rapidfuzz.distance import Prefix

    change_sets, fault = site().change_sets, None
    actor().require(Right.APPLY)
    change = change_sets.change(actor(), set_id, change_id)
    if request.method == "POST":
        try:
            return back(set_id, change_id, grown=_save(set_id, change))
        except (InvalidInput, Conflict) as error:
            fault = error.message
    if change.field is None:
        return back(set_id, change_id)
    present, differ = (
        change_sets.present_value(actor(), set_id, change_id),
        Differ(rendered=False, room=math.inf),
    )
    try:
        proposed, sides = merge(change.before, change.after, present), None
    except Overlap:
        proposed = merge(change.before, change.after, present, prefer="ours")
        sides = [differ.between(change.before, side) for side in (present, change.after)]
    in_lines = "lines" in request.form if fault else proposed != [] and is_word_list(proposed)
    is_overtaken = request.form.get("seen") not in (None, change.fingerprint)
    page = render_template(
        "review/amend.html",
        set_id=set_id,
        change=change,
        sides=sides,
        is_merged=not same(present, change.before),
        newer=differ.of(change) if is_overtaken else None,
        # What was typed stays an edit of the value that it began from, whatever has been saved since.
        shown=request.form.get("before", "" if present is ABSENT else json.dumps(present)),
        in_lines=in_lines,
        text=request.form.get("after", "\n".join(proposed) if in_lines and not fault else as_text(proposed)),
        caret=None
        if present is ABSENT or in_lines
        else Prefix.similarity(as_text(present), as_text(proposed)),
        fault=fault,
    )
    return page, 400 if fault else 200


def _save(set_id: UUID, change: Change) -> bool:
    """Says whether it amended. A choice of side settles only the words that clash: other edits stay."""
    change_sets, side, over = site().change_sets, request.form.get("side"), _shown_value()
    value: Any = request.form.get("after")
    if side in ("page", "agent") and over:
        value = merge(change.before, change.after, over[0], prefer="ours" if side == "agent" else "theirs")
        if same(value, over[0]):
            change_sets.leave_out(actor(), set_id, change.id)
            return False
    elif value is None:
        raise InvalidInput("The form was damaged. Save it again.")
    elif "lines" in request.form:
        value = [line.strip() for line in value.splitlines() if line.strip()]
    else:
        value = with_line_ends_of(as_text(change.after), fit_line_ends("", value))
    change_sets.amend(actor(), set_id, change.id, value, over, request.form.get("seen"))
    return True


def _shown_value() -> list[Any]:
    """What the field held when the form was drawn, which the amended value is meant to replace."""
    try:
        values = [json.loads(shown) if shown else ABSENT for shown in request.form.getlist("before")[:1]]
        check_json([value for value in values if value is not ABSENT], "The form")
    except (ValueError, RecursionError) as error:
        raise InvalidInput("The form was damaged. Save it again.") from error
    return values


@pages.route(f"{CHANGE}/redo", methods=["GET", "POST"])
def redo(set_id: UUID, change_id: UUID) -> ResponseReturnValue:
    actor().require(Right.APPLY)
    change = site().change_sets.change(actor(), set_id, change_id)
    hint = Hint(widget="textarea", label="What should the agent do differently?", placeholder="Shorter, and…")
    form = Form(Wish, hints={"remark": hint})
    if form.is_sent:
        with form.checking():
            site().redos.ask(actor(), set_id, change_id, form.load().remark)
            return back(set_id, change_id)
    return render_template("review/redo.html", set_id=set_id, change=change, form=form), form.status
