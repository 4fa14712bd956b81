import json
import re
from datetime import timedelta
from uuid import UUID

import pytest

from copydesk import ModelError, tool
from copydesk.audit.entries import AuditStatus
from copydesk.audit.queries import CallQuery
from copydesk.testing import call
from copydesk.values import now
from copydesk_web.backoffice.runs.views import spelled
from copydesk_web.backoffice.runs.waterfall import Waterfall
from support.audit import log_call
from support.browser import form_data


@pytest.fixture
def admin(client_for):
    return client_for("admin")


@pytest.fixture
def mailed(site):
    sent = []

    @tool(scope="mail", destructive=True)
    def send_mail(to: str, body: str) -> str:
        """Send a mail."""
        sent.append((to, body))
        return "Sent."

    site.add_tools(send_mail)
    site.add_agent("mailer", allowedToolScopeIds=["mail"])
    return sent


def go_on(site, run):
    return site.finish(site.core.runs.get(site.admin, UUID(run["id"])))


def listed(client, **filters):
    return set(re.findall(r'id="run-([\w-]{36})"', client.get("/runs", query_string=filters).text))


def test_the_list_filters_by_status_agent_and_user(site, admin, client_for):
    eve = site.add_user("eve")
    site.add_agent("other")
    site.model.script("One.", ModelError("Down."), "Three.")
    done, failed = site.run("assistant", "A"), site.run("other", "B")
    hers = site.finish(site.start("assistant", "C", actor=eve))
    assert listed(admin) == {done["id"], failed["id"], hers["id"]}
    assert listed(admin, status="failed") == listed(admin, agent=failed["agentId"]) == {failed["id"]}
    assert listed(admin, user=eve.id) == listed(client_for("eve")) == {hers["id"]}
    assert listed(admin, agent="junk") == listed(client_for("eve"), user=site.admin.id) == set()


def test_a_run_shows_what_was_asked_done_and_answered(site, admin):
    site.add_page("/hours", title="Hours")
    site.model.script(call("set_field", path="/hours", field="title", value="<i>Late</i>"), "It is **done**.")
    run = site.run("assistant", "Retitle <b>it</b>")
    page = admin.get(f"/runs/{run['id']}").text
    for part in (
        "Retitle &lt;b&gt;it",
        "<strong>done</strong>",
        "&lt;i&gt;Late",
        f"/change-sets/{run['changeSetId']}",
        f"/jobs/{run['id']}",
        "/content/at?path=/hours",
    ):
        assert part in page
    assert page.count('class="run-call"') == 3
    assert "data-live" not in page


def test_a_long_result_says_that_it_is_cut_and_downloads_whole(site, admin, client_for):
    reply = "Café. " * 5000 + "<b>The end.</b>"
    site.model.script(reply)
    address = f"/runs/{site.finish(site.start('assistant', 'Go on'))['id']}"
    assert "Only the first 20,000 characters" in admin.get(address).text
    download = admin.get(f"{address}/result")
    assert (download.text, download.mimetype) == (reply, "text/plain")
    site.add_user("eve")
    assert client_for("eve").get(f"{address}/result").status_code == 404


def test_a_large_value_is_spelled_only_as_far_as_it_is_shown():
    value = [{"path": f"/é{number}"} for number in range(1000)]
    start = spelled(value, 200)
    assert 200 < len(start) < 250
    assert (spelled(value).startswith(start), json.loads(spelled(value))) == (True, value)


def test_a_page_that_a_tool_did_not_find_was_not_used(site, admin):
    site.model.script(call("get_content", path="/nowhere"), "There is none.")
    assert "Pages used" not in admin.get(f"/runs/{site.run('assistant', 'Look')['id']}").text


def test_a_run_under_way_is_live_and_can_be_cancelled_and_retried(site, admin):
    run = site.start("assistant", "Hello")
    assert admin.get(f"/runs/{run.id}").text.count("data-live") == 2
    assert "Cancelled." in admin.post(f"/runs/{run.id}/cancel", follow_redirects=True).text
    assert "Trying again" in admin.post(f"/runs/{run.id}/retry", follow_redirects=True).text
    assert "nothing to retry" in admin.post(f"/runs/{run.id}/retry", follow_redirects=True).text
    assert site.core.runs.get(site.admin, run.id).status == "queued"


def test_a_failure_links_to_its_cure(site, admin):
    site.model.script(ModelError("The key was refused.", code="unauthorized"))
    page = admin.get(f"/runs/{site.run('assistant', 'Hello')['id']}").text
    assert "The key was refused." in page
    assert "Open the connections" in page


@pytest.mark.parametrize("answer", ["approve", "deny"])
def test_an_approval_shows_the_whole_call(site, admin, mailed, answer):
    body = "Dear all. " * 3000 + "The end."
    site.model.script(call("send_mail", to="all@example.org", body=body), "Done.")
    run = site.run("mailer", "Mail them")
    assert body in admin.get(f"/runs/{run['id']}").text
    sent = {"answer": answer, "question": run["waiting"]["name"]}
    assert admin.post(f"/runs/{run['id']}/answer", data={"answer": answer}).status_code == 409
    assert admin.post(f"/runs/{run['id']}/answer", data=sent).status_code == 303
    go_on(site, run)
    assert mailed == [("all@example.org", body)] * (answer == "approve")
    assert re.search(r"admin</b> (approved|denied) <code>send_mail", admin.get(f"/runs/{run['id']}").text)


