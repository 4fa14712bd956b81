"""Reading the `input` of a request."""

import dataclasses
from collections.abc import Sequence

from copydesk.inquiries.following import no_reply
from copydesk.inquiries.inquiry import KeptReply
from copydesk.providers.chat import Message, ToolCall
from copydesk_web.api.attachments import Content
from copydesk_web.chat_api.errors import bad
from copydesk_web.chat_api.messages import MAX_MESSAGES, Draft, content_of, draft_of, finished
from copydesk_web.chat_api.parameters import Parameters
from copydesk_web.chat_api.responses.ids import kept_reply


def read_items(body: Parameters) -> tuple[KeptReply | None, list[Parameters]]:
    """The reply that the request follows, and the items that it does not stand for."""
    if isinstance(text := body.values.get("input"), str):
        items = [Parameters({"role": "user", "content": text})]
    else:
        items = body.objects("input", MAX_MESSAGES)
    named = body.optional("previous_response_id", str)
    # A reference has no text. Its conversation has that, and all that came before.
    for number, item in reversed(list(enumerate(items))) if any(map(_is_reference, items)) else ():
        if _is_reference(item) or kept_reply(item.values.get("id")):
            named = item.required("id", str)
            orders = [each for each in items[:number] if each.values.get("role") in ("system", "developer")]
            items = orders + items[number + 1 :]
            break
    if named and not kept_reply(named):
        raise no_reply()
    return kept_reply(named), items


def messages_in(items: Sequence[Parameters], instructions: str, *, may_resume: bool) -> list[Message]:
    drafts: list[Draft] = [(Message("system", instructions), Content(bad))]
    for item in items:
        match item.optional("type", str):
            case None | "message":
                drafts.append(draft_of(item))
            case "function_call":
                # Calls belong to the reply before them, or providers would miss the results of the first.
                is_joined = drafts[-1][0].role == "assistant"
                reply, content = drafts.pop() if is_joined else (Message("assistant", ""), Content(bad))
                drafts.append(
                    (dataclasses.replace(reply, tool_calls=(*reply.tool_calls, _call(item))), content)
                )
            case "function_call_output":
                content = content_of(item, "output")
                call_id = item.required("call_id", str)
                drafts.append((Message("tool", "\n\n".join(content.texts), tool_call_id=call_id), content))
            case "reasoning":
                pass  # Another service's model thought that.
            case _:
                raise bad(item.name("type"), "Must be message, function_call or function_call_output.")
    return finished(drafts, "input", may_resume=may_resume)


def _is_reference(item: Parameters) -> bool:
    return item.values.get("type") == "item_reference" or item.values.keys() == {"id"}


def _call(item: Parameters) -> ToolCall:
    arguments = item.optional("arguments", str) or "{}"
    return ToolCall(item.required("call_id", str), item.required("name", str), arguments)
