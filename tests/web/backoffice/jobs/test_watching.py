import csv
import io
import json

from copydesk import ModelError, tool
from copydesk.testing import call
from copydesk_web.backoffice.jobs.spreadsheet import csv_of
from support.browser import form_data


def address(run):
    return f"/jobs/{run['id']}"


def cells(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_the_list_tells_running_jobs_from_ended_ones(site, client):
    assert "No jobs yet" in client.get("/jobs").text
    site.run("describer")
    assert "data-live" not in client.get("/jobs").text
    site.start("renamer", inputs={"old": "Kite", "new": "Wren"})
    running = client.get("/jobs?state=running").text
    assert ("Renamer" in running, "Describer" in running, "data-live" in running) == (True, False, True)
    assert "7 pages" in client.get("/jobs?state=ended").text


def test_a_trial_shows_its_changes_and_offers_the_rest(site, client, finish):
    site.change("profile", "default", price={"input": 1000, "output": 1000})
    trial = address(site.run("describer", trial=True))
    page = client.get(trial).text
    assert page.count("<ins>A page about Kite.</ins>") == 3
    assert all(
        part in client.get(f"{trial}/rest").text for part in ('data-pages="4"', "USD", "trial&#39;s pace")
    )
    rest = finish(client.post(f"{trial}/rest"))
    assert "Review 7 changes" in client.get(address(rest)).text
    assert "Run the rest" not in client.get(trial).text
    assert client.post(f"{trial}/rest").headers["Location"] == address(rest)


def test_pages_are_listed_by_how_they_ended(site, client):
    site.add_page("/blank", body="")
    site.model.script(ModelError("<i>Refused</i>."))
    job = address(site.run("describer", concurrency=1))
    failed, skipped = (client.get(f"{job}?show={status}").text for status in ("failed", "skipped"))
    assert ("&lt;i&gt;Refused" in failed, "The page has no text." in failed) == (True, False)
    assert "The page has no text." in skipped
    assert client.get(f"{job}?show=%00&page=99999999999999999999").status_code == 200


def test_a_job_is_cancelled_and_taken_up_again(site, client, finish):
    job = f"/jobs/{site.start('describer').id}"
    assert "Retry what is left" in client.post(f"{job}/cancel", follow_redirects=True).text
    assert finish(client.post(f"{job}/retry"))["items"]["done"] == 7
    assert "nothing to retry" in client.post(f"{job}/retry", follow_redirects=True).text


def test_a_question_is_answered_once(site, client, finish):
    site.add_workflow(lambda flow: [flow.ask("a", "Which name?"), flow.ask("b", "Sure?", ["yes", "no"])])
    job = address(site.run("flow"))
    sent = form_data(client.get(job).text, "answer")
    assert client.post(job, data=sent).status_code == 400
    finish(client.post(job, data=sent | {"answer": "Wren"}))
    assert client.post(job, data=sent | {"answer": "yes"}).status_code == 409
    run = finish(client.post(job, data={"_form": "answer", "answer": "yes", "question": "b"}))
    assert run["output"] == ["Wren", "yes"]


def test_an_approval_shows_the_call(site, client, finish):
    mailed = []

    @tool(scope="content-write", destructive=True)
    def mail(to: str) -> str:
        """Send mail."""
        mailed.append(to)
        return "Sent."

    site.add_tools(mail)
    site.add_agent("mailer", allowedToolIds=["mail"])
    site.model.script(call("mail", to="jo@example.org"))
    run = site.run("mailer", "Tell Jo.", paths=["/about"])
    assert all(part in client.get(address(run)).text for part in ("jo@example.org", "Approve", "Deny"))
    sent = {"_form": "answer", "answer": "approve", "question": run["waiting"]["name"]}
    finish(client.post(address(run), data=sent))
    assert mailed == ["jo@example.org"]


def test_a_job_goes_on_once_its_spending_limit_is_lifted(site, client, finish):
    job = address(site.run("describer", budget={"tokens": 1}))
    sent = form_data(client.get(job).text, "budget")
    assert sent["tokens"] == ["1"]
    assert finish(client.post(job, data=sent | {"tokens": ""}))["status"] == "completed"


def test_warnings_and_any_output_are_readable(site, client):
    output = {"wordCount": 3, "isGood": True, "items": [{"path": "/about", "tags": ["<b>", None]}] * 101}
    site.add_workflow(lambda flow: flow.pages() or output)
    page = client.get(address(site.run("flow", each=["under:/nowhere"]))).text
    shown = (
        "No page matches under:/nowhere",
        "Word count",
        "Yes",
        "&lt;b&gt;",
        "and 1 more",
        "at?path=/about",
    )
    assert [part for part in shown if part not in page] == []


def test_findings_are_paged_and_downloaded(site, client):
    found = [{"quote": "Kite", "finding": f"=ODD({number})", "suggestion": "Café"} for number in range(5)]
    site.model.respond(lambda request: json.dumps({"findings": found}))
    job = address(site.run("reporter", inputs={"lookFor": "old names"}))
    assert [client.get(f"{job}?page={number}").text.count("<q>Kite</q>") for number in (1, 2, 3)] == [
        25,
        10,
        0,
    ]
    rows = cells(client.get(f"{job}/findings.csv").data)
    assert (len(rows), rows[1]) == (36, ["/about", "Kite", "'=ODD(0)", "Café"])


def test_a_report_without_findings_says_so(site, client):
    site.model.respond(lambda request: '{"findings": []}')
    assert "Nothing was found" in client.get(address(site.run("reporter", inputs={"lookFor": "x"}))).text


def test_every_cell_stays_text():
    risky = [
        "=1+1",
        " +1",
        "-x",
        "@a",
        "\t=1",
        "＝1",
        "007",
        "1/2",
        "$5",
        "(5)",
        "TRUE",
        "March 3, 2020",
        "#N/A",
    ]
    plain = ["", "/about", 'Say "hi",\nthen go', "in 2019", "# Heading"]
    assert cells(csv_of([risky, plain])) == [[f"'{cell}" for cell in risky], plain]


def test_the_stream_resumes_after_the_last_event(site, client):
    run = site.run("describer")
    last = site.events(run)[-1].number
    for after, is_told in (last - 1, True), (last, False):
        with client.get(f"{address(run)}/events", headers={"Last-Event-ID": after}) as stream:
            assert ("run.completed" in stream.text, "event: end" in stream.text) == (is_told, True)


def test_a_job_exists_only_for_its_user_and_for_admins(site, client_for):
    job = address(site.run("describer", trial=True))
    site.add_user("ed")
    editor = client_for("ed")
    assert "Describer" not in editor.get("/jobs").text
    for path in "", "/events", "/findings.csv", "/rest":
        assert editor.get(job + path).status_code == 404
    for path in "", "/rest", "/retry", "/cancel":
        assert editor.post(job + path).status_code == 404
    assert editor.get(f"/jobs/new?again={job.rpartition('/')[2]}").status_code == 404


def test_the_api_runs_the_rest_too(site, api):
    trial = site.run("describer", trial=True)
    rest = api("POST", f"runs/{trial['id']}/rest", status=202)
    assert rest["request"]["exceptPaths"] == ["/about", "/news/n0", "/news/n1"]
