import dataclasses
import json

import pytest

from copydesk import Message, ToolSpec
from copydesk_plugins.remote_models.http import catalogue
from support.cloud.anthropic import MODELS, error
from support.cloud.stand_in import Turn

ASK = Message("user", "Read it")
READ = ToolSpec("read", "Reads.", {"type": "object", "properties": {}})
THOUGHTFUL = Turn("Looking.", [("read", {"page": 1}), ("read", {"page": 2})], thinking="Hmm.")


@pytest.fixture
def claude(start):
    return start("anthropic")


def answered(turn):
    return [turn, *(Message("tool", "Text", tool_call_id=call.id) for call in turn.tool_calls)]


def kinds(claude):
    return [block["type"] for block in claude.server.sent["messages"][1]["content"]]


def test_a_request_is_in_the_format_of_the_messages_api(claude):
    model = claude.model(endpoint=f"{claude.endpoint}/v1/", workspace_id="wrkspc_1")
    options = {"tools": [READ], "must_call": True, "temperature": 0, "top_p": 0.9, "stop": ["END"], "seed": 1}
    claude.chat(Message("system", "Be brief."), ASK, model=model, **options)
    assert claude.server.requests[-1].headers["anthropic-workspace-id"] == "wrkspc_1"
    assert claude.server.sent == {
        "model": "claude-haiku-4-5",
        "stream": True,
        "max_tokens": 64_000,
        "system": "Be brief.",
        "messages": [{"role": "user", "content": [{"type": "text", "text": "Read it"}]}],
        "tools": [{"name": "read", "description": "Reads.", "input_schema": READ.parameters}],
        "tool_choice": {"type": "any"},
        "temperature": 0,
        "stop_sequences": ["END"],
    }


def test_the_window_is_asked_for_once_and_the_profiles_comes_first(claude):
    assert [claude.model().window, claude.model().window, claude.model(window=9000).window] == [
        200_000
    ] * 2 + [9000]
    assert len(claude.server.requests) == 1


def test_a_gateway_that_describes_no_model_still_chats(claude):
    claude.server.fail(404, {})
    model = claude.model()
    claude.chat(model=model)
    assert (model.window, claude.server.sent["max_tokens"]) == (None, 8192)


def test_one_connections_wrong_key_does_not_hide_the_window_from_others(claude):
    assert (claude.model(api_key="wrong").window, claude.model().window) == (None, 200_000)


def test_models_are_listed_from_every_page_up_to_a_limit(claude, monkeypatch):
    assert claude.models() == list(MODELS)
    monkeypatch.setattr(catalogue, "MOST_PAGES", 1)
    with pytest.raises(catalogue.ModelError, match="more than 1 pages"):
        claude.models()


def test_a_model_that_refuses_sampling_is_asked_without_it_from_then_on(claude):
    for _ in range(2):
        assert claude.chat(model=claude.model("claude-opus-5-5"), temperature=0.2, top_p=0.9).message.text
    assert len(claude.server.refusals) == 1
    assert claude.warnings == ["The model claude-opus-5-5 takes no temperature or top_p, so none is sent."]
    claude.chat(temperature=0.2)
    assert claude.server.sent["temperature"] == 0.2


def test_a_model_that_cannot_be_forced_to_call_is_told_to_and_held_to_it(claude):
    options = {"model": claude.model("claude-opus-5-5"), "tools": [READ], "must_call": True}
    claude.server.script(THOUGHTFUL, "I would rather not.")
    assert claude.chat(**options).message.tool_calls
    assert "must reply by calling" in claude.server.sent["system"]
    assert "called no tool" in claude.error(**options).message


def test_thinking_goes_back_unchanged_and_in_its_place_until_the_next_question(claude):
    claude.server.script(THOUGHTFUL)
    turn = claude.chat(ASK, tools=[READ]).message
    claude.chat(ASK, *answered(dataclasses.replace(turn, text="[redacted] and longer")), tools=[READ])
    assert kinds(claude) == ["thinking", "redacted_thinking", "text", "tool_use", "tool_use"]
    assert claude.server.sent["messages"][1]["content"][2]["text"] == "[redacted] and longer"
    claude.chat(ASK, *answered(turn), Message("assistant", "Done"), ASK, tools=[READ])
    assert (kinds(claude), claude.server.refusals) == (["text", "tool_use", "tool_use"], [])


def test_thinking_between_calls_keeps_its_order(claude):
    def reorder(events):
        order = [2, 0, 3, 1, 4]
        blocks = sorted(
            (each for each in events if "index" in each), key=lambda each: order.index(each["index"])
        )
        return [*events[:2], *blocks, *events[-2:]]

    claude.server.script(dataclasses.replace(THOUGHTFUL, spoil=reorder))
    claude.chat(ASK, *answered(claude.chat(ASK, tools=[READ]).message), tools=[READ])
    assert kinds(claude) == ["text", "thinking", "tool_use", "redacted_thinking", "tool_use"]


