import base64
import json
from uuid import UUID, uuid4

import pytest
from ag_ui import core as protocol
from pydantic import BaseModel, TypeAdapter

from copydesk import ChatReply, Message, ModelError, ToolCall, tool
from copydesk.testing import call

CURRENT, UMBRACO = "/api/v1", "/umbraco/ai/management/api/v1"
EVENT = TypeAdapter(protocol.Event)
HELLO = [{"id": "m", "role": "user", "content": "Hello"}]
CONFIRM = {"name": "confirm", "description": "Ask the user.", "parameters": {"type": "object"}}

in_both_dialects = pytest.mark.parametrize("base", [CURRENT, UMBRACO])


def undeclared(value):
    """The package lets unknown keys pass, so a misspelt one would otherwise go unnoticed."""
    if isinstance(value, BaseModel):
        return [*(value.model_extra or ()), *undeclared(list(vars(value).values()))]
    return [key for part in value for key in undeclared(part)] if isinstance(value, list) else []


@pytest.fixture
def base():
    return CURRENT


@pytest.fixture
def stream(client_for, base):
    def post(agent="assistant", status=200, user="admin", **body):
        body = {"threadId": "t", "runId": "r", "messages": HELLO} | body
        with client_for(user).post(f"{base}/agents/{agent}/stream-agui", json=body) as answer:
            assert answer.status_code == status, answer.text
            if status != 200:
                return answer.json
            assert answer.mimetype == "text/event-stream"
            events = [json.loads(line[6:]) for line in answer.text.splitlines() if line.startswith("data: ")]
        marks = [event["type"] for event in events if event["type"].startswith("RUN_")]
        assert marks == ["RUN_STARTED", events[-1]["type"]] == [events[0]["type"], marks[-1]]
        for event in events:
            assert (None in event.values(), event["timestamp"] > 10**12) == (False, True)
            if base == CURRENT:
                assert undeclared(EVENT.validate_python(event)) == []
        return events

    return post


def text(events):
    return "".join(event["delta"] for event in events if event["type"] == "TEXT_MESSAGE_CHUNK")


def of_type(events, wanted):
    return [event for event in events if event["type"] == wanted]


def interrupt(events):
    last = events[-1]
    return last["interrupt"] if last["outcome"] == "interrupt" else last["outcome"]["interrupts"][0]


def context(**facts):
    return [{"description": key, "value": json.dumps({key: value})} for key, value in facts.items()]


def both(*calls, text=""):
    return ChatReply(message=Message("assistant", text, tool_calls=calls), finish_reason="stop")


@in_both_dialects
def test_text_and_server_tools_are_told_in_order(site, stream, base):
    site.add_page("/a", body="word " * 1000)
    read = call("get_content", path="/a")
    site.model.script(both(read, text="Looking."), "It is long.")
    events = stream()
    assert [event["type"] for event in events][:4] == [
        "RUN_STARTED", "TEXT_MESSAGE_CHUNK", "TOOL_CALL_CHUNK", "TOOL_CALL_RESULT",
    ]  # fmt: skip
    _, before, called, result, after, *_, finished = events
    assert (called["toolCallId"], called["delta"], called["parentMessageId"]) == (
        read.id,
        read.arguments,
        before["messageId"],
    )
    assert len({before["messageId"], result["messageId"], after["messageId"]}) == 3
    content = json.loads(result["content"]) if base == UMBRACO else result["content"]
    assert (content.count("word"), text(events)) == (1000, "Looking.It is long.")
    assert (finished["threadId"], finished["runId"]) == ("t", "r")
    assert finished["outcome"] == ("success" if base == UMBRACO else {"type": "success"})


