import json
import threading
import traceback

import pytest

from copydesk import (
    Cancellation,
    Cancelled,
    ChatRequest,
    Image,
    Message,
    ModelCall,
    ModelError,
    ToolCall,
    ToolSpec,
    Usage,
)
from support.cloud.anthropic import signature
from support.cloud.gemini import SIGNATURE
from support.cloud.stand_in import KEY, Turn

ASK = Message("user", "Read both")
READ = ToolSpec("read", "Reads a page.", {"type": "object", "properties": {"page": {"type": "integer"}}})
BOTH = Turn("Looking.", [("read", {"page": 1}), ("read", {})], thinking="Two pages.")
NAMES = ["anthropic", "gemini", "azure-openai", "openai"]


def calling(*ids, arguments="{}", name="read"):
    return Message("assistant", "", tool_calls=tuple(ToolCall(each, name, arguments) for each in ids))


def result(call_id, text="Open at 9"):
    return Message("tool", text, tool_call_id=call_id)


def test_text_streams_apart_from_reasoning_and_all_tokens_are_counted(cloud):
    cloud.server.script(Turn("Grüße aus Köln", thinking="A greeting."))
    reply = cloud.chat(Message("system", "Be brief."), ASK)
    assert (reply.message.text, reply.message.reasoning) == ("Grüße aus Köln", "A greeting.")
    assert (cloud.pieces[0], "".join(cloud.pieces)) == ("Grü", "Grüße aus Köln")
    assert (reply.finish_reason, reply.usage) == ("stop", Usage(30, 12))
    assert "Be brief." in json.dumps(cloud.server.sent)


def test_parallel_calls_and_their_results_make_a_round_trip(cloud):
    cloud.server.script(BOTH, "Done")
    turn = cloud.chat(ASK, tools=[READ], must_call=True).message
    assert [(call.name, json.loads(call.arguments)) for call in turn.tool_calls] == BOTH.calls
    results = [result(call.id, text) for call, text in zip(turn.tool_calls, ["Open at 9", ""], strict=True)]
    assert cloud.chat(ASK, turn, *reversed(results), tools=[READ]).message.text == "Done"
    assert cloud.server.refusals == []


@pytest.mark.parametrize("first", NAMES[:3])
@pytest.mark.parametrize("second", NAMES)
def test_a_tool_turn_goes_on_at_any_other_provider_without_its_signatures(start, first, second):
    before, after = start(first), start(second)
    before.server.script(BOTH)
    turn = before.chat(ASK, tools=[READ]).message
    after.chat(ASK, turn, *(result(call.id) for call in turn.tool_calls), tools=[READ])
    assert after.server.refusals == []
    signed = {"anthropic": signature(BOTH.thinking, {}), "gemini": SIGNATURE}
    sent = [name for name, mark in signed.items() if mark in json.dumps(after.server.sent)]
    assert sent == ([first] if first == second and first in signed else [])


@pytest.mark.parametrize(
    "history",
    [
        pytest.param([ASK, calling("functions.read:0"), result("functions.read:0")], id="odd id"),
        pytest.param([ASK, calling("x" * 90), result("x" * 90)], id="long id"),
        pytest.param([ASK, calling("a"), result("a", "No"), calling("a"), result("a")], id="id used again"),
        pytest.param([ASK, calling("", ""), result("", "No"), result("")], id="empty ids"),
        pytest.param([ASK, calling("a", arguments='{"page": '), result("a")], id="broken arguments"),
        pytest.param([ASK, calling("a", name=""), result("a")], id="no name"),
        pytest.param([ASK, calling("a", "b"), result("b")], id="a result is missing"),
        pytest.param([result("a"), ASK], id="a call is missing"),
        pytest.param([ASK, calling("a"), Message("user", "Hurry"), result("a")], id="a late result"),
        pytest.param([calling("a"), result("a"), ASK], id="trimmed to a call"),
        pytest.param([ASK, Message("assistant", " "), Message("user", "Open at 9")], id="a blank reply"),
        pytest.param([ASK, Message("assistant", "Open at 9")], id="ends with the model"),
        pytest.param([Message("system", "Open at 9")], id="only system text"),
        pytest.param([ASK, Message("system", "Open at 9"), ASK], id="late system text"),
    ],
)
def test_a_history_from_a_client_is_made_acceptable_and_loses_nothing(cloud, history):
    assert cloud.chat(*history, tools=[READ]).message.text == "Hello"
    assert json.dumps(cloud.server.sent).count("Open at 9") == 1


