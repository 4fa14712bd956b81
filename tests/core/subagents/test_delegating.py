import json
import threading
from uuid import UUID

import pytest

from copydesk import Message, ModelError
from copydesk.audit.queries import CallQuery
from copydesk.runs.journal import Audience
from copydesk.runs.run import RunRequest, Turn
from copydesk.subagents.delegating import MAX_DELEGATIONS
from copydesk.testing import call
from support import chatting
from support.delegating import add_agent, configure, delegate, heard_by, requests_of, tools_of


@pytest.fixture(autouse=True)
def team(site):
    site.add_page("/a", title="A", body="Old")
    helper = add_agent(site, "helper", description="Writes titles.")
    return {"helper": helper, "chief": add_agent(site, "chief", subagents=[helper])}


def write(field, value):
    return call("set_field", path="/a", field=field, value=value)


def test_the_tool_describes_the_subagents_and_returns_the_answer_to_a_task(site):
    site.model.script(delegate("helper", "Name a title."), "Spades", "It is Spades.")
    assert site.run("chief", "A secret wish")["output"] == "It is Spades."
    (tool,) = (tool for tool in site.model.requests[0].tools if tool.name == "delegate")
    assert "- helper: Writes titles." in tool.description
    assert tool.parameters["properties"]["agent"]["enum"] == ["helper"]
    assert [m.text for m in requests_of(site, "helper")[0].messages] == ["You are helper.", "Name a title."]
    assert heard_by(site, "chief") == "Spades"
    assert "delegate" not in tools_of(site, "helper")


def test_each_sees_the_edits_of_the_other_and_all_wait_in_one_set(site):
    site.change("agent", "helper", applyAtOnce=True)
    read = call("get_content", path="/a")
    site.model.script(write("title", "By chief"), delegate("helper"), read, write("body", "By helper"), "Ok")
    site.model.script(read, "Done.")
    run = site.run("chief", "Go")
    assert "By chief" in requests_of(site, "helper")[1].messages[-1].text
    assert "By helper" in heard_by(site, "chief")
    assert {change.after for change in site.changes(run["changeSetId"])} == {"By chief", "By helper"}
    assert site.page("/a").fields == {"title": "A", "body": "Old"}


def test_one_that_fails_leaves_no_edits_and_its_parent_goes_on(site):
    site.model.script(write("title", "Kept"), delegate("helper"), write("body", "Half"), ModelError("Down."))
    site.model.script("Sorry.")
    run = site.run("chief", "Go")
    assert heard_by(site, "chief") == "Error: Down. The edits of helper were dropped."
    assert [change.after for change in site.changes(run["changeSetId"])] == ["Kept"]
    events = {event.type: event.data for event in site.events(run)}
    assert events["subagent.end"]["failed"]
    assert "'helper' failed" in events["warning"]["message"]


def test_a_structured_answer_comes_back_as_json(site):
    configure(site, "helper", outputSchema={"type": "object", "required": ["n"]})
    site.model.script(delegate("helper"), 'Here: {"n": 1}', "One.")
    site.run("chief", "Go")
    assert json.loads(heard_by(site, "chief")) == {"n": 1}


@pytest.mark.parametrize(
    ("wrong", "fault"),
    [
        (delegate("assistant"), "cannot delegate to 'assistant'"),
        (delegate("helper", " "), "It takes, as text: agent, task"),
        (call("delegate", agent="helper", task=["x"]), "It takes, as text"),
        (delegate("helper", "x" * 100_001), "100,000 characters"),
    ],
)
def test_a_wrong_call_is_explained_to_the_model(site, wrong, fault):
    site.model.script(wrong, "Oh.")
    assert site.run("chief", "Go")["output"] == "Oh."
    assert fault in heard_by(site, "chief")