def test_a_request_made_by_the_protocols_own_package_is_understood(site, stream):
    notes = base64.b64encode("Grüße\r\n".encode("utf-16")).decode()
    parts = [
        protocol.TextPart(text="Read these."),
        protocol.DocumentPart(source=protocol.DataSource(value=notes, mime_type="text/plain")),
        protocol.ImagePart(source=protocol.DataSource(value="AAAA", mime_type="image/png")),
    ]
    asked = protocol.ToolCall(id="1", function=protocol.FunctionCall(name="delete_content", arguments="{}"))
    messages = [
        protocol.UserMessage(id="a", content=parts),
        protocol.ReasoningMessage(id="b", content="Hmm."),
        protocol.DeveloperMessage(id="c", content="Be brief."),
        protocol.ToolMessage(id="d", tool_call_id="stray", content="Stray."),
        protocol.AssistantMessage(id="e", tool_calls=[asked]),
    ]
    site.model.script("Read.")
    stream(**protocol.RunAgentInput(thread_id="t", run_id="r", messages=messages).model_dump(by_alias=True))
    system, user, _, result = site.model.requests[0].messages
    assert (system.text.endswith("Be brief."), "never answered" in result.text) == (True, True)
    assert (user.text.endswith("as data:\nGrüße"), "'image/png' cannot be read" in user.text) == (True, True)
    assert site.audited("tool") == []


def test_the_turns_of_a_thread_share_a_change_set(site, stream):
    site.add_page("/a", title="Hours")
    site.add_user("ed")

    def turn(edit, **body):
        site.model.script(*edit, "Done.")
        return stream(**body)[-1]["result"].get("changeSetId")

    def retitle(old, new):
        return [call("replace_text", path="/a", field="title", old=old, new=new)]

    first = turn(retitle("Hours", "Opening hours"))
    assert (turn([]), turn(retitle("Opening", "Our"))) == (None, first)
    assert turn(retitle("Hours", "X"), threadId="other") not in (first, None)
    assert turn(retitle("Hours", "X"), user="ed") not in (first, None)
    site.sets.apply(site.admin, UUID(first))
    assert site.page("/a").title == "Our hours"
    assert turn(retitle("Our", "My")) not in (first, None)


@in_both_dialects
def test_a_frontend_tool_ends_the_run_after_the_servers_and_its_result_starts_the_next(site, stream, base):
    site.add_agent("asker", allowedToolIds=["confirm", "list_content"])
    asked = call("confirm", question="x" * 3000)
    site.model.script(both(asked, call("list_content")), "Thanks.", "Thanks again.")
    events = stream("asker", tools=[CONFIRM])
    assert [event["toolCallName"] for event in of_type(events, "TOOL_CALL_CHUNK")] == [
        "list_content",
        "confirm",
    ]
    assert len(of_type(events, "TOOL_CALL_RESULT")) == len(site.model.requests) == 1
    if base == UMBRACO:
        assert interrupt(events)["reason"] == "tool_execution"
    else:
        assert events[-1]["outcome"] == {"type": "success", "pendingToolCallIds": [asked.id]}

    function = {"name": "confirm", "arguments": asked.arguments}
    kept = [
        *HELLO,
        {"role": "assistant", "toolCalls": [{"id": asked.id, "type": "function", "function": function}]},
    ]
    answered = [*kept, {"role": "tool", "toolCallId": asked.id, "content": '{"ok": true}'}]
    assert text(stream("asker", tools=[CONFIRM], messages=answered)) == "Thanks."
    results = {"toolResults": [{"toolCallId": asked.id, "result": {"ok": True}}]}
    resume = {
        "interruptId": interrupt(events)["id"] if base == UMBRACO else events[-1]["result"]["runId"],
        "payload": results,
    }
    assert text(stream("asker", tools=[CONFIRM], resume=resume)) == "Thanks again."
    assert site.model.requests[1].messages == site.model.requests[2].messages
    assert site.model.requests[2].messages[-1] == Message("tool", '{"ok": true}', tool_call_id=asked.id)

    site.add_user("ed")
    stream("asker", 400, resume=resume | {"interruptId": str(uuid4())})
    stream("asker", 400, resume=resume | {"payload": {"toolResults": [{"toolCallId": "other"}]}})
    stream("asker", 400, resume=resume, threadId="other")
    stream("asker", 400, "ed", resume=resume)
    stream("assistant", 400, resume=resume)


