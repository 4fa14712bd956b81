"""Writing a request in the OpenAI chat format."""

from typing import Any

import orjson

from copydesk.providers.chat import (
    ChatRequest,
    Message,
    ToolCall,
    ToolSpec,
)


def openai_request(request: ChatRequest) -> dict[str, Any]:
    """Make the body of a chat completion request. The caller adds `model` and `stream`."""
    body: dict[str, Any] = {"messages": [_message(message) for message in request.messages]}
    if request.tools:
        body["tools"] = [_tool(tool) for tool in request.tools]
    if request.schema is not None:
        # Not `strict`, under which OpenAI refuses any schema that has an optional property.
        json_schema = {"name": "reply", "schema": dict(request.schema)}
        body["response_format"] = {"type": "json_schema", "json_schema": json_schema}
    optional = {
        "tool_choice": "required" if request.tools and request.must_call else None,
        "temperature": request.temperature,
        "max_tokens": request.max_tokens,
        "top_p": request.top_p,
        "stop": list(request.stop) or None,
        "seed": request.seed,
    }
    return body | {name: value for name, value in optional.items() if value is not None}


def _message(message: Message) -> dict[str, Any]:
    wire: dict[str, Any] = {"role": message.role, "content": message.text}
    if message.images:
        pictures = [{"type": "image_url", "image_url": {"url": image.url}} for image in message.images]
        wire["content"] = [*pictures, {"type": "text", "text": message.text}] if message.text else pictures
    if message.tool_call_id is not None:
        wire["tool_call_id"] = message.tool_call_id
    if message.tool_calls:
        wire["tool_calls"] = [_tool_call(call) for call in message.tool_calls]
        if message.reasoning:
            wire["reasoning_content"] = message.reasoning
    return wire


def _tool_call(call: ToolCall) -> dict[str, Any]:
    # llama.cpp and vLLM parse earlier calls, and would refuse the turn that tells the model of its mistake.
    arguments = call.arguments if is_json_object(call.arguments) else "{}"
    function = {"name": call.name, "arguments": arguments}
    return {**openai_extra(call), "id": call.id, "type": "function", "function": function}


def openai_extra(call: ToolCall) -> dict[str, Any]:
    """What of `extra` came in this format. The rest is another provider's, and may hold reasoning."""
    return {"extra_content": call.extra["extra_content"]} if "extra_content" in call.extra else {}


def is_json_object(text: str) -> bool:
    try:
        return isinstance(orjson.loads(text), dict)
    except orjson.JSONDecodeError:
        return False


def _tool(tool: ToolSpec) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": dict(tool.parameters)}
    return {"type": "function", "function": function}
