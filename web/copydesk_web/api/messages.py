"""Reading the messages that a client sends, in the shapes of Umbraco.AI and of AG-UI."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal
from uuid import UUID

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.errors import InvalidInput
from copydesk.providers.chat import Message, ToolCall, uploads_of
from copydesk.providers.window import spelled_out
from copydesk_web.api.attachments import Content, filled
from copydesk_web.api.waiting import attended

MAX_CHARACTERS = 4_000_000
"""Of all messages together."""
MAX_PARTS = 100

_UPLOAD = re.compile("file-([0-9a-f]{32})")

Name = Annotated[str, Length(max=200)]


@dataclass(frozen=True, kw_only=True)
class CalledFunction:
    name: Name
    arguments: Annotated[str, "As JSON."] = "{}"


@dataclass(frozen=True, kw_only=True)
class SentCall:
    id: Name
    function: CalledFunction


@dataclass(frozen=True, kw_only=True)
class SentMessage:
    role: Literal["user", "assistant", "system", "tool", "developer", "activity", "reasoning"]
    content: Annotated[Any, "Text, or a list of parts: texts, images and documents."] = None
    content_parts: Annotated[Any, "In place of `content`."] = None
    tool_calls: Annotated[list[SentCall], Length(max=128)] = field(default_factory=list)
    tool_call_id: Name | None = None
    error: Annotated[str | None, "Why a tool failed."] = None


SentMessages = Annotated[list[SentMessage], Length(max=2000)]


def read_messages(sent: Sequence[SentMessage]) -> list[Message]:
    drafts = []
    for number, each in enumerate(sent):
        if each.role == "activity" or each.role == "reasoning":  # They are for display.
            continue
        where = f"messages.{number}.content"
        content = _content(each.content_parts or each.content, where, may_attach=each.role == "user")
        text = "\n\n".join(content.texts)
        calls = tuple(
            ToolCall(call.id, call.function.name, call.function.arguments) for call in each.tool_calls
        )
        message = Message(
            "system" if each.role == "developer" else each.role,
            f"Error: {each.error}\n{text}".strip() if each.error else text,
            tool_calls=calls if each.role == "assistant" else (),
            tool_call_id=each.tool_call_id,
        )
        drafts.append((message, content))
    return filled(drafts, attended)


def check_conversation(messages: Sequence[Message]) -> None:
    if not any(
        each.role == "user" and (each.text.strip() or each.images or uploads_of(each)) for each in messages
    ):
        raise _fault("messages", "Give at least one message from the user.")
    if sum(len(spelled_out(message)) for message in messages) > MAX_CHARACTERS:
        raise _fault("messages", f"They may hold {MAX_CHARACTERS:,} characters in all. Leave out the oldest.")


def compact_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _content(sent: Any, where: str, *, may_attach: bool) -> Content:
    content = Content(_fault)
    if sent is None or isinstance(sent, str):
        content.texts.append(sent or "")
    elif isinstance(sent, list) and len(sent) <= MAX_PARTS and all(isinstance(part, dict) for part in sent):
        for number, part in enumerate(sent):
            _add_part(content, part, f"{where}.{number}", may_attach=may_attach)
    else:
        raise _fault(where, f"Must be text, or a list of at most {MAX_PARTS} parts.")
    return content


def _add_part(content: Content, part: dict[str, Any], where: str, *, may_attach: bool) -> None:
    kind = str(part.get("type") or part.get("$type") or "text").casefold()
    if kind == "text":
        if not isinstance(part.get("text"), str):
            raise _fault(where, "A text part needs its text.")
        content.texts.append(part["text"])
        return
    source = part["source"] if isinstance(part.get("source"), dict) else part
    metadata = part["metadata"] if isinstance(part.get("metadata"), dict) else {}
    name = str(part.get("filename") or metadata.get("filename") or "")[-200:]
    media_type = str(source.get("mimeType") or kind).casefold()[:200]
    if not (may_attach and _attach(content, source, where, name, media_type)):
        content.texts.append(
            f"[The attachment {name or media_type!r} cannot be read here. Tell the user so.]"
        )


def _attach(content: Content, source: dict[str, Any], where: str, name: str, media_type: str) -> bool:
    given = source.get("data") or source.get("value") or source.get("url") or source.get("id")
    if not isinstance(given, str) or media_type.startswith(("audio", "video")):
        return False
    if upload := _UPLOAD.fullmatch(given):
        content.files.append(UUID(upload[1]))
    elif not (source.get("type") == "data" or source.get("data") or given.startswith("data:")):
        return False  # An address is never fetched: the server could reach what the user cannot.
    elif media_type.startswith("image"):
        return content.add_image(where, given)
    else:
        content.add_data(where, given, name, media_type)
    return True


def _fault(where: str, message: str) -> InvalidInput:
    return schemas.invalid("The request", {where: [message]})
