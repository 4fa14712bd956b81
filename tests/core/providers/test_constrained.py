import jsonschema_rs

from copydesk import ChatReply, ChatRequest, Message, ToolSpec
from copydesk.providers import constrained

ASKED = [Message("user", "Hi")]


def referring(kind, keyword="$defs"):
    return {
        keyword: {"Value": {"type": kind}},
        "properties": {"value": {"$ref": f"#/{keyword}/Value"}, "any": True},
    }


def test_each_tool_and_the_answer_keep_their_own_definitions():
    tools = [
        ToolSpec("count", "", referring("integer")),
        ToolSpec("say", "", referring("string", "definitions")),
    ]
    request = ChatRequest(messages=ASKED, tools=tools, schema=referring("boolean"))
    fits = jsonschema_rs.Draft202012Validator(constrained.rewrite(request, None).schema).is_valid
    values = [1, "one", True]
    assert [each for each in values if fits({"tool": "count", "arguments": {"value": each}})] == [1]
    assert [each for each in values if fits({"tool": "say", "arguments": {"value": each}})] == ["one"]
    answers = [fits({"tool": "final_answer", "arguments": {"answer": {"value": each}}}) for each in values]
    assert answers == [False, False, True]


def test_a_clients_own_final_answer_is_a_call_like_any_other():
    request = ChatRequest(messages=ASKED, tools=[ToolSpec("final_answer", "", {})])
    reply = Message("assistant", '{"tool": "final_answer", "arguments": {"text": "Hello"}}')
    (call,) = constrained.read_reply(ChatReply(message=reply, finish_reason="stop"), request).tool_calls
    assert (call.name, call.arguments) == ("final_answer", '{"text": "Hello"}')
    assert len(constrained.rewrite(request, None).schema["anyOf"]) == 1
