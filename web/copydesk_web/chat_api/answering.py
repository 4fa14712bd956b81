"""Answering an inquiry. Its turn runs on the request's thread, which writes each piece as it comes."""

import contextlib
from collections.abc import Callable, Iterable
from typing import Any, Protocol

from flask import Response, jsonify

from copydesk.cancellation import Cancellation
from copydesk.errors import NotFound
from copydesk.inquiries.inquiry import Answer, Inquiry
from copydesk.inquiries.service import Accepted
from copydesk.runs.run import Event, Failure, RunStatus
from copydesk_web.api.live import failure_of
from copydesk_web.api.streams import serving_check, take_place
from copydesk_web.attendance import attending
from copydesk_web.chat_api.errors import failure_object, from_failure
from copydesk_web.chat_api.models import no_agent
from copydesk_web.chat_api.outlet import Outlet
from copydesk_web.chat_api.replies import run_event
from copydesk_web.chat_api.routing import links
from copydesk_web.context import actor, site
from copydesk_web.documents import Json


class Wire(Protocol):
    """One API's way to send an answer, whole or as a stream."""

    def whole(self, answer: Answer) -> Json: ...
    def opening(self) -> bytes: ...
    def text(self, text: str) -> bytes: ...
    def closing(self, answer: Answer) -> bytes: ...
    def failing(self, error: Json) -> bytes: ...


def respond(
    inquiry: Inquiry, wire_for: Callable[[Accepted], Wire], *, streams: bool, with_events: bool = False
) -> Response:
    with contextlib.ExitStack() as place:
        place.callback(take_place())
        accepted = _accept(inquiry)
        if streams:
            return _Stream(accepted, wire_for(accepted), place.pop_all(), with_events)
        with attending(cancellation := Cancellation()):
            answer = site().inquiries.answer(accepted, links(), cancellation)
    if failure := _failure(answer):
        return from_failure(failure, has_acted=answer.has_acted, retry_after=answer.retry_after)
    return jsonify(wire_for(accepted).whole(answer))


class _Stream(Response):
    """Its status goes out with the first text, so that a turn which fails before that is an HTTP error."""

    def __init__(
        self, accepted: Accepted, wire: Wire, place: contextlib.ExitStack, with_events: bool
    ) -> None:
        super().__init__(iter(()), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
        self._accepted = accepted
        self._wire = wire
        self._place = place
        self._with_events = with_events

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        wire, cancellation = self._wire, Cancellation()
        outlet = Outlet(
            environ,
            lambda: start_response(self.status, self.headers.to_wsgi_list()),
            wire.opening(),
            cancellation,
        )

        def tell(event: Event) -> None:
            outlet.send(run_event(self._accepted, event))

        with self._place, attending(cancellation, outlet.keep_alive):
            if self._with_events:
                outlet.send(b"")  # The opening names the run.
            answer = site().inquiries.answer(
                self._accepted,
                None if self._with_events else links(),
                cancellation,
                lambda text: outlet.send(wire.text(text)),
                tell if self._with_events else None,
            )
        failure = _failure(answer)
        if failure and not outlet.is_open:
            refusal = from_failure(failure, has_acted=answer.has_acted, retry_after=answer.retry_after)
            refusal.headers.extend((name, value) for name, value in self.headers if name != "Content-Type")
            return refusal(environ, start_response)
        outlet.send(wire.failing(failure_object(failure)[1]) if failure else wire.closing(answer))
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
