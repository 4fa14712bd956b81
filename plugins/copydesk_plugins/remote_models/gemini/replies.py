"""Builds one reply from the chunks of `streamGenerateContent`."""

import uuid
from collections.abc import Mapping
from typing import Any

import orjson

from copydesk import ChatReply, Message, ModelCall, ModelError, ToolCall, Usage
from copydesk_plugins.remote_models.http.catalogue import count
from copydesk_plugins.remote_models.http.faults import MALFORMED, gave_up, reported, unfinished
from copydesk_plugins.remote_models.http.streaming import FinishReason

EXTRA = "gemini"
"""In a call's `extra`, its thought signature."""

_FILTERS = (
    *("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"),
    *("IMAGE_SAFETY", "IMAGE_PROHIBITED_CONTENT", "IMAGE_RECITATION", "ESCALATION"),
)
_FINISH_REASONS: dict[str, FinishReason] = {"STOP": "stop", "MAX_TOKENS": "length", "CONTINUATION": "length"}


class ContentReader:
    def __init__(self, call: ModelCall) -> None:
        self._on_text = call.on_text
        self._text: list[str] = []
        self._thoughts: list[str] = []
        self._calls: dict[str, ToolCall] = {}
        self._tokens: dict[str, Any] = {}
        self._reason: str | None = None

    def feed(self, chunk: Mapping[str, Any]) -> None:
        try:
            text = self._read(chunk)
        except MALFORMED as error:
            raise ModelError("The server's reply is not in the format of the Gemini API.") from error
        if text:
            self._text.append(text)
            self._on_text(text)

    def finish(self, *, done: bool) -> ChatReply:
        if self._reason is None:
            raise unfinished()
        reason = "filtered" if self._reason in _FILTERS else _FINISH_REASONS.get(self._reason)
        if reason is None:  # Such as MALFORMED_FUNCTION_CALL. No other reason means a whole reply.
            raise gave_up(self._reason)
        message = Message(
            "assistant",
            "".join(self._text),
            tool_calls=tuple(self._calls.values()),
            reasoning="".join(self._thoughts),
        )
        # The prompt's count includes what the cache served, but the candidates' leaves thinking out.
        usage = Usage(self._sum("prompt", "toolUsePrompt"), self._sum("candidates", "thoughts"))
        return ChatReply(message=message, finish_reason=reason, usage=usage if usage.input_tokens else None)

    def _read(self, chunk: Mapping[str, Any]) -> str:
        """Note what the chunk says, and return its piece of the answer."""
        if error := chunk.get("error"):
            raise reported(error)
        self._tokens.update(chunk.get("usageMetadata") or ())
        if not (candidates := chunk.get("candidates")):
            if (chunk.get("promptFeedback") or {}).get("blockReason"):
                self._reason = "SAFETY"
            return ""
        reason = candidates[0].get("finishReason")
        if reason and reason != "FINISH_REASON_UNSPECIFIED":
            self._reason = str(reason)
        return "".join([self._part(part) for part in (candidates[0].get("content") or {}).get("parts") or ()])

    def _part(self, part: Mapping[str, Any]) -> Any:
        if function := part.get("functionCall"):
            call_id = str(function.get("id") or "")
            if not call_id or call_id in self._calls:
                call_id = f"call_{uuid.uuid4().hex[:24]}"
            extra = {EXTRA: signature} if (signature := part.get("thoughtSignature")) else {}
            arguments = orjson.dumps(function.get("args") or {}).decode()
            self._calls[call_id] = ToolCall(call_id, str(function["name"]), arguments, extra)
        if part.get("thought"):
            self._thoughts.append(str(part.get("text") or ""))
            return ""
        return part.get("text") or ""

    def _sum(self, *kinds: str) -> int:
        return sum(count(self._tokens.get(f"{kind}TokenCount")) for kind in kinds)
