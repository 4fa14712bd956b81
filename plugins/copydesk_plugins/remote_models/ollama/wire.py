"""Ollama's chat format."""

from collections.abc import Iterable, Sequence
from typing import Any

from copydesk import (
    ChatReply,
    ChatRequest,
    Image,
    Message,
    ModelCall,
    ModelError,
    OpenAIReplyReader,
    ToolCall,
)
from copydesk_plugins.remote_models.http.server import parsed
from copydesk_plugins.remote_models.ollama.server import foreign


def chat_request(request: ChatRequest, window: int | None) -> dict[str, Any]:
    options = {
        "num_ctx": window,
        "num_predict": request.max_tokens,
        "temperature": request.temperature,
        "top_p": request.top_p,
        "stop": list(request.stop) or None,
        "seed": request.seed,
    }
    body: dict[str, Any] = {
        "messages": _messages(request.messages),
        "options": {name: value for name, value in options.items() if value is not None},
        # Left to itself, Ollama drops the start of a request or reply that outgrows the window.
        "truncate": False,
        "shift": False,
    }
    if request.tools:
        functions = (vars(tool) | {"parameters": dict(tool.parameters)} for tool in request.tools)
        body["tools"] = [{"type": "function", "function": function} for function in functions]
    elif request.schema is not None:  # Beside tools, it would rule out every call.
        body["format"] = dict(request.schema)
    return body


def _messages(messages: Sequence[Message]) -> list[dict[str, Any]]:
    wires, tool_names = [], {}
    for message in messages:
        wire: dict[str, Any] = {"role": message.role, "content": message.text}
        if message.images:
            wire["images"] = list(map(_encoded, message.images))
        if message.tool_calls:
            tool_names.update({call.id: call.name for call in message.tool_calls})
            wire["tool_calls"] = list(map(_tool_call, message.tool_calls))
            if message.reasoning:
                wire["thinking"] = message.reasoning
        if message.tool_call_id is not None:
            wire.update(tool_call_id=message.tool_call_id, tool_name=tool_names.get(message.tool_call_id, ""))
        wires.append(wire)
    return wires


def _encoded(image: Image) -> str:
    kind, is_encoded, data = image.url.partition(";base64,")
    if not (is_encoded and kind.startswith("data:")):
        raise ModelError(
            "Ollama does not fetch an image by its address. Send the image itself, as a data URL."
        )
    return data


def _tool_call(call: ToolCall) -> dict[str, Any]:
    # Anything but an object would have Ollama refuse the turn that tells the model of its mistake.
    arguments = parsed(call.arguments.encode(errors="replace"))
    function = {"name": call.name, "arguments": arguments if isinstance(arguments, dict) else {}}
    return {"id": call.id, "function": function}


def read_reply(documents: Iterable[dict[str, Any]], call: ModelCall) -> ChatReply:
    """Recast as OpenAI's chunks, whose reader also finds a `<think>` block that Ollama's template missed."""
    reader, calls, done = OpenAIReplyReader(call), 0, False
    for document in documents:
        try:
            message, done = document.get("message") or {}, document["done"]
            delta = {"content": message.get("content"), "reasoning": message.get("thinking")}
            if tool_calls := message.get("tool_calls"):  # Each arrives whole.
                delta["tool_calls"] = [each | {"index": n} for n, each in enumerate(tool_calls, calls)]
                calls += len(tool_calls)
        except (AttributeError, KeyError, TypeError):
            raise foreign() from None
        chunk: dict[str, Any] = {"choices": [{"delta": delta, "finish_reason": document.get("done_reason")}]}
        if done and "eval_count" in document:
            read, written = document.get("prompt_eval_count"), document["eval_count"]
            chunk["usage"] = {"prompt_tokens": read, "completion_tokens": written}
        reader.feed(chunk)
    return reader.finish(done=done)
