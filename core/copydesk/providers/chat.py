"""What goes to a chat model and what comes back, whoever provides it."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

from copydesk.cancellation import Cancellation

FinishReason = Literal["stop", "length", "filtered", "unknown"]
MAX_IMAGE_BYTES = 5_000_000
IMAGE_TOKENS = 800
"""Roughly what providers charge for a picture."""

_IMAGE_STARTS = {"png": rb"\x89PNG", "jpeg": rb"\xff\xd8\xff", "gif": rb"GIF8", "webp": rb"(?s)RIFF.{4}WEBP"}


@dataclass(frozen=True)
class ToolCall:
    """A model's wish to run a tool.

    `arguments` is the JSON text as it arrived, so that a cut-off call cannot pass for a whole one.
    `extra` holds what the provider wants back unchanged on the next turn.
    """

    id: str
    name: str
    arguments: str
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Image:
    """A picture in a user's message. `url` holds its bytes, or is an address for the provider to fetch."""

    url: str = field(repr=False)

    @staticmethod
    def of(data: bytes) -> "Image | None":
        """None unless it is a PNG, JPEG, GIF or WebP file, which are what providers take."""
        kind = next((kind for kind, start in _IMAGE_STARTS.items() if re.match(start, data)), None)
        return Image(f"data:image/{kind};base64,{base64.b64encode(data).decode()}") if kind else None


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    tool_calls: tuple[ToolCall, ...] = field(default=(), kw_only=True)
    tool_call_id: str | None = field(default=None, kw_only=True)
    reasoning: str = field(default="", kw_only=True)
    images: tuple[Image, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class MessageWithUploads(Message):
    """They are spelled out by the run, which knows its model's window. No provider sees such a message."""

    upload_ids: tuple[str, ...] = field(kw_only=True)


def with_uploads(message: Message, upload_ids: Sequence[str]) -> Message:
    """In place of those that it has."""
    parts = {each.name: getattr(message, each.name) for each in fields(Message)}
    return MessageWithUploads(**parts, upload_ids=tuple(upload_ids)) if upload_ids else Message(**parts)


def uploads_of(message: Message) -> tuple[str, ...]:
    return message.upload_ids if isinstance(message, MessageWithUploads) else ()


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model sees it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: Mapping[str, Any]


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.input_tokens + other.input_tokens, self.output_tokens + other.output_tokens)


@dataclass(frozen=True, kw_only=True)
class ChatRequest:
    """One call. With a `schema`, the reply's text should be JSON that fits it."""

    messages: Sequence[Message]
    tools: Sequence[ToolSpec] = ()
    schema: Mapping[str, Any] | None = None
    temperature: float | None = None
    max_tokens: int | None = None
    top_p: float | None = None
    stop: Sequence[str] = ()
    """The reply ends before the first of these."""
    seed: int | None = None
    must_call: bool = False
    """Whether the reply has to call one of the tools."""
    thinking_is_extra: bool = False
    """Whether `max_tokens` only sizes the answer, so that a provider may add room for thinking."""


@dataclass(frozen=True, kw_only=True)
class Wishes:
    """What a client asks of the replies in its turn."""

    temperature: float | None = None
    max_tokens: int | None = None
    """It can lower the profile's limit, and never raise it."""
    top_p: float | None = None
    stop: Sequence[str] = ()
    seed: int | None = None
    must_call: bool = False
    calls_one_at_a_time: bool = False
    """Whether the client takes only one call to its tools in a reply."""
    schema: Mapping[str, Any] | None = None
    """For the answer, in place of the agent's."""
    keeps_words: bool = False
    """Whether the client cannot take back text. A reply that has begun is then not tried again."""


@dataclass(frozen=True, kw_only=True)
class ChatReply:
    """A whole reply. `usage` is None if the server reported none."""

    message: Message
    finish_reason: FinishReason
    usage: Usage | None = None


def _ignore(*_: object) -> None:
    return None


@dataclass(frozen=True, kw_only=True)
class ModelCall:
    """A provider's line to the run while it works."""

    cancellation: Cancellation = field(default_factory=Cancellation)
    on_text: Callable[[str], None] = _ignore
    """Takes each piece of the answer as it arrives; never reasoning."""
    warn: Callable[[str], None] = _ignore
    """Tells the person something that they should know."""
    progress: Callable[[str, int, int | None], None] = _ignore
    """Reports slow preparation, such as a download: what, bytes done, and bytes in all if known."""
    audit: Callable[[Mapping[str, Any]], None] = _ignore
    """Adds details to the call's entry in the audit log."""


def estimate_tokens(text: str) -> int:
    """Guess a text's size without a tokenizer: four ASCII characters to a token, fewer of other scripts."""
    size = len(text.encode(errors="replace"))
    return (size + (size - len(text)) // 2 + 3) // 4


def stored_message(stored: Mapping[str, Any]) -> Message:
    """The reverse of `dataclasses.asdict`."""
    calls = tuple(ToolCall(**call) for call in stored["tool_calls"])
    images = tuple(Image(**image) for image in stored.get("images", ()))
    parts = {**stored, "tool_calls": calls, "images": images}
    upload_ids = parts.pop("upload_ids", ())
    return with_uploads(Message(**parts), upload_ids) if upload_ids else Message(**parts)
