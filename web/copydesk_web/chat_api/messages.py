"""Reading the messages of a request, with their parts in the spelling of either API."""

from collections.abc import Sequence

from copydesk.providers.chat import Message, ToolCall
from copydesk.providers.window import spelled_out
from copydesk_web.api.attachments import Content, filled
from copydesk_web.api.messages import MAX_CHARACTERS, MAX_PARTS
from copydesk_web.chat_api.errors import Refusal, bad
from copydesk_web.chat_api.parameters import Parameters, upload_id
from copydesk_web.chat_api.waiting import waited_for

MAX_MESSAGES = 2000
MAX_CALLS = 128

Draft = tuple[Message, Content]


def read_messages(body: Parameters) -> list[Message]:
    drafts = [draft_of(each) for each in body.objects("messages", MAX_MESSAGES)]
    return finished(drafts, "messages", may_resume=bool(body.optional("session_id", str)))


def draft_of(sent: Parameters) -> Draft:
    content = content_of(sent, "content")
    return _message(sent, "\n\n".join(content.texts)), content


def finished(drafts: Sequence[Draft], key: str, *, may_resume: bool) -> list[Message]:
    """Where the server has the earlier messages, results of calls may stand without a question."""
    asked = (
        message.text.strip() or parts.images or parts.files
        for message, parts in drafts
        if message.role == "user"
    )
    if not (any(asked) or (may_resume and any(message.role == "tool" for message, _ in drafts))):
        raise bad(key, "Give at least one message from the user.")
    if sum(len(spelled_out(message)) for message, _ in drafts) > MAX_CHARACTERS:
        raise bad(key, f"They may hold {MAX_CHARACTERS:,} characters in all. Leave out the oldest.")
    return filled(drafts, waited_for)


def _message(sent: Parameters, text: str) -> Message:
    match sent.required("role", str):
        case "system" | "developer":
            return Message("system", text)
        case "user":
            return Message("user", text)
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


def content_of(sent: Parameters, key: str) -> Content:
    content = Content(bad)
    if not isinstance(sent.values.get(key), list):
        content.texts.append(sent.optional(key, str) or "")
        return content
    is_users = sent.values.get("role") == "user"
    for part in sent.objects(key, MAX_PARTS):
        match part.required("type", str):
            case "text" | "input_text" | "output_text":
                content.texts.append(part.required("text", str))
            case "refusal":
                content.texts.append(part.required("refusal", str))
            case "input_image" if is_users and part.optional("file_id", str):
                _add_file(content, part)
            case "image_url" | "input_image" if is_users:
                _add_image(content, part)
            case "file" if is_users:
                _add_file(content, part.nested("file"))
            case "input_file" if is_users:
                _add_file(content, part)
            case "input_audio":
                raise Refusal(501, "audio_unavailable", "Agents cannot hear audio. Send its text.")
            case _:
                raise bad(part.name("type"), "Must be text or, in a user's message, an image or a file.")
    return content


def _add_image(content: Content, part: Parameters) -> None:
    is_bare = isinstance(part.values.get("image_url"), str)
    url = part.required("image_url", str) if is_bare else part.nested("image_url").required("url", str)
    where = part.name("image_url")
    # An address is never fetched or passed on: a server could reach what the user cannot.
    if not url.startswith("data:"):
        raise bad(where, "Addresses are not fetched. Send the image as a data: URL.")
    if not content.add_image(where, url):
        raise bad(where, "Must be a PNG, JPEG, GIF or WebP image.")


def _add_file(content: Content, file: Parameters) -> None:
    if key := file.optional("file_id", str):
        content.files.append(upload_id(key))
    elif data := file.optional("file_data", str):
        content.add_data(file.name("file_data"), data, file.optional("filename", str))
    else:
        raise bad(file.name("file_id"), "Give it, or file_data and filename.")
