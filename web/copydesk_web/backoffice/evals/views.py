"""The tests, one test's results, and running them."""

from uuid import UUID

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from copydesk.errors import CopydeskError, Forbidden
from copydesk.evals.comparison import grader_trends
from copydesk.evals.definition import TEST
from copydesk.evals.store import ResultQuery
from copydesk_web.backoffice.pages import notify, paging, query, reporting
from copydesk_web.backoffice.runs.choices import agent_names, chosen_id
from copydesk_web.context import actor, site

pages = Blueprint("eval_pages", __name__, url_prefix="/evals")

CASES_PER_PAGE = 20


@pages.get("")
def listing() -> str:
    # Progress is read first, so that a page which says "done" has every result.
    page, batch = paging(), site().evals.batches.latest(actor())
    agent_id = chosen_id("agent")
    filters = {"testTargetId": agent_id} if agent_id else {}
    tests = site().definitions.listing(actor(), TEST, query("q"), filters, page.skip, page.take)
    ids = [UUID(test["id"]) for test in tests.items]
    records = site().evals.history.track_records(actor(), ids, depth=1)
    rows = [(test_id, test, records[test_id]) for test_id, test in zip(ids, tests.items, strict=True)]
    return render_template(
        "evals/listing.html", rows=rows, total=tests.total, page=page, batch=batch, agents=agent_names()
    )


@pages.get("/<key>")
def test(key: str) -> str:
    history, batch = site().evals.history, site().evals.batches.latest(actor())
    found, page = site().definitions.get(actor(), TEST, key), paging(CASES_PER_PAGE)
    record, wanted = history.track_records(actor(), [found.id])[found.id], chosen_id("execution")
    card = next((each for each in record.cards if wanted in (None, each.first.execution_id)), None)
    results = (
        history.listing(actor(), ResultQuery(execution_id=card.first.execution_id), take=None).items
        if card
        else []
    )
    before = history.baseline(actor(), found.id) if card and record.trend(card) else []
    cases = sorted(results, key=lambda result: result.status == "Passed")
    kinds, body = site().registry.kinds, found.body
    return render_template(
        "evals/test.html",
        test=found,
        target=site().definitions.find(actor(), kinds[body.test_feature_id], body.test_target_id),
        record=record,
        card=card,
        trends=grader_trends(before, results),
        cases=cases[page.skip : page.skip + page.take],
        page=page,
        batch=batch,
    )


@pages.post("")
def run() -> ResponseReturnValue:
    """The test that the form names, or else the active ones: all, or those of its agent."""
    key, agent = request.form.get("test"), request.form.get("of") or None
    try:
        site().evals.batches.start(actor(), site().evals.select(actor(), [key] if key else (), agent))
    except Forbidden:
        raise
    except CopydeskError as error:
        notify(error.message, "bad")
    return _back()


@pages.post("/batch/stop")
def stop() -> ResponseReturnValue:
    site().evals.batches.stop(actor())
    return _back()


@pages.post("/<key>/baseline/<uuid:result_id>")
def set_baseline(key: str, result_id: UUID) -> ResponseReturnValue:
    with reporting():
        site().evals.history.set_baseline(actor(), key, result_id)
        notify("These results are now the baseline. Later runs are compared with them.")
    return redirect(url_for(".test", key=key), 303)


def _back() -> ResponseReturnValue:
    key = chosen_id("back")
    return redirect(url_for(".test", key=key) if key else url_for(".listing", agent=chosen_id("agent")), 303)
