"""Reading the messages that a client sends, in the shapes of Umbraco.AI and of AG-UI."""

import base64
import binascii
import codecs
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from marshmallow.validate import Length

from copydesk import schemas
from copydesk.errors import InvalidInput
from copydesk.providers.chat import Message, ToolCall
from copydesk.providers.window import spelled_out
from copydesk.values import storable

MAX_CHARACTERS = 4_000_000
"""Of all messages together."""

_TEXT_TYPES = ("text/", "application/json", "application/xml", "application/yaml")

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
    content: Annotated[Any, "Text, or a list of parts. Of attachments, only text files are read."] = None
    content_parts: Annotated[Any, "In place of `content`."] = None
    tool_calls: Annotated[list[SentCall], Length(max=128)] = field(default_factory=list)
    tool_call_id: Name | None = None
    error: Annotated[str | None, "Why a tool failed."] = None


SentMessages = Annotated[list[SentMessage], Length(max=2000)]


def read_messages(sent: Sequence[SentMessage]) -> list[Message]:
    messages = []
    for number, each in enumerate(sent):
        if each.role == "activity" or each.role == "reasoning":  # They are for display.
            continue
        text = _text(each.content_parts or each.content, f"messages.{number}.content")
        calls = tuple(
            ToolCall(call.id, call.function.name, call.function.arguments) for call in each.tool_calls
        )
        messages.append(
            Message(
                "system" if each.role == "developer" else each.role,
                f"Error: {each.error}\n{text}".strip() if each.error else text,
                tool_calls=calls if each.role == "assistant" else (),
                tool_call_id=each.tool_call_id,
            )
        )
    return messages


def check_conversation(messages: Sequence[Message]) -> None:
    if not any(message.role == "user" and message.text.strip() for message in messages):
        raise _fault("messages", "Give at least one message from the user.")
    if sum(len(spelled_out(message)) for message in messages) > MAX_CHARACTERS:
        raise _fault("messages", f"They may hold {MAX_CHARACTERS:,} characters in all. Leave out the oldest.")


def compact_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _text(content: Any, where: str) -> str:
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list) or not all(isinstance(part, dict) for part in content):
        raise _fault(where, "Must be text, or a list of parts.")
    return "\n\n".join(_part(part, f"{where}.{number}") for number, part in enumerate(content))


def _part(part: dict[str, Any], where: str) -> str:
    if str(part.get("type") or part.get("$type") or "text").casefold() == "text":
        if not isinstance(part.get("text"), str):
            raise _fault(where, "A text part needs its text.")
        return str(part["text"])
    source = part["source"] if isinstance(part.get("source"), dict) else part
    data = source.get("value") if source.get("type") == "data" else source.get("data")
    mime_type = str(source.get("mimeType") or part.get("type")).casefold()
    name = f"The attachment {str(part.get('filename') or mime_type)[:200]!r}"
    # An address is never fetched: the server could reach what the user cannot.
    if not (isinstance(data, str) and mime_type.startswith(_TEXT_TYPES)):
        return f"[{name} cannot be read here. Tell the user so.]"
    try:
        return f"{name}:\n{_decoded(base64.b64decode(''.join(data.split()), validate=True))}"
    except (binascii.Error, ValueError) as error:
        raise _fault(where, "Its data must be Base64.") from error


def _decoded(data: bytes) -> str:
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")
    return storable(text.replace("\r\n", "\n"))


def _fault(where: str, message: str) -> InvalidInput:
    return schemas.invalid("The request", {where: [message]})
