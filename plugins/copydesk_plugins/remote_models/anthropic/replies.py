"""Builds one reply from the events of the Messages API."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import orjson

from copydesk import ChatReply, Message, ModelCall, ModelError, ToolCall, Usage
from copydesk_plugins.remote_models.http.catalogue import count
from copydesk_plugins.remote_models.http.faults import MALFORMED, gave_up, reported, unfinished
from copydesk_plugins.remote_models.http.server import Json
from copydesk_plugins.remote_models.http.streaming import FinishReason

EXTRA = "anthropic"
"""In a call's `extra`, the blocks that came just before it. Of text it keeps only the size."""

_FINISH_REASONS: dict[str, FinishReason] = {
    "end_turn": "stop",
    "stop_sequence": "stop",
    "tool_use": "stop",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "refusal": "filtered",
}
_FAILED_REASONS = ("pause_turn", "schema_enforcement_failed")
_INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_THOUGHTS = ("thinking", "redacted_thinking")


@dataclass
class _Block:
    start: Json
    kind: str
    pieces: list[str] = field(default_factory=list)
    signature: str = ""

    @property
    def words(self) -> str:
        return "".join(self.pieces)


class MessageReader:
    def __init__(self, call: ModelCall) -> None:
        self._on_text = call.on_text
        self._blocks: dict[int, _Block] = {}
        self._tokens: dict[str, int] = {}
        self._stop_reason: str | None = None

    def feed(self, chunk: Mapping[str, Any]) -> None:
        try:
            text = self._read(chunk)
        except MALFORMED as error:
            raise ModelError("The server's reply is not in the format of Anthropic's messages.") from error
        if text:
            self._on_text(text)

    def finish(self, *, done: bool) -> ChatReply:
        if self._stop_reason is None:
            raise unfinished()
        if self._stop_reason in _FAILED_REASONS:
            raise gave_up(self._stop_reason)
        message = Message(
            "assistant",
            self._words("text"),
            tool_calls=tuple(self._calls()),
            reasoning=self._words("thinking"),
        )
        # `input_tokens` leaves out what the cache served or took, and `output_tokens` includes thinking.
        usage = Usage(
            sum(self._tokens.get(name, 0) for name in _INPUTS), self._tokens.get("output_tokens", 0)
        )
        return ChatReply(
            message=message,
            finish_reason=_FINISH_REASONS.get(self._stop_reason, "unknown"),
            usage=usage if self._tokens else None,
        )

    def _read(self, event: Mapping[str, Any]) -> str:
        """Note what the event says, and return its piece of the answer."""
        kind = event.get("type")
        if kind == "content_block_delta":
            return self._add(self._blocks[event["index"]], event["delta"])
        if kind == "content_block_start":
            start = event["content_block"]
            block = self._blocks[event["index"]] = _Block(start, start["type"])
            return self._add(block, start)
        if kind == "message_start":
            self._count(event["message"])
        elif kind == "message_delta":
            self._stop_reason = str(event["delta"].get("stop_reason") or "") or self._stop_reason
            self._count(event)
        elif error := event.get("error"):
            raise reported(error)
        return ""

    def _add(self, block: _Block, delta: Mapping[str, Any]) -> str:
        if piece := delta.get("text") or delta.get("partial_json") or delta.get("thinking"):
            if not isinstance(piece, str):
                raise TypeError
            block.pieces.append(piece)
            if block.kind == "text":
                return piece
        block.signature += delta.get("signature") or ""
        return ""

    def _count(self, holder: Mapping[str, Any]) -> None:
        """The counts are running totals."""
        self._tokens |= {name: value for name, value in (holder.get("usage") or {}).items() if count(value)}

    def _words(self, kind: str) -> str:
        return "".join(block.words for block in self._blocks.values() if block.kind == kind)

    def _calls(self) -> Iterator[ToolCall]:
        has_thought = any(block.kind in _THOUGHTS for block in self._blocks.values())
        lead: list[Json] = []
        for block in self._blocks.values():
            if block.kind == "text":
                lead.append({"type": "text", "size": len(block.words)})
            elif block.kind == "thinking":
                lead.append({"type": "thinking", "thinking": block.words, "signature": block.signature})
            elif block.kind == "redacted_thinking":
                lead.append(block.start)
            elif block.kind == "tool_use":
                yield ToolCall(
                    str(block.start.get("id") or f"call_{uuid.uuid4().hex[:24]}"),
                    str(block.start.get("name") or ""),
                    block.words or orjson.dumps(block.start.get("input") or {}).decode(),
                    {EXTRA: lead} if has_thought and lead else {},
                )
                lead = []
