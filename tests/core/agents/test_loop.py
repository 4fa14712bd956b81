import json
import threading

import pytest

from copydesk import ChatReply, InvalidInput, Message, ModelError, ToolCall, Usage, tool
from copydesk.providers import model
from copydesk.testing import call

RETITLE = {"path": "/hours", "field": "title", "value": "Open late"}


@pytest.fixture(autouse=True)
def hours(site, monkeypatch):
    monkeypatch.setattr(model, "FIRST_DELAY_SECONDS", 0.001)
    site.add_page("/hours", title="Hours", body="Open on Monday.", draft=False)


def last_result(site):
    return site.model.requests[-1].messages[-1].text


def test_an_edit_waits_for_review_and_the_log_tells_the_story(site):
    usage = Usage(7, 3)
    site.model.script(
        ChatReply(
            message=Message("assistant", "", tool_calls=(call("set_field", **RETITLE),)),
            finish_reason="stop",
            usage=usage,
        ),
        ChatReply(message=Message("assistant", "It is retitled."), finish_reason="stop", usage=usage),
    )
    run = site.run("assistant", "Retitle it")
    assert (run["status"], run["output"]) == ("completed", "It is retitled.")
    assert run["usage"] == {"inputTokens": 14, "outputTokens": 6}
    assert site.page("/hours").title == "Hours"
    events = site.events(run)
    assert [event.number for event in events] == list(range(1, len(events) + 1))
    story = [event.type for event in events if event.type != "text"]
    assert story == ["run.queued", "run.running", "tool.call", "tool.result", "run.completed"]
    assert "".join(event.data["text"] for event in events if event.type == "text") == "It is retitled."
    site.apply(run)
    assert site.page("/hours").fields == {"title": "Open late", "body": "Open on Monday.", "draft": False}


def test_claiming_an_edit_stages_nothing(site):
    site.model.script("I have updated the page.")
    assert site.run("assistant", "Retitle it")["changeSetId"] is None


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        (ToolCall("1", "set_field", json.dumps(RETITLE)[:-4]), "not complete JSON"),
        (ToolCall("1", "set_field", ""), "path: Field required"),
        (ToolCall("1", "set_field", "[1]"), "must be a JSON object"),
        (call("set_field", **RETITLE, force=True), "no argument 'force'"),
        (call("set_feild", **RETITLE), "Did you mean 'set_field'"),
        (call("set_field", path="/hours", field="draft", value="maybe"), "'draft' holds true or false"),
    ],
)
def test_a_wrong_call_goes_back_to_the_model_and_does_nothing(site, wrong, told):
    site.model.script(wrong, "Sorry.")
    run = site.run("assistant", "Go")
    assert (run["status"], run["changeSetId"]) == ("completed", None)
    assert told in last_result(site)


@pytest.mark.parametrize(("reason", "code"), [("length", "truncated"), ("filtered", "filtered")])
def test_a_cut_off_reply_stages_nothing_of_the_step(site, reason, code):
    half = Message(
        "assistant", "", tool_calls=(call("set_field", path="/hours", field="body", value="Open on"),)
    )
    site.model.script(call("set_field", **RETITLE), ChatReply(message=half, finish_reason=reason))
    run = site.run("assistant", "Rewrite it")
    assert (run["status"], run["error"]["code"], run["changeSetId"]) == ("failed", code, None)


def test_a_tool_is_checked_when_offered_and_again_when_called(site):
    site.add_agent("writer", allowedToolIds=["set_field"])

    def withdraw_then_call(request):
        if request.messages[-1].role == "tool":
            return "Oh."
        site.change("agent", "writer", config={"$type": "standard"})
        return call("set_field", **RETITLE)

    site.model.respond(withdraw_then_call)
    assert site.run("writer", "Go")["changeSetId"] is None
    assert [spec.name for spec in site.model.requests[0].tools] == ["set_field"]
    assert "no longer use set_field" in last_result(site)


def test_an_agent_reaches_no_further_than_its_user(site):
    site.add_page("/news/fair", body="Open air fair.")
    editor = site.add_user("ed", content_roots=["/news"])
    site.model.script(
        call("get_content", path="/hours"),
        call("search_content", query="open"),
        call("list_content"),
        call("move_content", path="/news/fair", new_path="/fair"),
        call("set_field", **RETITLE),
        "Done.",
    )
    assert site.finish(site.start("assistant", "Go", editor))["changeSetId"] is None
    results = [message.text for message in site.model.requests[-1].messages if message.role == "tool"]
    assert [result.startswith("Error") for result in results] == [True, False, False, True, True]
    assert not any("Monday" in result or "Hours" in result for result in results)