def test_images_are_sent_inline_or_by_address(cloud):
    images = (Image.of(b"\x89PNG..."), Image("https://pictures.test/a.webp?w=1"))
    cloud.chat(Message("user", "", images=images))
    sent = json.dumps(cloud.server.sent)
    assert all(part in sent for part in ("image/png", "iVBORy4uLg==", images[1].url))


def test_values_beyond_a_providers_range_are_brought_within_it(cloud):
    cloud.chat(
        temperature=2,
        top_p=0.5,
        max_tokens=4000 if cloud.model_id == "writer" else 10_000_000,
        seed=2**40,
        stop=list("123456"),
    )
    assert cloud.server.refusals == []


@pytest.mark.parametrize(
    ("text", "kept"),
    [("One\n\nTwo", "One"), ("On\n\nTwo", "On"), ("\n\nTwo", ""), ("One\nTwo\n", "One\nTwo\n")],
)
def test_a_stop_that_the_provider_will_not_take_still_ends_the_reply(cloud, text, kept):
    cloud.server.script(text)
    reply = cloud.chat(stop=[*"12345", "\n\n"])
    assert (reply.message.text, "".join(cloud.pieces), reply.finish_reason) == (kept, kept, "stop")


def test_a_stream_that_breaks_off_anywhere_before_its_reason_is_never_whole(cloud):
    kept = []
    while '"STOP"' not in (said := json.dumps(kept)) and 'reason": "tool_' not in said:

        def cut(events):
            sent, kept[:] = kept[:], events[: len(kept) + 1]
            return sent

        cloud.server.script(Turn(BOTH.text, BOTH.calls, BOTH.thinking, spoil=cut))
        error = cloud.error(tools=[READ])
        assert (error.code, error.retryable) == ("interrupted", True)
    assert len(kept) > 5


def test_a_stream_in_another_shape_is_an_error(cloud):
    odd = {"type": "content_block_delta", "index": 7, "candidates": [3], "choices": [3]}
    cloud.server.script(Turn(spoil=lambda _: [odd]))
    assert "format" in cloud.error().message


def test_cancelling_ends_a_reply_that_has_stalled(cloud):
    cancellation, over = Cancellation(), threading.Event()

    def stall(events):
        yield from events[:5]
        cancellation.request()
        over.wait(30)

    cloud.server.script(Turn("A reply that goes on and on", spoil=stall))
    with pytest.raises(Cancelled):
        cloud.model().chat(ChatRequest(messages=[ASK]), ModelCall(cancellation=cancellation))
    over.set()


def test_a_wrong_key_is_named_as_such(cloud):
    assert cloud.error(model=cloud.model(api_key="key-other")).code == "unauthorized"
    with pytest.raises(ModelError, match="The key is wrong or missing"):
        cloud.models(api_key="key-other")


def test_the_key_is_in_no_address_and_no_message(cloud):
    cloud.models()
    error = cloud.error_for(400, {"error": {"message": f"What is {KEY}?"}})
    assert "What is [key]?" in error.message
    assert KEY not in "".join(traceback.format_exception(error))
    assert KEY not in repr([(each.path, each.query) for each in cloud.server.requests])


def test_an_unknown_model_is_named_and_cannot_change_the_path(cloud):
    error = cloud.error(model=cloud.model("../files?x=1"))
    assert (error.code, "../files?x=1" in error.message) == ("unavailable", True)
    assert not any("x" in each.query or "/files" in each.path for each in cloud.server.requests)


@pytest.mark.parametrize("name", NAMES)
def test_a_refusal_that_no_other_form_cures_is_not_sent_again(start, name):
    cloud = start(name)
    error = cloud.error_for(
        400, {"error": {"message": "`temperature` is deprecated. Unsupported value: 'top_p'"}}
    )
    assert (error.retryable, len([each for each in cloud.server.requests if each.body])) == (False, 1)
