"""Tool calling by text commands, `tool_name argument=value`, for models that are poor at JSON."""

import contextlib
import dataclasses
import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from copydesk.agents.output import parse_output
from copydesk.errors import InvalidInput, ModelError
from copydesk.providers.chat import ChatReply, ChatRequest, Message, ToolCall, ToolSpec
from copydesk.providers.command_syntax import find_command, spelled_command
from copydesk.providers.constrained import MAX_REPLY_TOKENS, with_system_text

_HOW = (
    "You can run the commands below. To run one, reply with only that command, with each value in double"
    " quotes. You will then be given its result."
)


def rewrite(request: ChatRequest, window: int | None) -> ChatRequest:
    """The same request, without tools or tool messages."""
    answer = "plain words" if request.schema is None else f"JSON that fits {json.dumps(request.schema)}"
    ending = (
        "You must run one now." if request.must_call else f"When you need no command, answer in {answer}."
    )
    guide = "\n\n".join([_HOW, *map(_described, request.tools), ending])
    messages = [_plain(message) for message in request.messages]
    if request.messages[-1].role == "tool":
        # By now a small model has lost sight of the question, and would repeat its command.
        question = next((m.text for m in reversed(request.messages) if m.role == "user"), "")
        reminder = f"My request was: {question[:300]}\nIf no other command is needed, answer it in {answer}."
        messages[-1] = Message("user", f"{messages[-1].text}\n\n{reminder}")
    return ChatRequest(
        messages=with_system_text(messages, guide),
        temperature=request.temperature or 0,
        max_tokens=request.max_tokens or (window and min(window // 4, MAX_REPLY_TOKENS)),
        top_p=request.top_p,
        seed=request.seed,
    )


def read_reply(reply: ChatReply, request: ChatRequest) -> Message:
    """Only the first command counts: a small model goes on to make up its result, and acts on that."""
    tools = {tool.name: tool.parameters for tool in request.tools}
    command = find_command(reply.message.text, tools, has_ended=reply.finish_reason == "stop")
    if command is None:
        if request.must_call:
            raise ModelError("The model's reply holds no command, and it had to run one.", code="invalid")
        return dataclasses.replace(reply.message, tool_calls=())
    name, arguments = command
    spelled = json.dumps(_fitted(arguments, tools.get(name, {})), ensure_ascii=False)
    return Message("assistant", "", tool_calls=(ToolCall(f"call_{uuid4().hex[:24]}", name, spelled),))


def _fitted(arguments: dict[str, Any], parameters: Mapping[str, Any]) -> Any:
    """If they do not fit, the tool says so."""
    with contextlib.suppress(ModelError, InvalidInput):
        return parse_output(json.dumps(arguments), parameters)
    return arguments


def _described(tool: ToolSpec) -> str:
    properties: Mapping[str, Any] = tool.parameters.get("properties", {})
    required: Sequence[str] = tool.parameters.get("required", ())
    shapes = {name: each if isinstance(each, Mapping) else {} for name, each in properties.items()}
    lines = [
        tool.description,
        spelled_command(tool.name, {name: "..." for name in shapes if name in required}),
    ]
    for name, shape in shapes.items():
        remarks = [
            None if name in required else "Optional.",
            shape.get("description"),
            f"One of: {', '.join(map(str, shape['enum']))}." if "enum" in shape else None,
            {"boolean": "true or false.", "array": "A JSON list.", "object": "A JSON object."}.get(
                str(shape.get("type"))
            ),
        ]
        if any(remarks):
            lines.append(f"- {name}: {' '.join(map(str, filter(None, remarks)))}")
    return "\n".join(filter(None, lines))


def _plain(message: Message) -> Message:
    if message.role == "tool":
        return Message("user", f"The command returned:\n{message.text}")
    if message.tool_calls:
        return Message("assistant", "\n".join(map(_as_command, message.tool_calls)))
    return message


def _as_command(call: ToolCall) -> str:
    with contextlib.suppress(ValueError):
        if isinstance(arguments := json.loads(call.arguments), dict):
            return spelled_command(call.name, arguments)
    return f"{call.name} {call.arguments}"
