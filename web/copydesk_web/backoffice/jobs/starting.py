"""Setting a job up, trying it, and running the rest."""

import contextlib
from uuid import UUID

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk.errors import Conflict, Forbidden, NotFound
from copydesk.runs.estimate import Estimate
from copydesk_web.backoffice.jobs.form import JobForm, linked_values, values_of_trial
from copydesk_web.backoffice.pages import notify, reporting
from copydesk_web.context import actor, site


def new() -> ResponseReturnValue:
    earlier = request.args.get("again", type=UUID)
    form = JobForm(values_of_trial(site().runs.get(actor(), earlier)) if earlier else linked_values())
    start = request.form.get("start")
    if form.is_sent and start in ("trial", "all"):
        with form.checking():
            wanted, job = form.run_request(trial=start == "trial"), form.load()
            run = site().runs.start_once(actor(), wanted, job.key)
            if job.replaces:
                _discard(job.replaces)
            return redirect(url_for(".job", run_id=run.id), 303)
    counted = _estimate(form) if form.is_sent and not start else None
    return render_template("jobs/new.html", form=form, estimate=counted), form.status


def estimate() -> str:
    """Apart from the form, since counting may read every page."""
    form = JobForm({})
    return render_template("jobs/estimate.html", form=form, estimate=_estimate(form))


def estimate_rest(run_id: UUID) -> str:
    try:
        return render_template("jobs/estimate.html", estimate=site().runs.estimate_rest(actor(), run_id))
    except (Conflict, Forbidden) as error:
        return render_template("jobs/estimate.html", reason=error.message)


def rest(run_id: UUID) -> ResponseReturnValue:
    with reporting():
        run_id = site().runs.start_rest(actor(), run_id).id
    return redirect(url_for(".job", run_id=run_id), 303)


def _estimate(form: JobForm) -> Estimate | None:
    with form.checking():
        return site().runs.estimate(actor(), form.run_request())
    return None


def _discard(trial_id: UUID) -> None:
    """Or its changes would wait beside the new ones. Whoever may not reject them leaves them there."""
    with contextlib.suppress(Conflict, Forbidden, NotFound):
        earlier = site().runs.progress(actor(), trial_id)
        run = earlier.run
        if run.request.trial and run.user_id == actor().id and run.change_set_id and not earlier.rest:
            site().change_sets.reject(actor(), run.change_set_id)
            notify("The changes of the earlier trial were discarded.")