def test_a_crashing_tool_is_reported_and_a_stuck_one_fails_the_run(site):
    release = threading.Event()

    @tool(system=True)
    def crash() -> None:
        raise KeyError("oops")

    @tool(system=True, timeout=0.05)
    def hang() -> None:
        release.wait()

    site.add_tools(crash, hang)
    site.model.script(call("crash"), call("hang"))
    run = site.run("assistant", "Go")
    release.set()
    assert last_result(site) == "Error: KeyError: 'oops'"
    assert run["error"]["code"] == "tool_timeout"


def test_the_step_limit_ends_a_loop(site):
    site.add_agent("dizzy", allowedToolScopeIds=["content-write"], maxSteps=3)
    site.model.respond(lambda request: call("set_field", **RETITLE))
    run = site.run("dizzy", "Go")
    assert (run["error"]["code"], run["changeSetId"], len(site.model.requests)) == ("step_limit", None, 3)


def test_retries_are_bounded_and_only_for_passing_faults(site):
    busy = ModelError("Busy.", code="rate_limited", retryable=True)
    site.model.script(busy, busy, "Hello.")
    assert site.run("assistant", "Hi")["output"] == "Hello."
    site.model.respond(lambda request: busy)
    assert site.run("assistant", "Hi")["error"] == {"code": "rate_limited", "message": "Busy."}
    site.model.script(ModelError("Wrong key.", code="unauthorized"))
    assert site.run("assistant", "Hi")["error"]["code"] == "unauthorized"
    assert len(site.model.requests) == 3 + 4 + 1


def test_retry_after_is_waited_for_unless_it_is_too_long(site, monkeypatch):
    waits = []
    monkeypatch.setattr("copydesk.Cancellation.sleep", lambda self, seconds: waits.append(seconds))
    site.model.script(*(ModelError("Later.", retryable=True, retry_after=seconds) for seconds in (3, 3600)))
    assert site.run("assistant", "Hi")["status"] == "failed"
    assert len(waits) == 1
    assert waits[0] >= 3


def test_a_call_that_never_ends_times_out(site):
    site.change("profile", "default", settings={"timeoutSeconds": 0.1})
    site.model.chat = lambda request, call: (call.on_text("Once upon a time"), call.cancellation.sleep(60))
    run = site.run("assistant", "Hi")
    assert run["error"]["code"] == "timeout"
    assert run["usage"]["outputTokens"] == 4


def test_an_output_schema_gives_a_value_or_a_reason(site):
    site.add_agent("counter", outputSchema={"type": "array"})
    site.model.script("Here: [1, 2]", "No.", "Still no.", "")
    assert site.run("counter", "Go")["output"] == [1, 2]
    assert site.run("counter", "Go")["error"]["code"] == "no_json"
    assert site.run("assistant", "Go")["error"]["code"] == "empty"


def test_a_page_too_long_for_the_window_is_cut_visibly_and_cannot_be_rewritten(site):
    site.edit("/hours", body="Open all hours. " * 2000)
    site.change("profile", "default", settings={"contextWindow": 2000})
    site.model.script(
        call("get_content", path="/hours"),
        call("set_field", path="/hours", field="body", value="Short."),
        "Oh.",
    )
    run = site.run("assistant", "Tighten it", each=["all"])
    assert site.model.requests[1].messages[-1].text.endswith("does not fit the model's window.]")
    assert "Use replace_text" in last_result(site)
    assert (run["changeSetId"], "only part" in site.items(run)["/hours"].notes[0]) == (None, True)
    assert site.run("assistant", "{{body}}", each=["all"])["error"]["code"] == "too_long"


def test_a_model_without_tool_calling_gets_tools_through_a_schema(site):
    site.model.calls_tools, site.model.window = False, 4096
    site.model.script(
        json.dumps({"tool": "set_field", "arguments": RETITLE}),
        json.dumps({"tool": "final_answer", "arguments": {"answer": "Retitled."}}),
    )
    run = site.run("assistant", "Retitle it")
    assert (run["output"], site.changes(run["changeSetId"])[0].after) == ("Retitled.", "Open late")
    request = site.model.requests[-1]
    assert (request.temperature, request.max_tokens) == (0, 1024)
    assert (request.tools, [m.role for m in request.messages]) == (
        (),
        ["system", "user", "assistant", "user"],
    )
    assert {"const": "set_field"} in [choice["properties"].get("tool") for choice in request.schema["anyOf"]]
    assert [event.data["text"] for event in site.events(run) if event.type == "text"] == ["Retitled."]


def test_an_agent_cannot_name_an_unknown_guardrail(site):
    with pytest.raises(InvalidInput, match="no guardrail with the id"):
        site.change("agent", "assistant", guardrailIds=["00000000-0000-4000-8000-000000000001"])


def test_slots_are_filled_once_and_other_braces_stay(site):
    site.edit("/hours", title="{{body}} \\1")
    site.model.script("Done.")
    site.run("assistant", "{{path}}|{{ title }}|{{draft}}|{{missing}}|{{ site.url }}", each=["all"])
    assert last_result(site) == "/hours|{{body}} \\1|false||{{ site.url }}"
