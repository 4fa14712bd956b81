"""Reading a reply in the OpenAI chat format, as the many servers that imitate it really speak it."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson

from copydesk.errors import ModelError
from copydesk.providers.chat import (
    ChatReply,
    FinishReason,
    Message,
    ModelCall,
    ToolCall,
    Usage,
)
from copydesk.providers.openai_wire import is_json_object

_FINISH_REASONS: dict[str, FinishReason] = {
    "stop": "stop",
    "eos": "stop",
    "eos_token": "stop",
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_calls": "stop",
    "function_call": "stop",
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "content_filter": "filtered",
}
_FAILED_REASONS = ("error", "abort", "insufficient_system_resource")
_TOO_LONG_SIGNS = (
    "context_length_exceeded",
    "exceed_context_size",
    "maximum context length",
    "context length of only",
    "context window",
    "prompt is too long",
)
_BUSY_SIGNS = ("overloaded", "server_error", "unavailable")
_THINK, _END_THINK = "<think>", "</think>"


class OpenAIReplyReader:
    """Builds one reply from the chunks of a stream, passing the answer to `call.on_text` as it comes.

    >>> reader = OpenAIReplyReader(ModelCall())
    >>> reader.feed({"choices": [{"delta": {"content": "Hello"}, "finish_reason": "stop"}]})
    >>> reader.finish(done=True).message.text
    'Hello'
    """

    def __init__(self, call: ModelCall) -> None:
        self._on_text = call.on_text
        self._text: list[str] = []
        self._reasoning: list[str] = []
        self._opening: _Opening | None = _Opening()
        self._tool_calls = _ToolCalls()
        self._finish_reason: str | None = None
        self._refused = False
        self._usage: Usage | None = None

    def feed(self, chunk: Mapping[str, Any]) -> None:
        """Take a parsed chunk. Raise `ModelError` if it is or holds an error."""
        try:
            answer = self._read(chunk)
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise ModelError("The server's reply is not in the OpenAI chat format.") from error
        if answer:
            self._text.append(answer)
            self._on_text(answer)

    def finish(self, *, done: bool) -> ChatReply:
        """Return the reply. `done` says that its end was marked, as by `[DONE]`, and not just reached."""
        reason = self._finish_reason
        if reason is None and not done:
            raise ModelError("The reply broke off before its end.", code="interrupted", retryable=True)
        if reason in _FAILED_REASONS:
            raise ModelError(
                f"The server gave up on the reply ({reason}).", code="interrupted", retryable=True
            )
        if self._opening is not None:
            self._reasoning.append(self._opening.thought)
            if answer := self._opening.held_answer:
                self._text.append(answer)
                self._on_text(answer)
        message = Message(
            "assistant",
            "".join(self._text),
            tool_calls=self._tool_calls.whole(),
            reasoning="".join(self._reasoning),
        )
        if self._opening is not None and self._opening.is_thinking and not message.tool_calls:
            reason = "length"  # It stopped in mid thought, whatever the server says.
        finish_reason = "filtered" if self._refused else _FINISH_REASONS.get(reason or "", "unknown")
        return ChatReply(message=message, finish_reason=finish_reason, usage=self._usage)

    def _read(self, chunk: Mapping[str, Any]) -> str:
        """Note what the chunk says, and return its piece of the answer."""
        if usage := chunk.get("usage"):
            self._usage = Usage(
                int(usage.get("prompt_tokens") or 0), int(usage.get("completion_tokens") or 0)
            )
        if error := chunk.get("error"):
            raise _reported(error)
        choices = chunk.get("choices")
        if not choices:
            if chunk.get("object") == "error":  # vLLM's older shape
                raise _reported(chunk)
            return ""
        choice = choices[0]
        if reason := choice.get("finish_reason"):
            self._finish_reason = reason.lower()
        if delta := choice.get("delta"):
            for fragment in delta.get("tool_calls") or ():
                self._tool_calls.add(fragment)
            return self._read_words(delta)
        return ""

    def _read_words(self, delta: Mapping[str, Any]) -> str:
        # vLLM sends the same reasoning under both names.
        if reasoning := delta.get("reasoning_content") or delta.get("reasoning"):
            self._reasoning.append(_text_of(reasoning))
        content = delta.get("content")
        if not content:
            if not (content := delta.get("refusal")):
                return ""
            self._refused = True
        answer = content if type(content) is str else self._read_parts(content)
        if self._opening is not None and (answer := self._opening.feed(answer)):
            self._reasoning.append(self._opening.thought)
            self._opening = None
        return answer

    def _read_parts(self, parts: list[Mapping[str, Any]]) -> str:
        """Read Mistral's content, a list of typed parts that may hold reasoning."""
        self._reasoning.extend(_text_of(part["thinking"]) for part in parts if part.get("thinking"))
        return _text_of(parts)


