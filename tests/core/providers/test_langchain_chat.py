import threading
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import pytest
from langchain_core import exceptions
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import SecretStr

from copydesk import (
    Cancelled,
    ChatRequest,
    Image,
    LangChainChat,
    Message,
    ModelCall,
    ModelError,
    Provider,
    ToolSpec,
    Usage,
)
from support.site import Desk, offering
from support.stand_in import use_model

HI = [Message("user", "Hi")]


class Whole(BaseChatModel):
    """Neither streams nor binds tools."""

    replies: Any
    seen: Any
    temperature: float | None = None
    max_output_tokens: int | None = None
    key: SecretStr = SecretStr("sk-secret")
    _llm_type = property(lambda self: "scripted")

    def _next(self, messages, options):
        self.seen.append(SimpleNamespace(messages=messages, model=self, **options))
        return self.replies.pop(0)

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return ChatResult(generations=[ChatGeneration(message=self._next(messages, options))])


class Streaming(Whole):
    def bind_tools(self, tools, **options):
        return self.bind(tools=tools, **options)

    def _stream(self, messages, stop=None, run_manager=None, **options):
        for piece in self._next(messages, options | {"stop": stop}):
            if isinstance(piece, Exception):
                raise piece
            yield ChatGenerationChunk(message=piece)


def streaming(*replies, **fields):
    return Streaming(replies=list(replies), seen=[], **fields)


def chat(model, call=None, **request):
    return LangChainChat(model).chat(ChatRequest(**{"messages": HI} | request), call or ModelCall())


def calling(arguments, name=None, id=None):
    return AIMessageChunk("", tool_call_chunks=[{"name": name, "args": arguments, "id": id, "index": 0}])


def counted(read, written):
    usage = {"input_tokens": read, "output_tokens": written, "total_tokens": read + written}
    return AIMessageChunk("", usage_metadata=usage)


@dataclass
class NoSettings:
    pass


@pytest.fixture
def run_on(tmp_path):
    def run_on(model):
        provider = Provider(id="chain", name="Chain", settings=NoSettings, connect=lambda setup: model)
        with Desk(tmp_path, plugins=[offering(providers=[provider])]) as site:
            site.add_page("/hours", title="Hours")
            use_model(site, "chain", "m", {})
            run = site.run("assistant", "Retitle it")
            return run, [change.after for change in site.changes(run["changeSetId"])] if run[
                "changeSetId"
            ] else []

    return run_on


def test_an_agent_edits_with_a_plugins_langchain_model_and_its_signed_thoughts_go_back(run_on):
    thought = {"type": "thinking", "thinking": "Hm", "signature": "signed", "index": 0}
    first = [
        AIMessageChunk([thought], additional_kwargs={"signatures": {"a": "also"}}),
        calling('{"path": "/hours", "field"', "set_field", "a"),
        calling(': "title", "value": "Open"}'),
    ]
    model = streaming(first, [AIMessageChunk("Done.")])
    run, edits = run_on(model)
    assert (run["output"], edits) == ("Done.", ["Open"])
    *_, asked, result = model.seen[1].messages
    assert (asked.content, asked.additional_kwargs) == ([thought], {"signatures": {"a": "also"}})
    assert (asked.tool_calls[0]["args"]["value"], result.tool_call_id) == ("Open", "a")


def test_half_a_call_does_not_run_although_langchain_would_complete_it(run_on):
    half = calling('{"path": "/hours", "field": "title", "value": "Open on Mon', "set_field", "a")
    assert half.tool_calls[0]["args"]["value"] == "Open on Mon"
    run, edits = run_on(streaming([half], [AIMessageChunk("Sorry.")]))
    assert (run["output"], edits) == ("Sorry.", [])


def test_a_model_that_neither_streams_nor_binds_tools_still_calls_them(run_on):
    replies = [
        '{"tool": "set_field", "arguments": {"path": "/hours", "field": "title", "value": "Open"}}',
        '{"tool": "final_answer", "arguments": {"answer": "Done."}}',
    ]
    model = Whole(replies=list(map(AIMessage, replies)), seen=[])
    run, edits = run_on(model)
    assert (run["output"], edits) == ("Done.", ["Open"])
    assert "fits this schema" in model.seen[0].messages[0].content


def test_anything_else_that_a_provider_makes_is_refused(run_on):
    assert "made a str, not a chat model" in run_on("some.module.Class")[0]["error"]["message"]


