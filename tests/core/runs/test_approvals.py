import dataclasses
import threading
from uuid import UUID

import pytest

from copydesk import Conflict, Forbidden, InvalidInput, ModelError, NotFound, ToolContext, tool
from copydesk.runs.run import RunRequest, Turn
from copydesk.testing import call
from support.model_server import order
from support.services import until
from support.site import Desk, offering

MAIL = call("send_mail", to="ann")


@pytest.fixture
def sent():
    return []


@pytest.fixture
def open_site(tmp_path, sent):
    @tool(system=True, destructive=True)
    def send_mail(context: ToolContext, to: str) -> str:
        """Send the pages that the user reaches."""
        sent.append((to, list(context.content.titles())))
        return "Sent."

    return lambda **options: Desk(tmp_path / "home", plugins=[offering(tools=[send_mail])], **options)


@pytest.fixture
def site(open_site):
    with open_site() as opened:
        yield opened


def test_a_run_waits_through_a_restart_and_runs_the_tool_once_as_its_user(open_site, sent, database_url):
    with open_site(database_url=database_url) as site:
        site.add_page("/news/a", title="A")
        site.add_page("/hr/b")
        editor = site.add_user("ed", content_roots=["/news"])
        site.model.script(call("set_field", path="/news/a", field="title", value="B"), MAIL)
        run = site.finish(site.start("assistant", "Go", editor))
    assert (run["status"], run["waiting"]["reason"], run["changeSetId"], sent) == (
        "waiting",
        "approval",
        None,
        [],
    )
    assert run["waiting"]["call"] == {"id": MAIL.id, "tool": "send_mail", "arguments": {"to": "ann"}}

    with open_site(database_url=database_url) as site:
        site.model.script("Done.")
        approval = (site.admin, UUID(run["id"]), "approve", run["waiting"]["name"])
        queued = site.core.runs.answer(*approval)
        with pytest.raises(Conflict, match="not open"):
            site.core.runs.answer(*approval)
        run = site.finish(queued)
        assert (run["output"], sent) == ("Done.", [("ann", ["/news/a"])])
        assert [message.text for message in site.model.requests[0].messages if message.role == "tool"][
            1
        ] == "Sent."
        assert [change.after for change in site.changes(run["changeSetId"])] == ["B"]
        assert [(e.action, e.user_name) for e in site.audited("tool")] == [
            ("set_field", "ed"),
            ("send_mail", "ed"),
        ]
        assert [e.user_name for e in site.audited("change") if e.action == "run.approve"] == ["admin"]


def test_a_denied_call_is_not_made_and_the_model_is_told(site, sent):
    site.model.script(MAIL, "Very well.")
    run = site.answer(site.run("assistant", "Go"), "deny")
    assert (run["output"], sent) == ("Very well.", [])
    assert "did not approve" in site.model.requests[-1].messages[-1].text
    assert [entry.status for entry in site.audited("tool")] == ["Blocked"]


def test_an_approval_never_reaches_the_next_call_even_one_with_the_same_id(site, sent):
    site.model.script(MAIL, dataclasses.replace(MAIL, arguments='{"to": "everyone"}'))
    first = site.run("assistant", "Go")
    second = site.answer(first, "approve")
    assert second["waiting"]["call"]["arguments"] == {"to": "everyone"}
    with pytest.raises(Conflict):
        site.core.runs.answer(site.admin, UUID(first["id"]), "approve", first["waiting"]["name"])
    with pytest.raises(InvalidInput, match="name of the question"):
        site.core.runs.answer(site.admin, UUID(first["id"]), "approve")
    assert sent == [("ann", [])]


def test_who_may_approve(site):
    editor, other = site.add_user("ed"), site.add_user("other")
    site.model.script(MAIL)
    run = site.finish(site.start("assistant", "Go", editor))
    site.start("assistant", "Another", editor)
    assert [str(each.id) for each in site.core.runs.listing(site.admin, status="waiting").items] == [
        run["id"]
    ]
    answer = (UUID(run["id"]), "approve", run["waiting"]["name"])
    with pytest.raises(NotFound):
        site.core.runs.answer(other, *answer)
    with pytest.raises(Forbidden, match="scope review"):
        site.core.runs.answer(dataclasses.replace(editor, scopes=frozenset({"chat"})), *answer)
    assert site.core.runs.answer(editor, *answer).status == "queued"


def test_nobody_is_asked_about_a_call_that_cannot_work(site):
    site.model.script(call("send_mail", too="ann"), "Sorry.")
    assert site.run("assistant", "Go")["status"] == "completed"


def test_an_approval_does_not_outlast_the_right_to_the_tool(site, sent):
    site.core.registry.tools["send_mail"] = dataclasses.replace(
        site.core.registry.tools["send_mail"], system=False
    )
    site.add_agent("mailer", allowedToolIds=["send_mail"])
    site.model.script(MAIL, "Oh.")
    run = site.run("mailer", "Go")
    site.change("agent", "mailer", config={"$type": "standard"})
    assert (site.answer(run, "approve")["output"], sent) == ("Oh.", [])


def test_a_retry_does_not_repeat_an_approved_call(site, sent):
    site.model.script(MAIL, ModelError("Down."), "Done.")
    failed = site.answer(site.run("assistant", "Go"), "approve")
    run = site.finish(site.core.runs.retry(site.admin, UUID(failed["id"])))
    assert (failed["status"], run["output"], len(sent)) == ("failed", "Done.", 1)


