"""Reading the messages of a chat completion request."""

import base64
import binascii

from copydesk.providers.chat import MAX_IMAGE_BYTES, Image, Message, ToolCall
from copydesk.providers.window import spelled_out
from copydesk_web.api.messages import MAX_CHARACTERS
from copydesk_web.chat_api.errors import Refusal, bad
from copydesk_web.chat_api.parameters import Parameters

MAX_MESSAGES = 2000
MAX_PARTS = 100
MAX_CALLS = 128


def read_messages(body: Parameters) -> list[Message]:
    messages = [_message(each) for each in body.objects("messages", MAX_MESSAGES)]
    resumes = body.optional("session_id", str) and any(each.role == "tool" for each in messages)
    if not (resumes or any(each.role == "user" and (each.text.strip() or each.images) for each in messages)):
        raise bad("messages", "Give at least one message from the user.")
    if sum(len(spelled_out(message)) for message in messages) > MAX_CHARACTERS:
        raise bad("messages", f"They may hold {MAX_CHARACTERS:,} characters in all. Leave out the oldest.")
    return messages


def _message(sent: Parameters) -> Message:
    text, images = _content(sent)
    match sent.required("role", str):
        case "system" | "developer":
            return Message("system", text)
        case "user":
            return Message("user", text, images=tuple(images))
        case "assistant":
            return Message(
                "assistant", text, tool_calls=tuple(map(_call, sent.objects("tool_calls", MAX_CALLS)))
            )
        case "tool":
            return Message("tool", text, tool_call_id=sent.required("tool_call_id", str))
    raise bad(sent.name("role"), "Must be system, developer, user, assistant or tool.")


def _call(sent: Parameters) -> ToolCall:
    function = sent.nested("function")
    signature = sent.optional("extra_content", dict)
    return ToolCall(
        sent.required("id", str),
        function.required("name", str),
        function.optional("arguments", str) or "{}",
        {"extra_content": signature} if signature else {},
    )


def _content(sent: Parameters) -> tuple[str, list[Image]]:
    if not isinstance(sent.values.get("content"), list):
        return sent.optional("content", str) or "", []
    texts, images = [], []
    for part in sent.objects("content", MAX_PARTS):
        match kind := part.required("type", str):
            case "text" | "refusal":
                texts.append(part.required(kind, str))
            case "image_url":
                images.append(_image(part))
            case "input_audio":
                raise Refusal(501, "audio_unavailable", "Agents cannot hear audio. Send its text.")
            case _:
                raise bad(part.name("type"), "Must be text or image_url.")
    return "\n\n".join(texts), images


def _image(part: Parameters) -> Image:
    is_bare = isinstance(part.values.get("image_url"), str)
    url = part.required("image_url", str) if is_bare else part.nested("image_url").required("url", str)
    where = part.name("image_url")
    # An address is never fetched or passed on: a server could reach what the user cannot.
    if not url.startswith("data:"):
        raise bad(where, "Addresses are not fetched. Send the image as a data: URL.")
    try:
        data = base64.b64decode("".join(url.partition(",")[2].split()), validate=True)
    except (binascii.Error, ValueError):
        raise bad(where, "Its data must be Base64.") from None
    if len(data) > MAX_IMAGE_BYTES:
        raise bad(where, f"An image may have {MAX_IMAGE_BYTES // 10**6} MB. Shrink it.")
    if (image := Image.of(data)) is None:
        raise bad(where, "Must be a PNG, JPEG, GIF or WebP image.")
    return image
