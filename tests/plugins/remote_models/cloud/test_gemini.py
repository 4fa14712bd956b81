import pytest

from copydesk import Message, ModelError, ToolCall, ToolSpec
from support.cloud.gemini import SIGNATURE, error
from support.cloud.stand_in import Turn

ASK = Message("user", "Read it")
READ = ToolSpec("read", "Reads.", {"type": "object", "properties": {}})
SHAPE = {"type": "object", "properties": {"title": {"type": "string"}}}


@pytest.fixture
def gemini(start):
    return start("gemini")


def test_a_request_is_in_the_format_of_generate_content(gemini):
    model = gemini.model("models/gemini-3-flash", endpoint=f"{gemini.endpoint}/v1beta/")
    options = {"temperature": 0, "top_p": 0.9, "stop": ["END"], "seed": -1, "max_tokens": 50, "schema": SHAPE}
    gemini.chat(Message("system", "Be brief."), ASK, model=model, tools=[READ], must_call=True, **options)
    declared = {"name": "read", "description": "Reads.", "parametersJsonSchema": READ.parameters}
    assert model.window == 1_048_576
    assert gemini.server.sent == {
        "systemInstruction": {"parts": [{"text": "Be brief."}]},
        "contents": [{"role": "user", "parts": [{"text": "Read it"}]}],
        "tools": [{"functionDeclarations": [declared]}],
        "toolConfig": {"functionCallingConfig": {"mode": "ANY"}},
        "generationConfig": {
            "temperature": 0,
            "topP": 0.9,
            "stopSequences": ["END"],
            "seed": -1,
            "maxOutputTokens": 50,
        },
    }


@pytest.mark.parametrize(("tail", "version"), [("", "v1beta"), ("/v1", "v1")])
def test_the_endpoint_may_name_a_version(gemini, tail, version):
    gemini.chat(model=gemini.model(endpoint=gemini.endpoint + tail))
    assert gemini.server.requests[-1].path == f"/{version}/models/gemini-3-flash:streamGenerateContent"


def test_models_that_chat_or_embed_are_listed_from_every_page(gemini):
    assert gemini.models() == ["gemini-2.5-flash", "gemini-3-flash", "gemini-embedding-001"]


@pytest.mark.parametrize(
    ("extra", "sent"),
    [
        ({"gemini": SIGNATURE}, SIGNATURE),
        ({"extra_content": {"google": {"thought_signature": SIGNATURE}}}, SIGNATURE),
        ({}, "skip_thought_signature_validator"),
        ({"extra_content": {"google": 7}}, "skip_thought_signature_validator"),
        ({"gemini": "YW5vdGhlcg=="}, "skip_thought_signature_validator"),
    ],
)
def test_the_first_call_of_a_step_has_its_signature_or_googles_placeholder(gemini, extra, sent):
    turn = Message(
        "assistant", "", tool_calls=(ToolCall("a", "read", "{}", extra), ToolCall("b", "read", "{}"))
    )
    gemini.chat(ASK, turn, *(Message("tool", "Text", tool_call_id=each) for each in "ab"), tools=[READ])
    assert [part.get("thoughtSignature") for part in gemini.server.sent["contents"][1]["parts"]] == [
        sent,
        None,
    ]


def test_calls_without_ids_get_their_own(gemini):
    gemini.server.script(Turn(calls=[("read", {})] * 2))
    calls = gemini.chat(model=gemini.model("gemini-2.5-flash"), tools=[READ]).message.tool_calls
    assert len({call.id for call in calls} - {""}) == 2


def test_schemas_of_replies_and_tools_keep_only_the_keywords_that_gemini_knows(gemini):
    properties = {
        "pattern": {"type": "string", "pattern": "^a", "format": "uri"},
        "kind": {"const": "page"},
        "flag": {"enum": [True, None]},
        "tag": {"$ref": "#/definitions/tag", "description": "A tag."},
    }
    schema = {
        "type": "object",
        "properties": properties,
        "definitions": {"tag": {"type": "string", "default": ""}},
    }
    gemini.chat(schema=schema, tools=[ToolSpec("read", "", schema)])
    expected = {
        "type": "object",
        "properties": {
            "pattern": {"type": "string", "description": '{"pattern": "^a", "format": "uri"}'},
            "kind": {"type": "string", "enum": ["page"]},
            "flag": {"description": '{"enum": [true, null]}'},
            "tag": {"$ref": "#/$defs/tag"},
        },
        "$defs": {"tag": {"type": "string", "description": '{"default": ""}'}},
    }
    assert gemini.server.sent["generationConfig"]["responseJsonSchema"] == expected
    assert gemini.server.sent["tools"][0]["functionDeclarations"][0]["parametersJsonSchema"] == expected