def test_a_clash_with_a_later_turn_does_not_make_a_retry_forget_an_approved_call(site, sent):
    def turn(*replies):
        site.model.script(*replies)
        request = RunRequest(agent="assistant", prompt="Go")
        return site.finish(site.core.turns.begin(site.admin, request, Turn(), thread="t"))

    site.add_page("/a", title="A")
    first = turn(call("set_field", path="/a", field="title", value="B"), MAIL)
    turn(call("set_field", path="/a", field="title", value="C"), "Done.")
    site.model.script("Done.", "It is mailed, and the title is C.")
    assert site.answer(first, "approve")["error"]["code"] == "conflict"
    assert site.finish(site.core.runs.retry(site.admin, UUID(first["id"])))["status"] == "completed"
    system, *_, result = site.model.requests[-1].messages
    assert ("repeat no other action" in system.text, result.text, len(sent)) == (True, "Sent.", 1)


def test_a_number_that_json_lacks_is_a_wrong_argument(site):
    site.model.script(dataclasses.replace(MAIL, arguments='{"to": "ann", "copies": 1e999}'), "Sorry.")
    assert site.run("assistant", "Go")["status"] == "completed"
    assert "not a JSON value" in site.model.requests[-1].messages[-1].text


def test_a_sweep_does_its_other_pages_and_asks_about_each_call(site, sent):
    for name in "abcd":
        site.add_page(f"/{name}")

    def respond(request):
        last = request.messages[-1]
        return call("send_mail", to=last.text) if last.text in ("/a", "/c") else "Done."

    site.model.respond(respond)
    run = site.run("assistant", "{{path}}", each=["all"], concurrency=1)
    assert (run["items"]["done"], run["waiting"]["text"]) == (
        2,
        "May the agent run send_mail for /a? It cannot be undone.",
    )
    run = site.answer(site.answer(run, "deny"), "approve")
    assert (run["items"]["done"], [to for to, _ in sent], len(site.model.requests)) == (4, ["/c"], 6)


def test_a_call_that_was_cancelled_halfway_is_not_made_again(site):
    begun, release = [], threading.Event()

    @tool(system=True, destructive=True)
    def slow_mail() -> None:
        begun.append(1)
        site.core.runs.cancel(site.admin, UUID(run["id"]))
        release.wait(60)

    site.add_tools(slow_mail)
    site.model.script(call("slow_mail"), "It may have gone out.")
    run = site.run("assistant", "Go")
    assert site.answer(run, "approve")["status"] == "cancelled"
    release.set()
    assert site.finish(site.core.runs.retry(site.admin, UUID(run["id"])))["status"] == "completed"
    assert (begun, "outcome is unknown" in site.model.requests[-1].messages[-1].text) == ([1], True)


PLUGIN = """
import pathlib, time
from copydesk import hookimpl, tool

@tool(system=True, destructive=True)
def send_mail(box: str) -> None:
    with pathlib.Path(box).open("a") as out:
        out.write("sent")
    time.sleep(600)

@hookimpl
def register_tools():
    return [send_mail]
"""


def test_a_server_killed_before_the_approval_and_again_during_the_call(home, tmp_path):
    box = tmp_path / "box"
    home.set_up(plugin=PLUGIN)
    server = home.serve()
    started = home.api("POST", "runs", {"agent": "assistant", "prompt": order("send_mail", box=str(box))})
    name = home.wait_for(started["id"])["waiting"]["name"]
    home.kill(server)
    assert f"approve|deny --name {name}" in home.cli("runs", "show", started["id"]).stderr

    server = home.serve()
    home.api("POST", f"runs/{started['id']}/answer", {"answer": "approve", "name": name})
    until(lambda: box.exists() and box.read_text())
    home.kill(server)

    home.serve()
    run = home.wait_for(started["id"])
    assert (run["status"], "outcome is unknown" in run["output"], box.read_text()) == (
        "completed",
        True,
        "sent",
    )
    assert [entry["status"] for entry in home.api("GET", "audit-logs?kind=tool")["items"]] == ["Failed"]


def test_a_preview_refuses_what_cannot_work_and_a_change_is_asked_about_again(site):
    price, bought = [5], []

    def quote(what: str) -> str:
        if what != "tea":
            raise InvalidInput("Only tea is sold.")
        return f"It costs {price[0]}."

    @tool(scope="shop", destructive=True, preview=quote)
    def buy(what: str) -> None:
        """Buy something."""
        bought.append((what, price[0]))

    site.add_tools(buy)
    site.add_agent("shopper", allowedToolScopeIds=["shop"])
    site.model.script(call("buy", what="gold"), call("buy", what="tea"), "Done.")
    run = site.run("shopper", "Shop.")
    assert site.model.requests[-1].messages[-1].text == "Error: Only tea is sold."
    assert run["waiting"]["text"] == "May the agent run buy? It costs 5. It cannot be undone."
    price[0] = 500
    run = site.answer(run, "approve")
    assert (bought, "changed since it was approved. It costs 500." in run["waiting"]["text"]) == ([], True)
    assert site.answer(run, "approve")["status"] == "completed"
    assert bought == [("tea", 500)]
