import json

import pytest

from copydesk import ChatRequest, InvalidInput, Message, ModelCall, Secret, ToolCall, ToolSpec, schemas
from copydesk_plugins.remote_models.openai.settings import Settings

LIMITED = ChatRequest(messages=[Message("user", "Hi")], max_tokens=50)


def test_a_request_names_the_model_and_asks_for_a_stream_with_usage(server, chat):
    assert chat(api_key="sk-secret\n", endpoint=f"{server.url}/v1/?api-version=1").message.text == "Hello"
    [request] = server.requests
    assert request.path == "/v1/chat/completions?api-version=1"
    assert request.headers["Authorization"] == "Bearer sk-secret"
    assert request.body == {
        "model": "m1",
        "messages": [{"role": "user", "content": "Hi"}],
        "stream": True,
        "stream_options": {"include_usage": True},
    }


def test_without_a_key_there_is_no_authorization(server, chat):
    chat()
    assert "Authorization" not in server.requests[0].headers


@pytest.mark.parametrize("name", [None, "max_tokens", "max_completion_tokens"])
def test_the_token_limit_reaches_the_wire_under_the_name_that_is_set(server, chat, name):
    chat(LIMITED, max_tokens_parameter=name)
    body = server.requests[0].body
    assert {key: body[key] for key in body if key.startswith("max_")} == {name or "max_tokens": 50}


@pytest.mark.parametrize("send", [True, False])
def test_reasoning_is_sent_back_if_the_connection_says_so(server, chat, send):
    turn = Message("assistant", "", tool_calls=(ToolCall("a", "read", "{}"),), reasoning="Hmm")
    chat(ChatRequest(messages=[turn]), send_reasoning=send)
    assert ("reasoning_content" in server.requests[0].body["messages"][0]) is send


@pytest.mark.parametrize(
    ("text", "tokens_read", "warns"),
    [
        pytest.param("word " * 7200, 4096, True, id="filled the window"),
        pytest.param("word " * 7200, 40, True, id="dropped whole messages"),
        pytest.param("word " * 7200, 7210, False, id="read it all"),
        pytest.param("word " * 4000, 4096, False, id="a window's worth by chance"),
        pytest.param("информация " * 3000, 3300, False, id="a good tokenizer"),
        pytest.param("word " * 7200, 0, False, id="no count"),
    ],
)
def test_silent_truncation_is_warned_of_once(server, connect, text, tokens_read, warns):
    server.answer = lambda exchange: exchange.reply(usage={"prompt_tokens": tokens_read})
    model, warnings = connect(), []
    for _ in range(2):
        model.chat(ChatRequest(messages=[Message("user", text)]), ModelCall(warn=warnings.append))
    assert ["OLLAMA_CONTEXT_LENGTH" in warning for warning in warnings] == [True] * warns


def refusing(server, key, words):
    def answer(exchange):
        if key not in exchange.body:
            call = {"id": "a", "function": {"name": "read"}}
            return exchange.reply(choices=[{"delta": {"tool_calls": [call]}, "finish_reason": "stop"}])
        exchange.begin(400)
        exchange.send(json.dumps({"error": {"message": words}}).encode())
        return exchange.send(b"")

    server.answer = answer


@pytest.mark.parametrize(
    ("words", "requests"),
    [
        ("This response_format type is unavailable now", 3),
        ("Invalid schema for response_format 'reply': it must be of type object", 4),
    ],
)
def test_a_refused_schema_goes_in_the_one_system_message(server, chat, words, requests):
    refusing(server, "response_format", words)
    messages = [Message("system", "Be brief."), Message("user", "Hi")]
    for _ in range(2):
        chat(ChatRequest(messages=messages, schema={"type": "array"}))
    system, question = (each["content"] for each in server.requests[-1].body["messages"])
    assert (system[:9], system[-17:], question) == ("Be brief.", '{"type": "array"}', "Hi")
    assert len(server.requests) == requests


def test_a_model_that_cannot_be_forced_to_call_is_told_to(server, chat):
    refusing(server, "tool_choice", "This model does not support this tool_choice")
    request = ChatRequest(messages=[Message("user", "Hi")], tools=[ToolSpec("read", "", {})], must_call=True)
    assert chat(request).message.tool_calls[0].name == "read"
    assert "must reply by calling" in server.requests[-1].body["messages"][0]["content"]


def test_settings_load_from_camel_case_and_mark_the_key_as_secret():
    loaded = schemas.load(Settings, {"silenceTimeout": 5, "sendReasoning": False}, "It", strict=True)
    assert loaded == Settings(silence_timeout=5, send_reasoning=False)
    assert schemas.marked_keys(Settings, Secret) == ("apiKey",)


@pytest.mark.parametrize(
    "endpoint",
    ["", "localhost:11434/v1", "file:///v1", "http://a:b@x.test/v1", "http://x.test:y/", "http://x .test/"],
)
def test_an_endpoint_must_be_a_plain_web_address(endpoint):
    with pytest.raises(InvalidInput, match="endpoint: Must be a URL"):
        schemas.load(Settings, {"endpoint": endpoint}, "It")
