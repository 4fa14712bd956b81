"""An answer as a chat completion, or as its chunks."""

import json

import orjson

from copydesk.inquiries.inquiry import Answer
from copydesk.inquiries.service import Accepted
from copydesk.providers.openai_wire import openai_extra
from copydesk.runs.run import Event
from copydesk.values import storable
from copydesk_web.chat_api.extras import extras_of
from copydesk_web.documents import Json

DONE = b"data: [DONE]\n\n"


class Replies:
    def __init__(self, accepted: Accepted, *, with_usage: bool) -> None:
        self._with_usage = with_usage
        self._head = _head(accepted)
        self._before_text, _, self._after_text = self._chunk({"content": "\0"}).partition(b'"\\u0000"')

    def whole(self, answer: Answer) -> Json:
        message = {"role": "assistant", "content": answer.text or (None if answer.calls else "")}
        message["refusal"] = None
        choice = {
            "index": 0,
            "message": message | ({"tool_calls": _calls(answer)} if answer.calls else {}),
            "logprobs": None,
            "finish_reason": _finish_reason(answer),
        }
        body = {"object": "chat.completion", "choices": [choice], "usage": _usage(answer)}
        return self._head | body | extras_of(answer)

    def opening(self) -> bytes:
        return self._chunk({"role": "assistant", "content": ""})

    def text(self, text: str) -> bytes:
        try:
            return self._before_text + orjson.dumps(text) + self._after_text
        except TypeError:  # Half a surrogate pair.
            return self.text(storable(text))

    def closing(self, answer: Answer) -> bytes:
        calls = [call | {"index": index} for index, call in enumerate(_calls(answer))]
        chunks = [self._chunk({"tool_calls": calls})] if calls else []
        chunks.append(self._chunk({}, _finish_reason(answer), **extras_of(answer)))
        if self._with_usage:
            chunks.append(event(self._head | {"choices": [], "usage": _usage(answer)}))
        return b"".join(chunks) + DONE

    def failing(self, error: Json) -> bytes:
        return event({"error": error}) + DONE

    def _chunk(self, delta: Json, finish_reason: str | None = None, **extras: object) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return event(self._head | {"choices": [choice]} | extras)


def event(document: Json) -> bytes:
    return b"data: " + orjson.dumps(document) + b"\n\n"


def run_event(accepted: Accepted, happened: Event) -> bytes:
    chunk = _head(accepted) | {"choices": [], "event": happened.data | {"type": happened.type}}
    return f"data: {json.dumps(chunk)}\n\n".encode()  # orjson would refuse half a surrogate pair.


def _head(accepted: Accepted) -> Json:
    run = accepted.run
    return {
        "id": f"chatcmpl-{run.id.hex}",
        "object": "chat.completion.chunk",
        "created": int(run.created_at.timestamp()),
        "model": run.feature.alias,
    } | ({"session_id": accepted.session_id} if accepted.session_id else {})


def _finish_reason(answer: Answer) -> str:
    return "length" if answer.run.error else "tool_calls" if answer.calls else "stop"


def _calls(answer: Answer) -> list[Json]:
    return [
        {
            **openai_extra(call),
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": call.arguments},
        }
        for call in answer.calls
    ]


def _usage(answer: Answer) -> Json:
    usage = answer.run.usage
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }
