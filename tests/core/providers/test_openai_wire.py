import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import (
    ChatRequest,
    Message,
    ModelCall,
    ModelError,
    OpenAIReplyReader,
    ToolCall,
    ToolSpec,
    Usage,
    openai_request,
)


def delta(finish=None, **fields):
    return {"choices": [{"delta": fields, "finish_reason": finish}]}


def fragment(name=None, arguments=None, **fields):
    return delta(tool_calls=[{**fields, "function": {"name": name, "arguments": arguments}}])


def read(*chunks, done=True):
    shown = []
    reader = OpenAIReplyReader(ModelCall(on_text=shown.append))
    for chunk in chunks:
        reader.feed(chunk)
    reply = reader.finish(done=done)
    assert "".join(shown) == reply.message.text
    return reply


def calls(*chunks):
    return [(call.id, call.name, call.arguments) for call in read(*chunks).message.tool_calls]


def sent_back(message):
    return openai_request(ChatRequest(messages=[message]))["messages"][0]


def test_without_indexes_a_new_id_starts_a_call_and_a_bare_fragment_continues_it():
    assert calls(
        fragment("read", '{"page"', id="a"),
        fragment(arguments=": 1}"),
        fragment("search", '{"for"', id="b"),
        fragment(arguments=': "x"}'),
    ) == [("a", "read", '{"page": 1}'), ("b", "search", '{"for": "x"}')]


def test_two_ids_at_one_index_are_two_calls():
    assert calls(
        fragment("read", '{"page": 1}', id="a", index=0),
        fragment("read", '{"page"', id="b", index=0),
        fragment(arguments=": 2}", index=0),
    ) == [("a", "read", '{"page": 1}'), ("b", "read", '{"page": 2}')]


def test_interleaved_fragments_are_joined_by_index():
    assert calls(
        fragment("read", '{"page"', id="a", index=0),
        fragment("read", '{"page"', id="b", index=1),
        fragment(arguments=": 1}", index=0),
        fragment(arguments=": 2}", index=1),
    ) == [("a", "read", '{"page": 1}'), ("b", "read", '{"page": 2}')]


def test_an_id_and_name_repeated_in_every_fragment_make_one_call():
    pieces = ["", '{"page"', ": 1}", ""]
    assert calls(*(fragment("read", piece, id="a", index=0) for piece in pieces)) == [
        ("a", "read", '{"page": 1}')
    ]


@pytest.mark.parametrize("naming", [{}, {"id": ""}, {"id": None, "index": 0}, {"id": "same"}])
def test_missing_or_repeated_ids_are_made_unique(naming):
    first, second = calls(
        fragment("read", '{"page": 1}', **naming), fragment("read", '{"page": 2}', **naming)
    )
    assert len({first[0], second[0], ""}) == 3
    assert (first[2], second[2]) == ('{"page": 1}', '{"page": 2}')


def test_arguments_as_an_object_are_sent_back_as_a_string():
    message = read(fragment("read", {"page": 7}, id="a")).message
    assert json.loads(sent_back(message)["tool_calls"][0]["function"]["arguments"]) == {"page": 7}


@pytest.mark.parametrize("arguments", [{"arguments": ""}, {"arguments": None}, {"arguments": "null"}, {}])
def test_empty_arguments_are_an_empty_object(arguments):
    chunk = delta(tool_calls=[{"id": "a", "function": {"name": "list", **arguments}}])
    assert calls(chunk) == [("a", "list", "{}")]


@pytest.mark.parametrize("reason", ["stop", "tool_calls"])
def test_calls_are_kept_whichever_finish_reason_ends_them(reason):
    reply = read(fragment("read", "{}", id="a"), delta(reason))
    assert (reply.message.tool_calls, reply.finish_reason) == ((ToolCall("a", "read", "{}"),), "stop")


@pytest.mark.parametrize("reason", ["stop", "tool_calls", "length"])
def test_cut_off_arguments_are_not_repaired(reason):
    cut = '{"body": "Open on Mon'
    assert calls(fragment("edit", cut, id="a"), delta(reason)) == [("a", "edit", cut)]


def test_broken_arguments_are_not_sent_back_for_the_server_to_choke_on():
    message = Message("assistant", "", tool_calls=(ToolCall("a", "edit", '{"body": "Op'),))
    assert sent_back(message)["tool_calls"][0]["function"]["arguments"] == "{}"


def test_extra_content_is_sent_back_unchanged():
    signature = {"google": {"thought_signature": "c2ln"}}
    message = read(fragment("read", "{}", id="a", extra_content=signature)).message
    assert sent_back(message)["tool_calls"][0]["extra_content"] == signature


def test_usage_after_the_finish_reason_is_counted_and_null_deltas_are_skipped():
    reply = read(
        delta(content="Hi"),
        {"choices": [{"delta": None}], "usage": None},
        delta("stop"),
        {"choices": [], "usage": {"prompt_tokens": 5, "completion_tokens": 1}},
    )
    assert (reply.message.text, reply.finish_reason, reply.usage) == ("Hi", "stop", Usage(5, 1))


