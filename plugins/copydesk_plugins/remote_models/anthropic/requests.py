"""A request in the format of the Messages API."""

from collections.abc import Iterator, Sequence

from copydesk import ChatRequest, Image, Message
from copydesk_plugins.remote_models.anthropic.replies import EXTRA
from copydesk_plugins.remote_models.anthropic.schemas import reply_schema, tool_schema
from copydesk_plugins.remote_models.http.history import arguments_of, dialogue, inline, system_text
from copydesk_plugins.remote_models.http.server import Json, present


def messages_request(request: ChatRequest) -> Json:
    """The caller adds `model` and `stream`. The API has no seed."""
    tools = [
        present({"name": tool.name, "description": tool.description})
        | {"input_schema": tool_schema(tool.parameters)}
        for tool in request.tools
    ]
    body: Json = {
        "max_tokens": request.max_tokens,
        "system": system_text(request.messages),
        "messages": _turns(dialogue(request.messages)),
        "tools": tools,
        "tool_choice": {"type": "any"} if tools and request.must_call else None,
        "temperature": request.temperature,
        "top_p": request.top_p,
        "stop_sequences": list(request.stop),
    }
    if request.schema is not None:
        body["output_config"] = {"format": {"type": "json_schema", "schema": reply_schema(request.schema)}}
    return present(body)


def _turns(messages: Sequence[Message]) -> list[Json]:
    question = max(number for number, message in enumerate(messages) if message.role == "user")
    turns: list[Json] = []
    for number, message in enumerate(messages):
        role = "assistant" if message.role == "assistant" else "user"
        if not turns or turns[-1]["role"] != role:
            turns.append({"role": role, "content": []})
        # Thinking from before the question is not needed, and would take room that nobody has counted.
        turns[-1]["content"] += _blocks(message, with_thinking=number > question)
    return turns


def _blocks(message: Message, *, with_thinking: bool) -> list[Json]:
    if message.role == "tool":
        content = message.text if message.text.strip() else None
        return [present({"type": "tool_result", "tool_use_id": message.tool_call_id, "content": content})]
    blocks = [_image(image) for image in message.images]
    for call in message.tool_calls:
        blocks += call.extra.get(EXTRA, ()) if with_thinking else ()
        blocks.append({"type": "tool_use", "id": call.id, "name": call.name, "input": arguments_of(call)})
    return list(_with_text(blocks, message.text))


def _with_text(blocks: list[Json], text: str) -> Iterator[Json]:
    """Put the text where it stood among the thinking, or else before the calls. It may have been redacted."""
    kinds = [block["type"] for block in blocks]
    if "text" not in kinds:
        blocks.insert([*kinds, "tool_use"].index("tool_use"), {"type": "text"})
    last = max(number for number, block in enumerate(blocks) if block["type"] == "text")
    for number, block in enumerate(blocks):
        if block["type"] != "text":
            yield block
            continue
        size = len(text) if number == last else block["size"]
        if text[:size].strip():
            yield {"type": "text", "text": text[:size]}
        text = text[size:]


def _image(image: Image) -> Json:
    if held := inline(image):
        return {"type": "image", "source": {"type": "base64", "media_type": held[0], "data": held[1]}}
    return {"type": "image", "source": {"type": "url", "url": image.url}}