def test_thinking_that_no_longer_fits_its_history_is_left_out_of_that_request_only(claude):
    claude.server.script(THOUGHTFUL)
    history = [ASK, *answered(claude.chat(ASK, tools=[READ]).message)]
    claude.chat(Message("system", "Changed."), *history, tools=[READ])
    assert "thinking" not in kinds(claude)
    claude.chat(*history, tools=[READ])
    assert "thinking" in kinds(claude)


def test_a_reply_schema_is_closed_and_what_cannot_be_enforced_is_described(claude):
    properties = {
        "title": {"type": "string", "maxLength": 60, "description": "Short."},
        "tags": {"type": "array", "minItems": 2, "items": {"$ref": "#/definitions/tag"}},
    }
    tag = {"oneOf": [{"const": "a"}, {"type": "null"}]}
    claude.chat(
        schema={"$schema": "x", "type": "object", "properties": properties, "definitions": {"tag": tag}}
    )
    assert claude.server.sent["output_config"]["format"]["schema"] == {
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "title": {"type": "string", "description": 'Short. {"maxLength": 60}'},
            "tags": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "description": '{"minItems": 2}'},
        },
        "$defs": {"tag": {"anyOf": tag["oneOf"]}},
    }
    assert properties["title"]["maxLength"] == 60


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "object"},
        {"type": "object", "additionalProperties": {"type": "string"}},
        {"type": "object", "properties": {"anything": {}}},
        {"type": "object", "properties": {"a": {"type": "string"}}, "required": ["b"]},
        {"type": "object", "properties": {"child": {"$ref": "#"}}},
    ],
)
def test_a_schema_that_the_dialect_cannot_say_is_told_in_words(claude, schema):
    claude.chat(schema=schema)
    assert "output_config" not in claude.server.sent
    assert json.dumps(schema) in claude.server.sent["system"]


def test_a_tools_schema_gets_a_plain_object_at_its_top(claude):
    claude.chat(tools=[ToolSpec("a", "", {}), ToolSpec("b", "", {"anyOf": [{"required": ["x"]}]})])
    assert [tool["input_schema"] for tool in claude.server.sent["tools"]] == [
        {"type": "object"},
        {"type": "object", "description": '{"anyOf": [{"required": ["x"]}]}'},
    ]


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("stop_sequence", "stop"),
        ("max_tokens", "length"),
        ("model_context_window_exceeded", "length"),
        ("refusal", "filtered"),
        ("a_new_reason", "unknown"),
    ],
)
def test_finish_reasons(claude, theirs, ours):
    claude.server.script(Turn("Half", finish=theirs))
    assert claude.chat().finish_reason == ours


@pytest.mark.parametrize("reason", ["pause_turn", "schema_enforcement_failed"])
def test_a_reply_that_anthropic_says_to_discard_is_an_error(claude, reason):
    claude.server.script(Turn("Half", finish=reason))
    assert claude.error().code == "interrupted"


@pytest.mark.parametrize("kind", ["overloaded_error", "api_error"])
def test_an_error_in_mid_stream_can_be_retried(claude, kind):
    claude.server.script(Turn("Half a reply", spoil=lambda events: [*events[:4], error(kind, "Oh no")]))
    failure = claude.error()
    assert (failure.retryable, "Oh no." in failure.message) == (True, True)


SPENT = error("rate_limit_error", "Spent.", details={"error_code": "enforced_spend_limit_reached"})


@pytest.mark.parametrize(
    ("status", "body", "headers", "expected"),
    [
        (529, error("overloaded_error", "Overloaded"), {}, ("model_error", True, None)),
        (429, error("rate_limit_error", "Slow down"), {"retry-after": "7"}, ("rate_limited", True, 7)),
        (429, SPENT, {}, ("model_error", False, None)),
        (500, error("api_error", "Never"), {"x-should-retry": "false"}, ("model_error", False, None)),
        (400, error("invalid_request_error", "prompt is too long: 9 > 8"), {}, ("too_long", False, None)),
        (413, error("request_too_large", "Too large"), {}, ("too_long", False, None)),
        (402, error("billing_error", "Pay"), {}, ("model_error", False, None)),
        (403, error("permission_error", "No"), {}, ("unauthorized", False, None)),
    ],
)
def test_errors(claude, status, body, headers, expected):
    failure = claude.error_for(status, body, headers)
    assert (failure.code, failure.retryable, failure.retry_after) == expected
    assert body["error"]["message"] in failure.message