@pytest.mark.parametrize(
    ("chunk", "code", "retryable"),
    [
        ({"error": {"message": "busy"}}, "model_error", False),
        ({"error": "busy"}, "model_error", False),
        ({"object": "error", "message": "busy", "code": 503}, "model_error", True),
        ({"error": {"message": "busy", "code": 429}}, "rate_limited", True),
        ({"error": {"message": "busy", "code": "context_length_exceeded"}}, "too_long", False),
    ],
)
def test_an_error_after_some_text_fails_the_call(chunk, code, retryable):
    with pytest.raises(ModelError, match="busy") as caught:
        read(delta(content="Half"), chunk)
    assert (caught.value.code, caught.value.retryable) == (code, retryable)


def test_a_finish_reason_without_done_is_a_success():
    assert read(delta("stop", content="Hi"), done=False).finish_reason == "stop"


def test_done_without_a_finish_reason_is_accepted_as_unknown():
    reply = read(delta(content="Hi"))
    assert (reply.message.text, reply.finish_reason, reply.usage) == ("Hi", "unknown", None)


@pytest.mark.parametrize("reason", [None, "error", "abort"])
def test_a_reply_that_never_finished_is_interrupted(reason):
    with pytest.raises(ModelError) as caught:
        read(delta(reason, content="Half"), done=False)
    assert (caught.value.code, caught.value.retryable) == ("interrupted", True)


@pytest.mark.parametrize(
    ("chunk", "reason"),
    [
        (delta("length"), "length"),
        (delta("MAX_TOKENS"), "length"),
        (delta("content_filter"), "filtered"),
        (delta("stop", refusal="No."), "filtered"),
        (delta("novel"), "unknown"),
    ],
)
def test_a_cut_off_or_refused_reply_is_marked(chunk, reason):
    assert read(chunk).finish_reason == reason


@pytest.mark.parametrize(
    "thought",
    [
        {"reasoning_content": "Hmm"},
        {"reasoning": "Hmm"},
        {"reasoning": "Hmm", "reasoning_content": "Hmm"},
        {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": "Hmm"}]}]},
    ],
)
def test_reasoning_is_kept_apart_from_the_answer(thought):
    message = read(delta(**thought), delta(content="Hi")).message
    assert (message.text, message.reasoning) == ("Hi", "Hmm")


def test_reasoning_is_sent_back_only_on_tool_turns():
    with_call = read(delta(reasoning="Hmm"), fragment("read", "{}", id="a")).message
    assert sent_back(with_call)["reasoning_content"] == "Hmm"
    assert sent_back(Message("assistant", "Hi", reasoning="Hmm")) == {"role": "assistant", "content": "Hi"}


@pytest.mark.parametrize(
    ("content", "text", "reasoning"),
    [
        ("\n<think>\nIs 1 < 2? </thin ice\n</think>\n\nYes, it is.", "Yes, it is.", "Is 1 < 2? </thin ice"),
        ("<think>Cut off in mid thought", "", "Cut off in mid thought"),
        ("Write <think>x</think> so.", "Write <think>x</think> so.", ""),
        ("  <thead> is a tag", "  <thead> is a tag", ""),
        ("<th", "<th", ""),
    ],
)
@given(cuts=st.sets(st.integers(1, 60)))
def test_only_a_leading_think_block_is_reasoning_however_it_is_split(content, text, reasoning, cuts):
    edges = sorted(cuts)
    pieces = [content[start:end] for start, end in zip([0, *edges], [*edges, None], strict=True)]
    message = read(*(delta(content=piece) for piece in pieces)).message
    assert (message.text, message.reasoning) == (text, reasoning)


def test_a_reply_that_ends_in_mid_thought_is_cut_off():
    assert read(delta(content="<think>A good title would")).finish_reason == "length"


@pytest.mark.parametrize("chunk", [{"choices": "x"}, delta(content=5), delta(tool_calls=[1]), {"usage": 3}])
def test_a_chunk_of_the_wrong_shape_is_a_model_error(chunk):
    with pytest.raises(ModelError, match="not in the OpenAI chat format"):
        read(chunk)


def test_a_request_holds_what_was_set_and_nothing_else():
    schema = {"type": "object"}
    result = Message("tool", "Done", tool_call_id="a")
    messages = [{"role": "tool", "content": "Done", "tool_call_id": "a"}]
    assert openai_request(ChatRequest(messages=[result])) == {"messages": messages}
    tools = [ToolSpec("read", "Reads.", schema)]
    assert openai_request(
        ChatRequest(messages=[result], tools=tools, schema=schema, temperature=0, max_tokens=9)
    ) == {
        "messages": messages,
        "tools": [
            {"type": "function", "function": {"name": "read", "description": "Reads.", "parameters": schema}}
        ],
        "response_format": {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}},
        "temperature": 0,
        "max_tokens": 9,
    }
