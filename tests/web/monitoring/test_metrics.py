import re
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

import pytest
from prometheus_client.parser import text_string_to_metric_families

from copydesk import ModelError
from copydesk.accounts.token import NewToken
from copydesk.crew.store import Member
from copydesk.monitoring import tally, workload
from copydesk.values import now
from copydesk_persistence.tables.runs import run_events, runs
from copydesk_web.api import streams
from copydesk_web.app import create_app
from support.receiver import SECRET


@pytest.fixture(autouse=True)
def new_process(monkeypatch):
    monkeypatch.setattr(tally, "_counts", {})
    monkeypatch.setattr(tally, "_timings", {})


def scraper(site, username="admin"):
    client = create_app(site.core).test_client()
    token = site.core.accounts.tokens.create(site.admin, NewToken(username=username, scopes=["metrics"]))
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token.secret}"
    return client


def scrape(client):
    """Each sample by its name, without the prefix, and its labels' values."""
    answer = client.get("/metrics")
    assert answer.status_code == 200, answer.text
    return {
        " ".join([sample.name.removeprefix("copydesk_"), *sample.labels.values()]): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }


def test_the_sites_figures_are_those_of_unfinished_work(any_site, monkeypatch):
    site, client = any_site, scraper(any_site)
    assert {value for name, value in scrape(client).items() if name.startswith("site_")} == {0}
    site.define(
        "webhook", "hook", settings={"url": "http://127.0.0.1:9/", "secret": SECRET}, events=["run.completed"]
    )
    for name in "abc":
        site.add_page(f"/{name}", title=name)
    site.model.respond(lambda request: "Done.")
    site.run("assistant", "Hi")
    older, _ = site.start("assistant", "Hi"), site.start("assistant", "Hi")
    with site.core.database.transaction(writing=True) as connection:
        connection.execute(runs.update().values(created_at=now() - timedelta(days=9)))
        connection.execute(runs.update().where(runs.c.id == older.id).values(total=10, done=2, failed=1))
        its_events = run_events.update().where(run_events.c.run_id == older.id)
        connection.execute(its_events.values(created_at=now() - timedelta(days=1)))
    with site.core.database.write() as uow:
        for seen_at in now() + timedelta(hours=1), now() - timedelta(hours=1):
            uow.crew.join(Member(id=uuid4(), process="p", host="h", pid=1, seen_at=seen_at))

    found = scrape(client)
    names = "runs queued", "runs running", "items_left", "workers", "index_backlog links", "webhook_backlog"
    assert [found[f"site_{name}"] for name in names] == [2, 0, 7, 1, 3, 1]
    assert found["site_queue_wait_seconds"] // 86_400 == 1
    monkeypatch.setattr(workload, "MAX_COUNTED", 2)
    assert scrape(client)["site_index_backlog links"] == 2


def test_a_process_counts_its_own_work(site, app):
    def respond(request):
        if "/b" in request.messages[-1].text:
            raise ModelError("No.", code="unauthorized")
        return "Done."

    client = scraper(site)
    site.add_page("/a"), site.add_page("/b")
    site.model.respond(respond)
    run = site.run("assistant", "Read {{path}}", each=["all"], concurrency=1)
    for path in f"/api/v1/runs/{run['id']}", f"/api/v1/runs/{uuid4()}", "/embargoed":
        client.get(path)
    client.open("/embargoed", method="EMBARGOED")
    with app.app_context():
        release = streams.take_place()
    found = scrape(client)
    release()

    expected = {
        f"run_attempts_total {run['status']}": 1,
        "items_total done": 1,
        "items_total failed": 1,
        "model_calls_total script succeeded scripted": 1,
        "model_calls_total script unauthorized scripted": 1,
        "model_tokens_total input script scripted": run["usage"]["inputTokens"],
        "model_call_duration_seconds_count script scripted": 2,
        "http_requests_total GET /api/v1/runs/<uuid:run_id> 403": 2,
        "http_requests_total _OTHER unmatched 404": 1,
        "http_request_duration_seconds_bucket +Inf GET unmatched": 1,
        "open_streams": scrape(client)["open_streams"] + 1,
    }
    assert {name: found.get(name) for name in expected} == expected
    assert "embargoed" not in str(found).lower()


def test_series_are_bounded_and_a_bound_is_inclusive(monkeypatch):
    monkeypatch.setattr(tally, "MAX_SERIES", 1)
    for label in "abca":
        tally.count("runs", label)
        tally.time_taken("model_seconds", label, seconds=tally.BOUNDS[1])
    assert tally.counts("runs") == {("a",): 2, ("other",): 2}
    assert [row[:3] for row in tally.timings("model_seconds").values()] == [[0, 2, 0]] * 2


def test_only_an_admin_may_scrape_and_the_manual_has_every_metric(site):
    site.add_user("editor")
    assert scraper(site, "editor").get("/metrics").status_code == 403
    manual = (Path(__file__).parents[3] / "docs/monitoring.md").read_text()
    served = set(re.findall(r"# TYPE (copydesk_\w+)", scraper(site).get("/metrics").text))
    assert {name.removesuffix("_bucket") for name in re.findall(r"copydesk_[a-z_]+[a-z]\b", manual)} == served