def test_a_turn_streams_only_the_parents_words_and_logs_the_subagents_work(site):
    site.model.script(delegate("helper", "Read it."), call("get_content", path="/a"), "Aside", "Final")
    editor, heard = site.add_user("ed"), []
    turn = Turn(messages=[Message("user", "Go")])
    run = site.core.turns.begin(editor, RunRequest(agent="chief", prompt="Go"), turn)
    site.core.turns.carry_out(run, Audience(heard.append))
    assert [event.data["text"] for event in heard if event.type == "text"] == ["Final"]
    logged = [event for event in site.events({"id": str(run.id)}) if not event.type.startswith("run.")]
    assert [event.type for event in logged] == [
        *("tool.call", "subagent.start", "subagent.tool.call", "subagent.tool.result", "subagent.end"),
        *("tool.result", "text"),
    ]
    assert {(e.data["agent"], e.data["delegation"]) for e in logged[1:5]} == {("helper", 1)}
    assert (logged[1].data["task"], logged[1].data["id"]) == ("Read it.", logged[0].data["id"])
    assert logged[4].data["text"] == "Aside"
    timelines = site.core.audit.timelines
    calls = timelines.calls(editor, run.id, CallQuery(), 0, 100).items
    assert [(e.feature_alias, e.prompt_snapshot) for e in calls if e.action == "get_content"] == [
        ("helper", '{"path": "/a"}')
    ]
    assert timelines.account(editor, run.id).paths == ["/a"]


def test_usage_is_counted_once_and_audited_under_each_name(site):
    site.model.script(delegate("helper"), "Ok", "Done.")
    run, calls = site.run("chief", "Go"), site.audited("model")
    assert [(each.feature_alias, each.run_id) for each in calls] == [
        (alias, UUID(run["id"])) for alias in ("chief", "helper", "chief")
    ]
    assert run["usage"]["inputTokens"] == sum(each.input_tokens for each in calls)
    with site.core.database.read() as uow:
        spent = uow.usage.spent_by_user(site.admin.id, calls[0].start_time.replace(year=2000))
    assert spent.tokens == sum(each.input_tokens + each.output_tokens for each in calls)


def test_a_sweep_delegates_for_each_page(site):
    site.add_page("/b", title="B")

    def respond(request):
        system, last = request.messages[0].text, request.messages[-1]
        if last.role == "tool":
            return "Done."
        path = system.rpartition("about the page ")[2].rstrip(".")
        return (
            delegate("helper") if "chief" in system else call("set_field", path=path, field="x", value=path)
        )

    site.model.respond(respond)
    run = site.run("chief", "Go", each=["all"], concurrency=2)
    assert [(c.path, c.after) for c in site.changes(run["changeSetId"])] == [("/a", "/a"), ("/b", "/b")]


def test_a_cycle_ends_where_an_agent_would_work_for_itself(site, team):
    configure(site, "helper", subagentIds=list(team.values()))
    site.model.script(delegate("helper"), delegate("chief"), "Ok", "Done.")
    site.run("chief", "Go")
    assert "no tool 'delegate'" in heard_by(site, "helper")


def test_depth_is_bounded(site):
    below = []
    for level in 4, 3, 2, 1, 0:
        below = [add_agent(site, f"level{level}", subagents=below)]
    site.model.script(delegate("level1"), delegate("level2"), delegate("level3"), *["Ok"] * 4)
    run = site.run("level0", "Go")
    assert ["delegate" in tools_of(site, f"level{level}") for level in range(4)] == [True, True, True, False]
    starts = [e.data for e in site.events(run) if e.type == "subagent.start"]
    assert [(each["delegation"], each["within"]) for each in starts] == [(1, None), (2, 1), (3, 2)]


def test_the_count_is_bounded_across_levels(site):
    configure(site, "helper", subagentIds=[add_agent(site, "junior")])
    site.model.script(delegate("helper"), *[delegate("junior"), "Ok"] * (MAX_DELEGATIONS - 1), "Ok")
    site.model.script(delegate("helper"), "Done.")
    site.run("chief", "Go")
    assert "may be delegated 10 times" in heard_by(site, "chief")


def test_it_works_on_the_steps_thread_where_no_tools_time_limit_applies(site):
    threads = []
    site.model.script(delegate("helper"))
    site.model.respond(lambda request: threads.append(threading.current_thread()) or "Ok")
    site.run("chief", "Go")
    assert threads == [threading.current_thread()] * 2


def test_stopping_the_parent_stops_it(site):
    chat = site.model.chat
    hold = chatting.Hold(site)
    held = site.model.chat
    site.model.chat = lambda request, call: (held if site.model.requests else chat)(request, call)
    site.model.script(delegate("helper"))
    conversation = chatting.begin(site, "Go", agent="chief")
    assert hold.reached.wait(10)
    site.core.chats.stop(site.admin, conversation)
    site.core.chats.close()
    assert [(e.feature_alias, e.status) for e in site.audited("model")] == [
        ("chief", "Succeeded"),
        ("helper", "Cancelled"),
    ]
