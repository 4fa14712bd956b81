"""Every place in a request and a reply that can hold text."""

import dataclasses
import json
from collections.abc import Callable, Mapping
from typing import Any

from copydesk.anonymising.placeholders import Placeholders
from copydesk.anonymising.veil import Veil
from copydesk.providers.chat import ChatRequest, Message, ToolCall, ToolSpec

_SCHEMA_SYNTAX = frozenset({"type", "format", "$schema", "$ref"})
_SCHEMA_DATA = frozenset({"const", "default", "enum", "examples"})


def hidden_request(request: ChatRequest, veil: Veil) -> ChatRequest:
    _study(request, veil)
    asked_at = max((n for n, message in enumerate(request.messages) if message.role == "user"), default=0)
    return dataclasses.replace(
        request,
        messages=[_hidden(each, veil, is_past=n < asked_at) for n, each in enumerate(request.messages)],
        tools=[
            ToolSpec(veil.hide(tool.name), veil.hide(tool.description), _schema(tool.parameters, veil))
            for tool in request.tools
        ],
        schema=request.schema and _schema(request.schema, veil),
        stop=[veil.hide(each) for each in request.stop],
    )


def restored_reply(reply: Message, placeholders: Placeholders, *, is_json: bool) -> Message:
    for text in (reply.text, *(call.arguments for call in reply.tool_calls)):
        placeholders.note_inventions(text)
    restore = placeholders.restore
    return dataclasses.replace(
        reply,
        text=restore(reply.text, in_json=is_json),
        reasoning=restore(reply.reasoning),
        tool_calls=tuple(
            dataclasses.replace(
                call, name=restore(call.name), arguments=restore(call.arguments, in_json=True)
            )
            for call in reply.tool_calls
        ),
    )


def _study(request: ChatRequest, veil: Veil) -> None:
    for message in request.messages:
        for text in (message.text, message.reasoning, *(call.arguments for call in message.tool_calls)):
            veil.study(text)
    for tool in request.tools:
        veil.study("\n".join([tool.name, tool.description, *_texts_of(tool.parameters)]))
    veil.study("\n".join([*request.stop, *_texts_of(request.schema)]))


def _texts_of(schema: Mapping[str, Any] | None) -> list[str]:
    texts = []

    def keep(text: str) -> str:
        texts.append(text)
        return text

    _walked(schema, keep)
    return texts


def _hidden(message: Message, veil: Veil, *, is_past: bool) -> Message:
    return dataclasses.replace(
        message,
        text=veil.hide_data(message.text) if message.role == "tool" else veil.hide(message.text),
        reasoning=veil.hide(message.reasoning),
        tool_calls=tuple(_hidden_call(call, veil, is_past=is_past) for call in message.tool_calls),
    )


def _hidden_call(call: ToolCall, veil: Veil, *, is_past: bool) -> ToolCall:
    # `extra` is signed, so it cannot be changed. That of a past turn is not needed, and may be from a time
    # when nothing was hidden.
    extra = json.dumps(call.extra, ensure_ascii=False) if is_past and call.extra else ""
    return ToolCall(
        call.id,
        veil.hide(call.name),
        veil.hide_data(call.arguments),
        call.extra if veil.hide(extra) == extra else {},
    )


def _schema(schema: Mapping[str, Any], veil: Veil) -> Mapping[str, Any]:
    hidden: Mapping[str, Any] = _walked(schema, veil.hide)
    return hidden


def _walked(node: Any, change: Callable[[str], str], *, is_data: bool = False) -> Any:
    """Change a JSON Schema's prose, values and property names, and none of its own words."""
    if isinstance(node, str):
        return change(node)
    if isinstance(node, list | tuple):
        return [_walked(each, change, is_data=is_data) for each in node]
    if not isinstance(node, Mapping):
        return node
    changed = {}
    for key, value in node.items():
        if is_data:
            changed[change(key)] = _walked(value, change, is_data=True)
        elif key == "properties" and isinstance(value, Mapping):
            changed[key] = {change(name): _walked(each, change) for name, each in value.items()}
        elif key in _SCHEMA_SYNTAX and not isinstance(value, Mapping):
            changed[key] = value
        else:
            changed[key] = _walked(value, change, is_data=key in _SCHEMA_DATA)
    return changed