def test_text_streams_apart_from_reasoning_and_usage_adds_up():
    thought, words = {"type": "reasoning", "reasoning": "Hm"}, {"type": "text", "text": "B"}
    pieces, streamed = [counted(7, 1), *map(AIMessageChunk, ([thought], "A", [words])), counted(0, 2)], []
    reply = chat(streaming(pieces), ModelCall(on_text=streamed.append))
    assert (streamed, reply.message.reasoning, reply.usage) == (["A", "B"], "Hm", Usage(7, 3))


def test_whole_and_invalid_calls_of_a_reply_that_is_not_streamed_are_both_passed_on():
    whole, half = {"name": "a", "args": {"n": 1}, "id": None}, {"name": "b", "args": '{"n', "id": None}
    reply = chat(Whole(replies=[AIMessage("", tool_calls=[whole], invalid_tool_calls=[half])], seen=[]))
    assert [(call.name, call.arguments) for call in reply.message.tool_calls] == [
        ("a", '{"n":1}'),
        ("b", '{"n'),
    ]


def test_wishes_go_to_a_copy_under_the_models_own_names():
    model, warnings, image = streaming([AIMessageChunk("A")]), [], Image("data:image/png;base64,QUJD")
    wishes = {"temperature": 0, "max_tokens": 9, "seed": 1, "stop": ["X"], "must_call": True}
    messages, tools = [Message("user", "See", images=(image,))], [ToolSpec("look", "Look.", {})]
    chat(model, ModelCall(warn=warnings.append), messages=messages, tools=tools, **wishes)
    [seen] = model.seen
    assert (seen.model.temperature, seen.model.max_output_tokens, model.temperature) == (0, 9, None)
    assert (seen.stop, seen.tool_choice, seen.tools[0]["function"]["name"]) == (["X"], "any", "look")
    assert seen.messages[0].content[0]["image_url"]["url"] == image.url
    assert warnings == ["Streaming has no setting for seed, so it was not applied."]


def test_its_profile_says_what_it_can_do_unless_we_are_told():
    model = streaming(profile={"max_input_tokens": 900, "image_inputs": True, "tool_calling": False})
    known, told = LangChainChat(model), LangChainChat(model, window=5, sees_images=False, calls_tools=True)
    assert (known.window, known.sees_images, known.calls_tools) == (900, True, False)
    assert (told.window, told.sees_images, told.calls_tools) == (5, False, True)


@pytest.mark.parametrize(
    ("metadata", "reason"),
    [
        ({"finish_reason": "STOP"}, "stop"),
        ({"stop_reason": "tool_use"}, "stop"),
        ({"finish_reason": "MAX_TOKENS"}, "length"),
        ({"done_reason": "length"}, "length"),
        ({"status": "incomplete"}, "length"),
        ({"finish_reason": "SAFETY"}, "filtered"),
        ({}, "unknown"),
    ],
)
def test_each_providers_finish_reason_is_understood(metadata, reason):
    assert chat(streaming([AIMessageChunk("A", response_metadata=metadata)])).finish_reason == reason


def refused(status, **headers):
    error = RuntimeError("No, sk-secret.")
    error.response = SimpleNamespace(status_code=status, headers=headers)
    return error


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (exceptions.ContextOverflowError("Long"), ("too_long", False, None)),
        (exceptions.ModelConnectionError("Down"), ("unreachable", True, None)),
        (exceptions.IncompleteStreamError(), ("model_error", True, None)),
        (refused(429, **{"retry-after": "3"}), ("rate_limited", True, 3)),
        (refused(401), ("unauthorized", False, None)),
        (refused(503), ("model_error", True, None)),
        (ValueError("Bad sk-secret"), ("model_error", False, None)),
    ],
)
def test_an_exception_becomes_our_error_without_the_key(error, expected):
    with pytest.raises(ModelError) as raised:
        chat(streaming([AIMessageChunk("Half"), error]))
    assert (raised.value.code, raised.value.retryable, raised.value.retry_after) == expected
    assert "sk-secret" not in raised.value.message


def test_cancelling_does_not_wait_for_a_silent_model_and_closes_its_stream():
    call, may_go_on, closed = ModelCall(), threading.Event(), threading.Event()

    def endless():
        try:
            call.cancellation.request()
            assert may_go_on.wait(60)
            while True:
                yield AIMessageChunk("A")
        finally:
            closed.set()

    model = streaming(endless())
    with pytest.raises(Cancelled):
        chat(model, call)
    assert not closed.is_set()
    may_go_on.set()
    assert closed.wait(60)
