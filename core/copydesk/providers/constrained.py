"""Tool calling for models that lack it: the reply is held to a schema that allows only calls.

Answering is a call too. Given the choice between calling and answering, a small model nearly always answers.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from copydesk.agents.output import parse_output
from copydesk.providers.chat import ChatReply, ChatRequest, Message, ToolCall, ToolSpec

ANSWER = "final_answer"
MAX_REPLY_TOKENS = 4096

_DEFINITIONS = ("$defs", "definitions")
_REFERENCE = re.compile(r'"\$ref": "#/(?:\$defs|definitions)/')


def with_system_text(messages: Sequence[Message], text: str, *, first: bool = False) -> list[Message]:
    """Add to the system message. Many chat templates allow only one."""
    if not messages or messages[0].role != "system":
        return [Message("system", text), *messages]
    parts = (text, messages[0].text) if first else (messages[0].text, text)
    return [Message("system", "\n\n".join(parts)), *messages[1:]]


def rewrite(request: ChatRequest, window: int | None) -> ChatRequest:
    """The same request, without tools or tool messages."""
    defined: dict[str, Any] = {}
    tools = [
        ToolSpec(tool.name, tool.description, _hoisted(tool.parameters, defined)) for tool in request.tools
    ]
    if not (request.must_call or _has_own_answer(request)):
        answer = _exactly(answer=_hoisted(request.schema or {"type": "string"}, defined))
        tools.append(ToolSpec(ANSWER, "Reply to the user, once the task is done.", answer))
    calls = [_exactly(tool={"const": tool.name}, arguments=tool.parameters) for tool in tools]
    guide = ["Reply with one JSON object that calls one of these tools.", *map(_described, tools)]
    messages = [without_tools(message) for message in request.messages]
    if request.messages[-1].role == "tool":
        # By now a small model has lost sight of the question, and would repeat its call.
        question = next((m.text for m in reversed(request.messages) if m.role == "user"), "")
        reminder = (
            f"My request was: {question[:300]}\nIf no other tool is needed, give me your {ANSWER} to it."
        )
        messages[-1] = Message("user", f"{messages[-1].text}\n\n{reminder}")
    return ChatRequest(
        messages=with_system_text(messages, "\n\n".join(guide)),
        schema={"anyOf": calls, "$defs": defined} if defined else {"anyOf": calls},
        # A small model that samples freely inside a string may never close it, and go on for minutes.
        temperature=request.temperature or 0,
        max_tokens=request.max_tokens or (window and min(window // 4, MAX_REPLY_TOKENS)),
        top_p=request.top_p,
        seed=request.seed,
    )


def read_reply(reply: ChatReply, request: ChatRequest) -> Message:
    """A server may ignore the schema, so whether the tool exists and its arguments fit is checked later."""
    shape = {"type": "object", "properties": {"arguments": {"type": "object"}}, "required": ["tool"]}
    value = parse_output(reply.message.text, shape)
    name, arguments = str(value["tool"]), value.get("arguments", {})
    if name != ANSWER or _has_own_answer(request):
        call = ToolCall(f"call_{uuid4().hex[:24]}", name, json.dumps(arguments, ensure_ascii=False))
        return Message("assistant", "", tool_calls=(call,))
    answer = arguments.get("answer", "")
    is_plain = isinstance(answer, str) and request.schema is None
    return Message("assistant", answer if is_plain else json.dumps(answer, ensure_ascii=False))


def _has_own_answer(request: ChatRequest) -> bool:
    """Some clients offer a tool of the same name, for the same purpose."""
    return any(tool.name == ANSWER for tool in request.tools)


def _hoisted(schema: Mapping[str, Any], defined: dict[str, Any]) -> Mapping[str, Any]:
    """Move its definitions to `defined`, under new names. References start at the top of the whole schema."""
    if schema.keys().isdisjoint(_DEFINITIONS):
        return schema
    prefix = f"d{len(defined)}-"
    renamed: dict[str, Any] = json.loads(
        _REFERENCE.sub(f'"$ref": "#/$defs/{prefix}', json.dumps(dict(schema)))
    )
    for keyword in _DEFINITIONS:
        if isinstance(own := renamed.pop(keyword, None), dict):
            defined.update({prefix + name: each for name, each in own.items()})
    return renamed


def _described(tool: ToolSpec) -> str:
    """As an example. Shown a JSON Schema, a small model copies that into its arguments."""
    properties = tool.parameters.get("properties", {})
    shapes = {name: each if isinstance(each, Mapping) else {} for name, each in properties.items()}
    arguments = {name: each.get("default", each.get("description", "...")) for name, each in shapes.items()}
    return f"{tool.description}\n{json.dumps({'tool': tool.name, 'arguments': arguments})}"


def _exactly(**properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def without_tools(message: Message) -> Message:
    """Calls and results as ordinary text."""
    if message.role == "tool":
        return Message("user", f"The tool returned:\n{message.text}")
    if message.tool_calls:
        calls = (f'{{"tool": {json.dumps(c.name)}, "arguments": {c.arguments}}}' for c in message.tool_calls)
        return Message("assistant", "\n".join(calls))
    return message