def test_an_answer_is_taken_once_and_never_lost(site, admin):
    site.add_workflow(lambda flow: flow.ask("tone", "Which tone?"))
    run = site.run("flow")
    address = f"/runs/{run['id']}/answer"
    assert "Write an answer first." in admin.post(address, data={"question": "tone"}).text
    answered = admin.post(f"{address}?back=/budgets", data={"question": "tone", "answer": "Warm"})
    assert answered.location == "/budgets"
    late = admin.post(address, data={"question": "tone", "answer": "Second thoughts"})
    assert (late.status_code, "Second thoughts" in late.text) == (409, True)
    assert go_on(site, run)["output"] == "Warm"
    assert "Which tone?</span><br>Warm" in admin.get(f"/runs/{run['id']}").text


@pytest.mark.parametrize("back", ["//example.org", "https://example.org", "/\\example.org", "/a\n"])
def test_a_button_returns_only_to_our_pages(site, admin, back):
    run = site.start("assistant", "Hello")
    assert admin.post(f"/runs/{run.id}/cancel", query_string={"back": back}).location == f"/runs/{run.id}"


def test_a_run_resumes_only_with_a_larger_budget(site, admin):
    site.model.script(call("list_content"), "Done.")
    run = site.run("assistant", "Look", budget={"tokens": 1})
    address, form = f"/runs/{run['id']}/resume", form_data(admin.get(f"/runs/{run['id']}").text, "resume")
    for typed, fault in ("3", "Give more than the"), ("lots", "Give a whole number"):
        refused = admin.post(address, data=form | {"tokens": typed})
        assert (refused.status_code, fault in refused.text) == (400, True)
        assert form_data(refused.text, "resume")["tokens"] == [typed]
    assert admin.post(address, data=form).status_code == 303
    assert go_on(site, run)["status"] == "completed"


def test_nobody_else_sees_or_steers_a_run(site, client_for):
    run = site.start("assistant", "Hello")
    for role in "editor", "viewer", "member":
        site.add_user(role, role)
        client = client_for(role)
        assert client.get(f"/runs/{run.id}").status_code == 404
        for deed in "answer", "resume", "cancel", "retry":
            assert client.post(f"/runs/{run.id}/{deed}").status_code in (403, 404)
    assert site.core.runs.get(site.admin, run.id).status == "queued"


def test_its_user_reads_neither_instructions_nor_what_a_guardrail_withheld(any_site):
    site, eve = any_site, any_site.add_user("eve")
    site.add_page("/hours", title="Hours")
    site.add_agent("shy", instructions="Hidden orders.", allowedToolScopeIds=["content-read"])
    site.guard(("PostGenerate", "Redact", "secret"), agent="shy")
    site.model.script(call("get_content", path="/hours"), call("list_content", path="/secret"), "A secret.")
    run = site.finish(site.start("shy", "Look", actor=eve))

    def read(actor, **wanted):
        return site.core.audit.timelines.calls(actor, UUID(run["id"]), CallQuery(**wanted), 0, 50).items

    assert all(text in str(read(site.admin)) for text in ("Hidden orders", "/secret"))
    assert "Hidden orders" not in str(read(eve))
    assert [each.prompt_snapshot for each in read(eve, kind="tool")] == ['{"path": "/hours"}', None]
    assert [verdict["reason"] for verdict in read(eve, only_troubled=True)[-1].details["guardrails"]] == [""]


def test_a_sweeps_timeline_is_paged_and_filtered(site, admin):
    for number in range(60):
        site.add_page(f"/p{number}", title=f"Page {number}")
    site.model.respond(lambda asked: ModelError("Oh no.") if "/p59" in str(asked.messages) else "Fine.")
    run = site.run("assistant", "Look", each=["all"])

    def rows(**wanted):
        return admin.get(f"/runs/{run['id']}", query_string=wanted).text.count('class="run-call"')

    assert [rows(), rows(page=2), rows(item="/p5"), rows(show="troubled"), rows(show="tool")] == [
        50,
        10,
        1,
        1,
        0,
    ]
    assert "1 item failed" in admin.get(f"/runs/{run['id']}").text


def test_the_waterfall_keeps_real_times_and_folds_a_long_wait(site):
    start = now()
    entries = [
        log_call(site, start_time=start + timedelta(seconds=at), duration_ms=length, status=status)
        for at, length, status in (
            (0, 2000, AuditStatus.SUCCEEDED),
            (1, 3000, AuditStatus.FAILED),
            (3604, 0, AuditStatus.RUNNING),
        )
    ]
    waterfall = Waterfall(entries, start + timedelta(seconds=3605))
    assert [(row.start, row.seconds, row.pause) for row in waterfall.rows] == [
        (0, 2, 0),
        (1, 3, 0),
        (0, 1, 3600),
    ]
    assert (waterfall.place(1), list(waterfall.ticks.values())) == (
        "25.00%",
        ["0", "1 s", "2 s", "3 s", "4 s"],
    )
