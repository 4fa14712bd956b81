"""Chat completions. A turn runs on its request's thread, which writes each piece as it comes."""

import contextlib
from collections.abc import Iterable
from typing import Any

from flask import Response, jsonify

from copydesk.cancellation import Cancellation
from copydesk.errors import NotFound
from copydesk.inquiries.inquiry import Answer, Inquiry
from copydesk.inquiries.service import Accepted
from copydesk.runs.run import Failure, RunStatus
from copydesk_web.api.live import failure_of
from copydesk_web.api.streams import serving_check, take_place
from copydesk_web.attendance import attending
from copydesk_web.chat_api.errors import failure_object, from_failure
from copydesk_web.chat_api.models import no_agent
from copydesk_web.chat_api.outlet import Outlet
from copydesk_web.chat_api.parameters import Parameters
from copydesk_web.chat_api.replies import DONE, Replies, event
from copydesk_web.chat_api.requests import read_inquiry
from copydesk_web.chat_api.routing import ChatRoutes, links
from copydesk_web.context import actor, site

routes = ChatRoutes("chat_completions", __name__)


@routes.post("/chat/completions")
def complete() -> Response:
    body = Parameters.of_request()
    inquiry = read_inquiry(body)
    with_usage = bool(body.nested("stream_options").optional("include_usage", bool))
    with contextlib.ExitStack() as place:
        place.callback(take_place())
        accepted = _accept(inquiry)
        if body.optional("stream", bool):
            return _Stream(accepted, place.pop_all(), with_usage=with_usage)
        with attending(cancellation := Cancellation()):
            answer = site().inquiries.answer(accepted, links(), cancellation)
    if failure := _failure(answer):
        return from_failure(failure, has_acted=answer.has_acted)
    return jsonify(Replies(accepted, links()).whole(answer))


class _Stream(Response):
    """Its status goes out with the first text, so that a turn which fails before that is an HTTP error."""

    def __init__(self, accepted: Accepted, place: contextlib.ExitStack, *, with_usage: bool) -> None:
        super().__init__(iter(()), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
        self._accepted = accepted
        self._place = place
        self._with_usage = with_usage

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        replies, cancellation = Replies(self._accepted, links()), Cancellation()
        outlet = Outlet(
            environ,
            lambda: start_response(self.status, self.headers.to_wsgi_list()),
            replies.opening(),
            cancellation,
        )
        with self._place, attending(cancellation, outlet.keep_alive):
            answer = site().inquiries.answer(
                self._accepted, links(), cancellation, lambda text: outlet.send(replies.text(text))
            )
        failure = _failure(answer)
        if failure and not outlet.is_open:
            refusal = from_failure(failure, has_acted=answer.has_acted)
            refusal.headers.extend((name, value) for name, value in self.headers if name != "Content-Type")
            return refusal(environ, start_response)
        if failure:
            outlet.send(event({"error": failure_object(failure)[1]}) + DONE)
        else:
            outlet.send(replies.closing(answer, with_usage=self._with_usage))
        return ()


def _accept(inquiry: Inquiry) -> Accepted:
    try:
        return site().inquiries.accept(actor(), inquiry)
    except NotFound as error:
        if error.code == "agent_not_found":
            raise no_agent(inquiry.agent, error.message) from error
        raise


def _failure(answer: Answer) -> Failure | None:
    """A cut-off reply is none: the finish reason says so, as clients expect."""
    if answer.run.status is RunStatus.CANCELLED and not serving_check()():
        return Failure("stopping", "The server is stopping. Try again shortly.")
    failure = failure_of(answer.run)
    return None if failure and failure.code == "truncated" else failure
