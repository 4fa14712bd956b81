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
from copydesk.providers.command_syntax import find_command, spelled_command, usage
from copydesk.providers.constrained import MAX_REPLY_TOKENS, with_system_text

_HOW = (
    "You can run the commands below. To run one, reply with only that command, with each value in double"
    " quotes. You will then be given its result."
)
# Unless it is asked this, a small model makes up an answer.
_CUE = "Which command should run next?"
# It copies the form of its own earlier reply more surely than one in the system text.
_REHEARSAL = (
    Message(
        "user", f'First a test of the form. Given send_card to="..." text="...", wish Ann luck.\n\n{_CUE}'
    ),
    Message("assistant", 'send_card to="Ann" text="Good luck"'),
)


def rewrite(request: ChatRequest, window: int | None) -> ChatRequest:
    """The same request, without tools or tool messages."""
    answer = "plain words" if request.schema is None else f"JSON that fits {json.dumps(request.schema)}"
    ending = (
        "You must run one now." if request.must_call else f"When you need no command, answer in {answer}."
    )
    guide = "\n\n".join([_HOW, "\n".join(map(_described, request.tools)), ending])
    system, *said = with_system_text([_plain(message) for message in request.messages], guide)
    if said and said[-1].role == "user":
        said[-1] = dataclasses.replace(said[-1], text=f"{said[-1].text}\n\n{_reminder(request, answer)}")
    return ChatRequest(
        messages=[system, *_REHEARSAL, *said],
        temperature=request.temperature or 0,
        max_tokens=request.max_tokens or (window and min(window // 4, MAX_REPLY_TOKENS)),
        top_p=request.top_p,
        seed=request.seed,
    )


def _reminder(request: ChatRequest, answer: str) -> str:
    """After a result, a small model has lost sight of the question. After an error, it reports success."""
    last = request.messages[-1]
    if last.role != "tool":
        return _CUE
    question = next((m.text for m in reversed(request.messages) if m.role == "user"), "")
    asked = f"My request was: {question[:300]}"
    if not last.text.startswith("Error:"):
        return f"{asked}\nIf no other command is needed, answer it in {answer}."
    called = {call.name for m in request.messages for call in m.tool_calls if call.id == last.tool_call_id}
    form = "".join(f" Its form is: {usage(t.name, t.parameters)}" for t in request.tools if t.name in called)
    return f"That gave an error.{form}\n{asked}\n{_CUE}"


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
    optional = [name for name in shapes if name not in required]
    lines = [
        usage(tool.name, tool.parameters),
        f"  {tool.description}" + (f" Optional: {', '.join(optional)}." if optional else ""),
    ]
    for name, shape in shapes.items():
        remarks = [
            shape.get("description"),
            f"One of: {', '.join(map(str, shape['enum']))}." if "enum" in shape else None,
            {"boolean": "true or false.", "array": "A JSON list.", "object": "A JSON object."}.get(
                str(shape.get("type"))
            ),
        ]
        if any(remarks):
            lines.append(f"  {name}: {' '.join(map(str, filter(None, remarks)))}")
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
