"""Chat completions."""

import functools

from flask import Response

from copydesk.inquiries.inquiry import Inquiry
from copydesk_web.chat_api.answering import respond
from copydesk_web.chat_api.messages import read_messages
from copydesk_web.chat_api.parameters import Parameters
from copydesk_web.chat_api.replies import Replies
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.chat_api.wishes import inquiry_of, refuse_unsupported

routes = ChatRoutes("chat_completions", __name__)


@routes.post("/chat/completions")
def complete() -> Response:
    body = Parameters.of_request()
    options = body.nested("stream_options")
    wire = functools.partial(Replies, with_usage=bool(options.optional("include_usage", bool)))
    with_events = bool(options.optional("include_events", bool))
    return respond(_inquiry(body), wire, streams=bool(body.optional("stream", bool)), with_events=with_events)


def _inquiry(body: Parameters) -> Inquiry:
    refuse_unsupported(body, "logprobs", "audio", "functions", "web_search_options")
    if body.number("n", int, 1, 128) != 1:
        refuse_unsupported(body, "n")
    return inquiry_of(
        body,
        lambda: read_messages(body),
        Parameters.nested,
        limit="max_tokens" if body.values.get("max_completion_tokens") is None else "max_completion_tokens",
        form=body.nested("response_format"),
    )
