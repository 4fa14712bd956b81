"""Answering, resuming, cancelling and retrying a run, from whichever page shows `runs/waiting.html`."""

import re
from uuid import UUID

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.budgets.budget import Limit, Spending
from copydesk.budgets.purse import OWN_BUDGET
from copydesk.errors import Conflict, InvalidInput
from copydesk.runs.run import APPROVE, Run, RunStatus
from copydesk.values import storable
from copydesk_web.backoffice.forms import Form, Hint
from copydesk_web.backoffice.forms.texts import plain_lines
from copydesk_web.backoffice.pages import done, notify, reporting
from copydesk_web.backoffice.runs.views import run_page
from copydesk_web.context import actor, site

pages = Blueprint("run_steering", __name__, url_prefix="/runs/<uuid:run_id>")


@pages.post("/answer")
def answer(run_id: UUID) -> ResponseReturnValue:
    run, given = site().runs.get(actor(), run_id), plain_lines(request.form.get("answer", ""))
    try:
        if not given.strip():
            raise InvalidInput("Write an answer first.")
        site().runs.answer(actor(), run_id, given, request.form.get("question", ""))
    except InvalidInput as error:
        return run_page(run, typed=storable(given), fault=error.message), 400
    except Conflict:
        return run_page(run, unsent=storable(given)), 409
    if call := run.waiting and run.waiting.call:
        deed = f"Approved {call.tool}." if given == APPROVE else f"Denied {call.tool}. It will not be run."
        return done(deed, _back(run_id))
    return done("Answered. The run goes on.", _back(run_id))


@pages.app_template_global()
def resume_form(run: Run) -> Form[Limit] | None:
    """None unless it is the run's own budget that holds it up."""
    if not (run.waiting and run.waiting.name == OWN_BUDGET and run.request.budget):
        return None
    doubled = {
        name: None if most is None else round(2 * max(most, getattr(_spent(run), name)), 6)
        for name, most in vars(run.request.budget).items()
    }
    hints = {name: Hint(placeholder="No limit", help="For the whole run.") for name in doubled}
    return Form(Limit, doubled, hints, name="resume")


@pages.post("/resume")
def resume(run_id: UUID) -> ResponseReturnValue:
    run = site().runs.get(actor(), run_id)
    if (form := resume_form(run)) and form.is_sent:
        with form.checking():
            site().runs.resume(actor(), run_id, _larger(form.load(), _spent(run)))
            return done("Resumed with the new budget.", _back(run_id))
        return run_page(run, form=form), form.status
    with reporting():
        site().runs.resume(actor(), run_id)
        notify("Resumed. It pauses again if a budget is still spent.")
    return redirect(_back(run_id), 303)


@pages.post("/cancel")
def cancel(run_id: UUID) -> ResponseReturnValue:
    run = site().runs.cancel(actor(), run_id)
    if run.status is RunStatus.CANCELLED:
        notify("Cancelled." + " What it has proposed stays for review." * bool(run.change_set_id))
    else:
        notify(f"The run had already {run.status}.", "warning")
    return redirect(_back(run_id), 303)


@pages.post("/retry")
def retry(run_id: UUID) -> ResponseReturnValue:
    with reporting():
        site().runs.retry(actor(), run_id)
        notify("Trying again. What succeeded is not repeated.")
    return redirect(_back(run_id), 303)


def _spent(run: Run) -> Spending:
    return Spending(run.usage.input_tokens + run.usage.output_tokens, run.cost)


def _larger(limit: Limit, spent: Spending) -> Limit:
    faults = {
        name: [f"Give more than the {getattr(spent, name):,.10g} that it has spent."]
        for name, most in vars(limit).items()
        if most is not None and most <= getattr(spent, name)
    }
    if faults:
        raise schemas.invalid("The budget", faults)
    return limit


def _back(run_id: UUID) -> str:
    """The page that the button was on, if it names one of ours."""
    path = request.args.get("back", "")
    is_ours = re.fullmatch(rf"{re.escape(request.script_root)}((/[\w-]{{1,100}}){{1,9}}|/)", path, re.ASCII)
    return path if is_ours else url_for("run_pages.run", run_id=run_id)
