"""A request in the format of `generateContent`."""

import mimetypes
from collections.abc import Iterator, Sequence

from copydesk import ChatRequest, Image, Message, ToolCall
from copydesk_plugins.remote_models.gemini.replies import EXTRA
from copydesk_plugins.remote_models.gemini.schemas import gemini_schema
from copydesk_plugins.remote_models.http.history import arguments_of, dialogue, inline, system_text
from copydesk_plugins.remote_models.http.server import Json, present

_NO_SIGNATURE = "skip_thought_signature_validator"
"""What Google says to send with a call that Gemini did not make."""


def content_request(request: ChatRequest) -> Json:
    config: Json = {
        "temperature": request.temperature,
        "topP": request.top_p,
        "maxOutputTokens": request.max_tokens,
        "stopSequences": list(request.stop),
        "seed": request.seed,
    }
    if request.schema is not None:
        config |= {
            "responseMimeType": "application/json",
            "responseJsonSchema": gemini_schema(request.schema),
        }
    body: Json = {"contents": _contents(dialogue(request.messages)), "generationConfig": present(config)}
    if system := system_text(request.messages):
        body["systemInstruction"] = {"parts": [{"text": system}]}
    if request.tools:
        declarations = [
            {
                "name": tool.name,
                "description": tool.description,
                "parametersJsonSchema": gemini_schema({**tool.parameters, "type": "object"}),
            }
            for tool in request.tools
        ]
        body["tools"] = [{"functionDeclarations": declarations}]
        if request.must_call:
            body["toolConfig"] = {"functionCallingConfig": {"mode": "ANY"}}
    return body


def _contents(messages: Sequence[Message]) -> list[Json]:
    """All results of a step go in one content, and nothing else may."""
    names = {call.id: call.name for message in messages for call in message.tool_calls}
    contents: list[Json] = []
    previous = None
    for message in messages:
        if message.role != previous:
            contents.append({"role": "model" if message.role == "assistant" else "user", "parts": []})
        previous = message.role
        contents[-1]["parts"] += _parts(message, names)
    return contents


def _parts(message: Message, names: dict[str, str]) -> Iterator[Json]:
    if message.role == "tool":
        call_id = message.tool_call_id or ""
        yield {
            "functionResponse": {"id": call_id, "name": names[call_id], "response": {"output": message.text}}
        }
        return
    yield from map(_image, message.images)
    if message.text.strip():
        yield {"text": message.text}
    for number, call in enumerate(message.tool_calls):
        # Of calls made together, only the first is signed.
        signature = _signature(call) or (None if number else _NO_SIGNATURE)
        function = {"id": call.id, "name": call.name, "args": arguments_of(call)}
        yield present({"functionCall": function, "thoughtSignature": signature})


def _signature(call: ToolCall) -> object:
    match call.extra:  # The call may have come through Gemini's OpenAI-compatible endpoint.
        case {"extra_content": {"google": {"thought_signature": str(signature)}}}:
            return signature
    return call.extra.get(EXTRA)


def _image(image: Image) -> Json:
    if held := inline(image):
        return {"inlineData": {"mimeType": held[0], "data": held[1]}}
    guess = mimetypes.guess_type(image.url.partition("?")[0])[0] or ""
    return {
        "fileData": {"mimeType": guess if guess.startswith("image/") else "image/jpeg", "fileUri": image.url}
    }
