"""Creating a response."""

import dataclasses
import functools

from flask import Response

from copydesk.inquiries.inquiry import Inquiry
from copydesk_web.chat_api.answering import respond
from copydesk_web.chat_api.parameters import Parameters
from copydesk_web.chat_api.responses.events import Events
from copydesk_web.chat_api.responses.items import messages_in, read_items
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.chat_api.wishes import inquiry_of, refuse_unsupported

routes = ChatRoutes("responses", __name__)


@routes.post("/responses")
def create() -> Response:
    body = Parameters.of_request()
    wire = functools.partial(Events, request=body.values)
    return respond(_inquiry(body), wire, streams=bool(body.optional("stream", bool)))


def _inquiry(body: Parameters) -> Inquiry:
    refuse_unsupported(body, "background", "conversation", "prompt", "top_logprobs")
    follows, items = read_items(body)
    instructions = body.optional("instructions", str) or ""
    may_resume = bool(follows or body.optional("session_id", str))
    is_kept = body.optional("store", bool) is not False
    inquiry = inquiry_of(
        body,
        lambda: messages_in(items, instructions, may_resume=may_resume),
        lambda flat, kind: flat,
        limit="max_output_tokens",
        form=body.nested("text").nested("format"),
    )
    return dataclasses.replace(inquiry, follows=follows, is_kept=is_kept)
