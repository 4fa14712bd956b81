"""An answer as a response, or as the events that build one."""

import itertools
import json

import orjson

from copydesk.inquiries.inquiry import Answer
from copydesk.inquiries.service import Accepted
from copydesk.values import storable
from copydesk_web.chat_api.extras import extras_of
from copydesk_web.chat_api.responses.ids import key_of
from copydesk_web.documents import Json

_ECHOED = {
    "instructions": None,
    "max_output_tokens": None,
    "metadata": {},
    "parallel_tool_calls": True,
    "previous_response_id": None,
    "temperature": None,
    "text": {"format": {"type": "text"}},
    "tool_choice": "auto",
    "top_p": None,
}


class Events:
    def __init__(self, accepted: Accepted, request: Json) -> None:
        self._key = key_of(accepted)
        self._numbers = itertools.count()
        self._has_text = False
        self._in_text: Json = {"item_id": f"msg_{self._key}", "output_index": 0, "content_index": 0}
        self._unfinished: Json = {
            "id": f"resp_{self._key}",
            "object": "response",
            "created_at": int(accepted.run.created_at.timestamp()),
            "model": accepted.run.feature.alias,
            "status": "in_progress",
            "output": [],
            "error": None,
            "incomplete_details": None,
            "usage": None,
            "store": accepted.session is not None,
            "tools": [each for each in request.get("tools") or () if isinstance(each, dict)],
        } | {key: usual if request.get(key) is None else request[key] for key, usual in _ECHOED.items()}

    def whole(self, answer: Answer) -> Json:
        status = "incomplete" if answer.run.error else "completed"
        message = [self._message(status, _part(answer.text))] if answer.text or not answer.calls else []
        ending = {
            "status": status,
            "output": message + self._calls(answer),
            "incomplete_details": {"reason": "max_output_tokens"} if answer.run.error else None,
            "usage": _usage(answer),
        }
        return self._unfinished | ending | extras_of(answer)

    def opening(self) -> bytes:
        return b"".join(self._event(kind, response=self._unfinished) for kind in ("created", "in_progress"))

    def text(self, text: str) -> bytes:
        start = self._start_text()
        return start + self._event("output_text.delta", **self._in_text, delta=storable(text), logprobs=[])

    def closing(self, answer: Answer) -> bytes:
        response, events = self.whole(answer), []
        for index, item in enumerate(response["output"]):
            events += self._end_text(item) if item["type"] == "message" else self._tell_call(item, index)
            events.append(self._event("output_item.done", output_index=index, item=item))
        return b"".join(events) + self._event(response["status"], response=response)

    def failing(self, error: Json) -> bytes:
        """The official clients raise only for the first of the two, and only if it has the key `error`."""
        raised = _framed(error | {"type": "error", "sequence_number": next(self._numbers), "error": error})
        reason = {"code": "server_error", "message": error["message"]}
        return raised + self._event(
            "failed", response=self._unfinished | {"status": "failed", "error": reason}
        )

    def _start_text(self) -> bytes:
        if self._has_text:
            return b""
        self._has_text = True
        added = self._event("output_item.added", output_index=0, item=self._message("in_progress"))
        return added + self._event("content_part.added", **self._in_text, part=_part(""))

    def _end_text(self, message: Json) -> list[bytes]:
        [part] = message["content"]
        return [
            self._start_text(),
            self._event("output_text.done", **self._in_text, text=part["text"], logprobs=[]),
            self._event("content_part.done", **self._in_text, part=part),
        ]

    def _tell_call(self, call: Json, index: int) -> list[bytes]:
        begun, where = (
            call | {"status": "in_progress", "arguments": ""},
            {"item_id": call["id"], "output_index": index},
        )
        return [
            self._event("output_item.added", output_index=index, item=begun),
            self._event("function_call_arguments.delta", **where, delta=call["arguments"]),
            self._event(
                "function_call_arguments.done", **where, name=call["name"], arguments=call["arguments"]
            ),
        ]

    def _message(self, status: str, *parts: Json) -> Json:
        head = {"id": f"msg_{self._key}", "type": "message", "role": "assistant"}
        return head | {"status": status, "content": parts}

    def _calls(self, answer: Answer) -> list[Json]:
        return [
            {
                "id": f"fc_{self._key}_{number}",
                "type": "function_call",
                "status": "completed",
                "call_id": call.id,
                "name": call.name,
                "arguments": call.arguments,
            }
            for number, call in enumerate(answer.calls)
        ]

    def _event(self, kind: str, **values: object) -> bytes:
        return _framed({"type": f"response.{kind}", "sequence_number": next(self._numbers), **values})


def _framed(event: Json) -> bytes:
    try:
        data = orjson.dumps(event)
    except TypeError:  # What is echoed may hold a number beyond 64 bits.
        data = json.dumps(event).encode()
    return b"event: %s\ndata: %s\n\n" % (event["type"].encode(), data)


def _part(text: str) -> Json:
    return {"type": "output_text", "text": storable(text), "annotations": [], "logprobs": []}


def _usage(answer: Answer) -> Json:
    usage = answer.run.usage
    return {
        "input_tokens": usage.input_tokens,
        "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
        "output_tokens": usage.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": usage.input_tokens + usage.output_tokens,
    }