def _text_of(content: str | list[Mapping[str, Any]]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)


def _reported(error: object) -> ModelError:
    details: Mapping[str, Any] = error if isinstance(error, Mapping) else {"message": error}
    words = str(details.get("message") or error).strip()
    message = words if words.endswith((".", "!", "?")) else f"{words}."
    status = str(details.get("code"))
    signs = f"{status} {details.get('type')} {words}".lower()
    if any(sign in signs for sign in _TOO_LONG_SIGNS):
        return ModelError(message, code="too_long")
    if status == "429" or "rate_limit" in signs:
        return ModelError(message, code="rate_limited", retryable=True)
    busy = status in ("500", "502", "503", "504", "529") or any(sign in signs for sign in _BUSY_SIGNS)
    return ModelError(message, retryable=busy)


class _Opening:
    """Holds back the start of the content until it is clear that it is no `<think>` block, or is past one."""

    def __init__(self) -> None:
        self._held = ""
        self._thoughts: list[str] = []
        self._thinking = False
        self._has_thought = False

    @property
    def is_thinking(self) -> bool:
        return self._thinking

    @property
    def thought(self) -> str:
        return ("".join(self._thoughts) + (self._held if self._thinking else "")).strip()

    @property
    def held_answer(self) -> str:
        return "" if self._thinking else self._held

    def feed(self, piece: str) -> str:
        """Return the start of the answer, or nothing if it has not begun."""
        if self._has_thought:
            return piece.lstrip()
        self._held += piece
        if not self._thinking:
            start = self._held.lstrip()
            if not start.startswith(_THINK):
                return "" if _THINK.startswith(start) else self._held
            self._thinking, self._held = True, start.removeprefix(_THINK)
        thought, closed, answer = self._held.partition(_END_THINK)
        if not closed:
            # Only the tail can be the first half of the closing tag.
            self._thoughts.append(thought[: -len(_END_THINK)])
            self._held = thought[-len(_END_THINK) :]
            return ""
        self._thoughts.append(thought)
        self._thinking, self._has_thought, self._held = False, True, ""
        return answer.lstrip()


@dataclass
class _PartialCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    extra: dict[str, Any] = field(default_factory=dict)


class _ToolCalls:
    """Joins the fragments of tool calls, from servers that leave out or reuse indexes and ids."""

    def __init__(self) -> None:
        self._calls: list[_PartialCall] = []

    def add(self, fragment: Mapping[str, Any]) -> None:
        function = fragment.get("function") or {}
        index, call_id = fragment.get("index"), str(fragment.get("id") or "")
        name, arguments = str(function.get("name") or ""), function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else orjson.dumps(arguments).decode()
        call = self._continued(index, call_id, name, arguments)
        if call is None:
            call = _PartialCall(index)
            self._calls.append(call)
        call.id = call.id or call_id
        if name != call.name:  # Some servers repeat the name in every fragment, and some split it.
            call.name += name
        call.arguments.append(arguments)
        if signature := fragment.get("extra_content"):
            call.extra["extra_content"] = signature

    def _continued(self, index: int | None, call_id: str, name: str, arguments: str) -> _PartialCall | None:
        """Find the call that a fragment belongs to, unless it starts one."""
        candidates = [call for call in reversed(self._calls) if index is None or call.index in (index, None)]
        if call_id:
            candidates = [call for call in candidates if call.id == call_id or not (call.id or name)]
        if not candidates:
            return None
        call = candidates[0]
        # A name after whole arguments starts another call, though index and id give no sign of it.
        if name and (arguments.strip() or name != call.name) and is_json_object("".join(call.arguments)):
            return None
        return call

    def whole(self) -> tuple[ToolCall, ...]:
        calls: dict[str, ToolCall] = {}
        for call in self._calls:
            arguments = "".join(call.arguments)
            if not call.name and not arguments:
                continue
            call_id = call.id if call.id and call.id not in calls else f"call_{uuid.uuid4().hex[:24]}"
            if arguments.strip() in ("", "null"):
                arguments = "{}"
            calls[call_id] = ToolCall(call_id, call.name, arguments, call.extra)
        return tuple(calls.values())
