"""What a model gave with a call to a frontend tool, and AG-UI's messages do not carry."""

import pytest

from copydesk import ChatReply, Message, ToolCall

SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
CALL = ToolCall("call_1", "confirm", '{"what": "it"}', SIGNED)
CONFIRM = {"name": "confirm", "description": "Ask the user.", "parameters": {"type": "object"}}
HELLO = {"id": "m", "role": "user", "content": "Hello"}


@pytest.fixture
def seen_after(site, client_for):
    """Has the model make the call, answers it, and gives the call's message as the model then sees it."""
    site.add_agent("asker", allowedToolIds=["confirm"])
    site.add_user("ed", content_roots=["/news", "/sport"])

    def send(thread, *messages):
        body = {"threadId": thread, "runId": "r", "messages": messages, "tools": [CONFIRM]}
        with client_for("ed").post("/api/v1/agents/asker/stream-agui", json=body) as answer:
            assert "RUN_FINISHED" in answer.text

    def answer(arguments='{"what":"it"}', thread="t"):
        site.model.script("Thanks.")
        sent = {"id": CALL.id, "type": "function", "function": {"name": CALL.name, "arguments": arguments}}
        result = {"role": "tool", "toolCallId": CALL.id, "content": "Yes"}
        send(thread, HELLO, {"role": "assistant", "toolCalls": [sent]}, result)
        seen = site.model.requests[-1].messages[-2]
        return seen.reasoning, seen.tool_calls[0].extra

    reply = Message("assistant", "", tool_calls=(CALL,), reasoning="Better ask.")
    site.model.script(ChatReply(message=reply, finish_reason="stop"))
    send("t", HELLO)
    return answer


def test_they_go_back_with_the_same_call_in_the_same_thread(seen_after):
    assert seen_after() == ("Better ask.", SIGNED)
    assert seen_after(arguments='{"what": "another"}') == ("", {})
    assert seen_after(thread="other") == ("", {})


def test_they_stay_out_once_the_user_has_lost_what_the_turn_could_read(site, seen_after):
    (group,) = site.core.accounts.groups.listing(site.admin, "", 0, 10).items
    site.core.accounts.groups.change(site.admin, group.id, {"contentRoots": ["/news"]})
    assert seen_after() == ("", {})