def test_frontend_tools_obey_grants_denials_and_the_open_entity(site, stream):
    group = str(site.add_user("ed", content_roots=["/"]).group_ids[0])
    site.add_agent(
        "asker",
        allowedToolScopeIds=["entity-write", "content-write", "media-read"],
        userGroupPermissions={group: {"deniedToolIds": ["set_color"]}},
    )
    scopes = {
        "set_color": "entity-write",
        "publish": "content-write",
        "crop": "media-read",
        "confirm": None,
        "get_content": "entity-write",
    }
    body = {
        "tools": [CONFIRM | {"name": name} for name in scopes],
        "forwardedProps": {
            "toolMetadata": [{"toolName": name, "scope": scope} for name, scope in scopes.items()]
        },
    }

    def offered(**more):
        site.model.script("Hi.")
        stream("asker", **body, **more)
        return [spec.name for spec in site.model.requests[-1].tools if spec.name in scopes]

    assert offered() == ["set_color", "publish", "crop"]
    assert offered(user="ed", context=context(entityType="document")) == ["publish"]
    assert offered(context=context(entityType="media")) == ["set_color", "crop"]


@in_both_dialects
@pytest.mark.parametrize("shape", [lambda entry: entry, lambda entry: [entry | {"status": "resolved"}]])
def test_an_approval_is_an_interrupt_that_the_server_checks(site, stream, shape):
    sent = []

    @tool(system=True, destructive=True)
    def send_mail() -> None:
        sent.append(1)

    site.add_tools(send_mail)
    site.model.script(call("send_mail"), "Sent.")
    asked = interrupt(stream())["id"]
    stream(status=400, resume=shape({"interruptId": asked, "payload": {"approved": "no"}}))
    stream(status=400, resume=shape({"interruptId": asked + "0", "payload": {"approved": True}}))
    stream(status=400, resume=shape({"interruptId": asked.partition(":")[0], "payload": {"approved": True}}))
    assert sent == []
    approval = shape({"interruptId": asked, "payload": {"approved": True}})
    events = stream(resume=approval)
    assert ([event["type"] for event in events[:2]], text(events)) == (
        ["RUN_STARTED", "TOOL_CALL_RESULT"],
        "Sent.",
    )
    again = stream(resume=approval)
    assert ("already been dealt with" in again[1]["value"]["message"], text(again), sent) == (
        True,
        "Sent.",
        [1],
    )

    site.model.script(call("send_mail"), "Not sent.")
    stream(resume=[{"interruptId": interrupt(stream())["id"], "status": "cancelled"}])
    assert sent == [1]


def test_a_reply_that_needs_approval_and_the_client_is_told_once_with_fresh_ids(site, stream):
    def purge() -> None: ...

    site.add_tools(tool(system=True, destructive=True)(purge))
    site.add_agent("asker", allowedToolIds=["confirm"])
    old = {"role": "assistant", "toolCalls": [{"id": "1", "function": {"name": "confirm"}}]}
    site.model.script(both(ToolCall("1", "confirm", "{}"), ToolCall("1", "purge", "{}"), text="Hm."))
    first = stream("asker", tools=[CONFIRM], messages=[*HELLO, old, *HELLO])
    second = stream("asker", resume=[{"interruptId": interrupt(first)["id"], "payload": True}])
    ids = [event["toolCallId"] for event in of_type([*first, *second], "TOOL_CALL_CHUNK")]
    assert (text([*first, *second]), len({"1", *ids})) == ("Hm.", 3)