def test_an_older_model_is_told_the_schema_only_beside_tools(gemini):
    model = gemini.model("gemini-2.5-flash")
    gemini.chat(model=model, schema=SHAPE, tools=[READ])
    assert '"title"' in gemini.server.sent["systemInstruction"]["parts"][0]["text"]
    gemini.chat(model=model, schema=SHAPE)
    assert gemini.server.sent["generationConfig"]["responseJsonSchema"] == SHAPE


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("MAX_TOKENS", "length"),
        ("CONTINUATION", "length"),
        ("SAFETY", "filtered"),
        ("RECITATION", "filtered"),
    ],
)
def test_finish_reasons(gemini, theirs, ours):
    gemini.server.script(Turn("Half", finish=theirs))
    assert gemini.chat().finish_reason == ours


def test_a_blocked_prompt_is_filtered(gemini):
    gemini.server.script(Turn(spoil=lambda _: [{"promptFeedback": {"blockReason": "OTHER"}}]))
    assert gemini.chat().finish_reason == "filtered"


@pytest.mark.parametrize("reason", ["MALFORMED_FUNCTION_CALL", "OTHER"])
def test_a_reply_that_gemini_gave_up_on_can_be_retried(gemini, reason):
    gemini.server.script(Turn("Half", finish=reason))
    failure = gemini.error()
    assert (failure.retryable, reason in failure.message) == (True, True)


def test_an_error_in_mid_stream_can_be_retried(gemini):
    gemini.server.script(Turn("Half", spoil=lambda events: [events[0], error(503, "UNAVAILABLE", "Busy")]))
    assert gemini.error().retryable


def exhausted(quota):
    return error(
        429,
        "RESOURCE_EXHAUSTED",
        "You exceeded your current quota.",
        {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": quota}]},
        {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "34.5s"},
    )


LONG = "The input token count (9) exceeds the maximum number of tokens allowed (8)."


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (exhausted("GenerateRequestsPerMinutePerProjectPerModel"), ("rate_limited", True, 34.5)),
        (exhausted("GenerateRequestsPerDayPerProjectPerModel-FreeTier"), ("rate_limited", False, None)),
        (error(400, "INVALID_ARGUMENT", LONG), ("too_long", False, None)),
        (error(400, "FAILED_PRECONDITION", "User location is not supported."), ("model_error", False, None)),
        (error(403, "PERMISSION_DENIED", "No."), ("unauthorized", False, None)),
        (error(503, "UNAVAILABLE", "The model is overloaded."), ("model_error", True, None)),
    ],
)
def test_errors(gemini, body, expected):
    failure = gemini.error_for(body["error"]["code"], body)
    assert (failure.code, failure.retryable, failure.retry_after) == expected
    assert body["error"]["message"] in failure.message


@pytest.mark.parametrize(("as_queries", "task"), [(True, "RETRIEVAL_QUERY"), (False, "RETRIEVAL_DOCUMENT")])
def test_embeddings_come_in_order_for_their_task_and_size(gemini, as_queries, task):
    reply = gemini.embed("gemini-embedding-001", ["abc", ""], dimensions=2, as_queries=as_queries)
    assert reply.vectors == [[3, 1], [1, 1]]
    assert {each["taskType"] for each in gemini.server.sent["requests"]} == {task}


@pytest.mark.parametrize("body", [{"embeddings": [{"values": [1]}]}, {"embeddings": 3}, []])
def test_an_answer_without_an_embedding_for_each_text_is_an_error(gemini, body):
    gemini.server.fail(200, body)
    with pytest.raises(ModelError, match="not one embedding for each text"):
        gemini.embed("gemini-embedding-001", ["a", "b"])
