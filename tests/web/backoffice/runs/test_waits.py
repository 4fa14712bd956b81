"""The pages that show a workflow which waits for orders, its scopes and its announcements."""

import re
from dataclasses import dataclass
from uuid import UUID

import pytest

from copydesk import Subcommand
from support.browser import button, serious_faults
from support.delegating import configure
from support.receiver import SECRET
from support.site import Desk, offering


@pytest.fixture
def site(tmp_path):
    plugin = offering(commands=[Subcommand(id="crew", summary="", command=object)])
    with Desk(tmp_path / "home", plugins=[plugin]) as opened:
        yield opened


@pytest.fixture
def words(client_for):
    client = client_for("admin")

    def read(path):
        answer = client.get(path, follow_redirects=True)
        assert answer.status_code == 200
        return " ".join(re.sub("<[^>]*>", " ", answer.text).split())

    return read


def waiting(site, choices=("go ahead", "stop"), *, approval=False):
    def work(flow):
        if not flow.orders():
            flow.wait("plan", "Shall I carry out the plan?", choices, approval=approval)
        return flow.orders()[0].value

    site.add_workflow(work)
    return site.run("flow")


@pytest.mark.parametrize(
    ("approval", "heading", "badge", "need"),
    [
        (False, "The run is paused", "Paused", "Paused"),
        (True, "The agent needs approval", "Needs approval", "Approval"),
    ],
)
def test_every_page_says_what_the_run_waits_for(site, words, approval, heading, badge, need):
    run = waiting(site, approval=approval)

    assert f"Shall I carry out the plan? {need}" in words("/")
    assert badge in words("/runs")
    for page in "runs", "jobs":
        assert f"{heading} Shall I carry out the plan? go ahead stop" in words(f"/{page}/{run['id']}")


def test_an_approval_is_given_on_the_runs_page_and_shows_in_the_logs(site, visit, words):
    run = waiting(site, approval=True)
    page = visit(f"/runs/{run['id']}")
    assert serious_faults(page) == []

    with page.expect_navigation():
        button(page, "go ahead").click()

    assert site.finish(site.core.runs.get(site.admin, UUID(run["id"])))["output"] == "go ahead"
    assert "admin answered “go ahead” to plan" in words(f"/runs/{run['id']}")
    assert "answered “go ahead” to a run" in words("/audit")


def test_a_webhooks_log_names_the_run(site, words):
    settings = {"url": "http://127.0.0.1:9/", "secret": SECRET}
    hook = site.define("webhook", "hook", settings=settings, events=["run.waiting"])
    waiting(site)

    assert "run.waiting flow" in words(f"/webhooks/{hook}")
    assert "Stops to wait for someone" in words(f"/definitions/webhook/{hook}")


@dataclass
class Crew:
    writes: bool = False


def test_an_agents_pages_count_the_scopes_that_its_settings_add(site, words):
    site.add_workflow(
        print, scopes=(), settings=Crew, more_scopes=lambda crew: ["content-write"] * crew.writes
    )
    pages = {
        "/definitions/agent/flow": "needs no tools",
        "/definitions/agent/flow/access": "needs no tools",
        "/jobs/new?agent=flow": "This agent only reads",
    }
    assert [path for path, text in pages.items() if text not in words(path)] == []

    configure(site, "flow", settings={"writes": True})

    assert [path for path, text in pages.items() if text in words(path)] == []


def test_the_plugins_page_lists_commands(words):
    assert "Commands crew" in words("/plugins")
