"""Showing what an apply or a rollback would do, and then doing exactly that."""

import dataclasses
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.values import storable
from copydesk_deploy.artifacts.overrides import environment_of
from copydesk_deploy.plan import DeployPlan, Options, Request, Rollback
from copydesk_deploy.planning.matching import name_of
from copydesk_deploy.tray import Batch
from copydesk_web import documents
from copydesk_web.backoffice.deployments.blueprint import pages, tally, tray
from copydesk_web.backoffice.pages import done, notify, paging, query, reporting
from copydesk_web.context import deploys, site

CHANGES_PER_PAGE = 20
MAX_MESSAGE_LENGTH = 1000
_STALE = "Nothing was written, because the plan that you saw no longer holds. Here is the present one."


@pages.route("/plan", methods=["GET", "POST"])
def plan() -> ResponseReturnValue:
    """The options are in the address, so a plan is applied with those that it was shown with."""
    batch = tray().batch()
    if batch is None:
        notify("No plan is waiting. Bring the artifacts to make one.", "warning")
        return redirect(url_for(".new"), 303)
    wanted = batch.request(_options())
    if request.method != "POST":
        return _show(batch, wanted, deploys().plan(wanted))
    is_trial = "trial" in request.form
    attempt = dataclasses.replace(
        wanted,
        fingerprint=_fingerprint(),
        message=storable(request.form.get("message", "")[:MAX_MESSAGE_LENGTH]).strip(),
        require_evals=is_trial or "requireEvals" in request.form,
    )
    made = deploys().plan(attempt) if is_trial else deploys().apply(attempt)
    if made.outcome == "applied":
        tray().clear()
        return done(_applied(made), url_for(".listing"))
    if made.outcome == "stale":
        return _show(batch, wanted, deploys().plan(wanted), refusal=_STALE), 409
    status = 200 if is_trial else documents.attempted_deploy(made)["status"]
    return _show(batch, wanted, made, was_tested=attempt.require_evals), status


@pages.route("/rollback", methods=["GET", "POST"])
def rollback() -> ResponseReturnValue:
    wanted, last = Rollback(prefer=_options().prefer), deploys().last_in_effect()
    if last is None:
        notify("There is no deployment to roll back.", "warning")
        return redirect(url_for(".listing"), 303)
    with reporting():
        refusal = ""
        if request.method == "POST":
            made = deploys().roll_back(dataclasses.replace(wanted, fingerprint=_fingerprint()))
            if made.outcome == "applied":
                message = f"Rolled back deployment {made.deployment}: {tally(made.changes)}."
                return done(message, url_for(".listing"))
            refusal = _STALE if made.outcome == "stale" else "Nothing was written."
        shown = {"plan": deploys().plan_rollback(wanted), "wanted": wanted, "page": paging(CHANGES_PER_PAGE)}
        page = render_template("deployments/rollback.html", deployment=last, refusal=refusal, **shown)
        return page, 409 if refusal else 200
    return redirect(url_for(".listing"), 303)


def _options() -> Options:
    given = {
        "prefer": query("prefer") or None,
        "prune": bool(query("prune")),
        "strict": bool(query("strict")),
        "reset": request.args.getlist("reset"),
        "environment": query("environment") or None,
    }
    return schemas.load(Options, given, "The address")


def _fingerprint() -> str:
    """Never None, which would apply whatever the plan has become."""
    return request.form.get("fingerprint", "")[:200]


def _applied(made: DeployPlan) -> str:
    if made.deployment is None:
        return "Applied. Nothing changed, so there is no new deployment."
    applied = f"Applied as deployment {made.deployment}: {tally(made.changes)}."
    tests = f" The tests passed: {', '.join(each.alias for each in made.evals)}." if made.evals else ""
    return applied + tests


def _show(batch: Batch, wanted: Request, made: DeployPlan, **context: Any) -> str:
    return render_template(
        "deployments/plan.html",
        batch=batch,
        wanted=wanted,
        plan=made,
        page=paging(CHANGES_PER_PAGE),
        name_of=name_of,
        own_environment=site().config.environment,
        environments=sorted(filter(None, map(environment_of, batch.source.files))),
        **context,
    )