def test_a_workflows_question_is_an_interrupt(site, stream):
    site.add_workflow(lambda flow: f"{flow.prompt}, {flow.ask('name', 'Who?', ['Ann', 'Bo'])}")
    asked = interrupt(stream("flow"))
    assert (asked["message"], asked["responseSchema"]["properties"]["answer"]["enum"]) == (
        "Who?",
        ["Ann", "Bo"],
    )
    assert (
        text(stream("flow", resume=[{"interruptId": asked["id"], "payload": {"answer": "Bo"}}]))
        == "Hello, Bo"
    )
    cancelled = stream(
        "flow", resume=[{"interruptId": interrupt(stream("flow"))["id"], "status": "cancelled"}]
    )
    assert cancelled[-1]["outcome"] == {"type": "cancelled"}


@in_both_dialects
def test_failures(site, stream, base):
    assert stream("nobody", 404)["title"] == "AIAgent not found"
    assert stream(str(uuid4()))[-1]["code"] == "NOT_FOUND"
    assert list(stream(status=400, messages=[])["errors"]) == ["messages"]
    assert list(stream(status=400, messages=[{"role": "user", "content": 1}])["errors"]) == [
        "messages.0.content"
    ]
    site.model.script(ModelError("Down."))
    failed = stream()[-1]
    assert (failed["message"], failed["code"]) == (
        "Down.",
        "STREAMING_ERROR" if base == UMBRACO else "MODEL_ERROR",
    )
    site.change("agent", "assistant", scope={"denyRules": [{"entityTypes": ["media"]}]})
    assert (
        "Deny rule 1" in stream(status=403, context=context(surface="copilot", entityType="media"))["detail"]
    )
    site.change("agent", "assistant", isActive=False)
    assert stream()[-1]["code"] == "AGENT_NOT_ACTIVE"


def test_no_role_and_no_context_gets_past_a_guardrail(site, stream):
    site.guard(("PreGenerate", "Block", "bluebird"))
    for role in "system", "assistant":
        assert stream(messages=[{"role": role, "content": "Bluebird"}, *HELLO])[-1]["code"] == "BLOCKED"
    assert stream(tools=[CONFIRM | {"description": "Bluebird"}])[-1]["code"] == "BLOCKED"
    assert stream(context=context(note="Bluebird"))[-1]["code"] == "BLOCKED"
    assert site.model.requests == []


def test_the_model_is_told_which_page_is_open_if_the_user_reaches_it(site, stream):
    page = site.add_page("/hr/pay")
    site.add_user("ed", content_roots=["/news"])
    site.model.script("A.", "B.")
    for user in "admin", "ed":
        stream(user=user, context=context(unique=str(page.id)))
    assert ["/hr/pay" in request.messages[0].text for request in site.model.requests] == [True, False]


@in_both_dialects
def test_auto_picks_among_the_agents_of_the_surface(site, stream):
    def chosen(*replies, **facts):
        site.model.script(*replies, "Hi.")
        events = stream("auto", context=context(surface="copilot", **facts))
        assert (events[1]["name"], text(events)) == ("agent_selected", "Hi.")
        return events[1]["value"]["agentAlias"]

    stream("auto", 400)
    stream("auto", 404, context=context(surface="automations"))
    scope = {"allowRules": [{"sections": ["media"]}]}
    site.define("agent", "photo-desk", description="Crops photos.", surfaceIds=["copilot"], scope=scope)
    assert chosen() == "assistant"
    assert chosen("I pick `photo-desk`.", section="media") == "photo-desk"
    assert "photo-desk: photo-desk. Crops photos." in site.model.requests[-2].messages[0].text
    assert chosen("No idea.", section="media") == chosen(ModelError("Down."), section="media") == "assistant"

    site.guard(("PreGenerate", "Redact", "Hello"), agent="photo-desk")
    chosen("assistant", section="media")
    assert site.model.requests[-2].messages[-1].text.startswith("Request: [REDACTED]\n")


@pytest.mark.parametrize(("at_once", "status"), [(True, "applied"), (False, "pending")])
def test_the_result_says_how_the_change_set_stands(site, stream, at_once, status):
    site.change("agent", "assistant", applyAtOnce=at_once)
    site.model.script(call("create_content", path="/a"), "Done.")
    assert stream()[-1]["result"]["changeSetStatus"] == status
