import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from uuid import UUID

from copydesk.agents.agent import AGENT
from copydesk.audit import retention
from copydesk.audit.queries import AuditQuery, UsageQuery
from copydesk.audit.retention import Removed, clean_up_if_due
from copydesk.policy import POLICY_ID
from copydesk.testing import call
from copydesk.values import now
from copydesk_web.app import create_app
from support import chatting
from support.audit import log_call


def test_each_kind_of_record_is_kept_as_long_as_the_policy_says(any_site, monkeypatch):
    site, audit = any_site, any_site.core.audit
    monkeypatch.setattr(retention, "BATCH_SIZE", 2)
    monkeypatch.setattr(retention, "PAUSE_SECONDS", 0)
    site.change("policy", POLICY_ID, retention={"auditDays": 5, "usageDays": 40, "maxVersions": 2})
    for days in 4, 6, 39, 41, 42, 43:
        log_call(site, start_time=now() - timedelta(days=days))
    for name in "abc":
        site.change("agent", "assistant", name=name)

    assert clean_up_if_due(site.core.database) == Removed(entries=5, usage_sums=3, versions=2)

    assert audit.listing(site.admin, AuditQuery(kind="model")).total == 1
    ever = UsageQuery(from_=now() - timedelta(days=100))
    assert audit.analytics.summary(site.admin, ever).total_requests == 3
    versions = site.core.definitions.versions(site.admin, AGENT, "assistant", 0, 10).items
    assert [version.name for version in versions] == ["c", "b"]


def test_an_old_run_loses_its_details_and_still_shows_streams_and_retries(any_site, monkeypatch):
    site, runs = any_site, any_site.core.runs
    monkeypatch.setattr(retention, "BATCH_SIZE", 2)
    monkeypatch.setattr(retention, "RUNS_AT_ONCE", 1)
    monkeypatch.setattr(retention, "PAUSE_SECONDS", 0)
    for name in "abcde":
        site.add_page(f"/{name}", title=name)
    broken = {"/e"}

    def sweep(flow):
        flow.map("each", flow.pages(), lambda step, path: 1 / (path not in broken))

    site.add_workflow(sweep, "sweep")
    site.add_workflow(lambda flow: (sweep(flow), flow.ask("more", "More?")), "asking")
    site.model.script(call("get_content", path="/a"), "Fine.", "Hello.")
    plain, swept = site.run("assistant", "Read it."), site.run("sweep", each=["all"])
    waiting, conversation = site.run("asking", each=["all"]), chatting.ask(site, "Hi")
    before = [site.events(run) for run in (plain, swept, waiting)]

    def clean_up_after(days):
        monkeypatch.setattr(retention, "now", lambda: now() + timedelta(days=days))
        return retention.clean_up(site.core.database).events

    assert clean_up_after(89) == 0
    assert clean_up_after(91) == sum(event.type in retention.DETAILS for event in before[0] + before[1]) > 8
    assert clean_up_after(91) == 0
    for run in plain, swept:
        assert [event.type for event in site.events(run)] == [
            "run.queued",
            "run.running",
            "warning",
            f"run.{run['status']}",
        ]
    assert (site.events(waiting), len(site.items(swept))) == (before[2], 5)
    assert [part.text for part in chatting.latest(site, conversation).reply.parts] == ["Hello."]
    client = create_app(site.core).test_client()
    headers = {"Authorization": f"Bearer {site.core.accounts.create_token(site.admin, 'admin')}"}
    page = client.get(f"/runs/{plain['id']}", headers=headers).text
    assert ("Fine." in page, "removed after 90 days" in page) == (True, True)

    broken.clear()
    again = site.finish(runs.retry(site.admin, UUID(swept["id"])))
    assert (again["status"], again["items"]["done"]) == ("completed", 5)
    assert site.events(again)[4].number == before[1][-1].number + 1


def test_one_transaction_removes_no_more_than_a_batch(any_site):
    for days in 1, 2, 3:
        log_call(any_site, start_time=now() - timedelta(days=days))
    before = now() - timedelta(hours=2)
    with any_site.core.database.write() as uow:
        assert (uow.audit.prune(before, 2), uow.usage.prune(before, 2)) == (2, 2)


def test_one_of_many_workers_cleans_up_each_hour(any_site, monkeypatch):
    together = threading.Barrier(4, timeout=60)

    def attempt(_):
        together.wait()
        return clean_up_if_due(any_site.core.database) is not None

    for minutes, expected in (0, 1), (50, 0), (61, 1), (-600, 1):
        moment = now() + timedelta(minutes=minutes)
        monkeypatch.setattr(retention, "now", lambda moment=moment: moment)
        with ThreadPoolExecutor(4) as pool:
            assert sum(pool.map(attempt, range(4))) == expected
