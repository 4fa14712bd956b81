"""Server-sent events. Each open stream holds a thread, so their number is limited."""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence

from flask import Response, current_app
from werkzeug.exceptions import ServiceUnavailable

from copydesk.errors import DatabaseDown
from copydesk.runs.run import Event
from copydesk_web.documents import Json

MAX_STREAMS = 220  # The server's other threads stay free for pages.
HEARTBEAT_SECONDS = 5

_places = threading.Semaphore(MAX_STREAMS)


def take_place() -> Callable[[], None]:
    """Return what gives it up again."""
    if not serving_check()():
        raise stopping()
    if not _places.acquire(blocking=False):
        raise ServiceUnavailable(f"{MAX_STREAMS} streams are open. Try again shortly.", retry_after=5)
    return _places.release


def open_count() -> int:
    return MAX_STREAMS - _places._value


def serving_check() -> Callable[[], bool]:
    """What says, also once the request's context is gone, whether the server means to go on."""
    check: Callable[[], bool] = current_app.config.get("IS_SERVING", lambda: True)
    return check


def finishing_check() -> Callable[[], bool]:
    """What says whether a request under way may go on. A server that stops allows that for a while."""
    check: Callable[[], bool] = current_app.config.get("MAY_FINISH", lambda: True)
    return check


def stopping() -> ServiceUnavailable:
    return ServiceUnavailable("The server is stopping. Try again shortly.", retry_after=5)


def event_stream(batches: Iterable[Sequence[Event]]) -> Response:
    is_serving = serving_check()

    def texts() -> Iterator[str]:
        for events in batches:
            yield "".join(f"id: {each.number}\n{_data(each.data | {'type': each.type})}" for each in events)
            if not is_serving():
                return

    return text_stream(texts(), take_place())


def json_stream(batches: Iterable[Sequence[Json]], on_close: Callable[[], None]) -> Response:
    return text_stream(("".join(map(_data, documents)) for documents in batches), on_close)


def text_stream(texts: Iterable[str], on_close: Callable[[], None]) -> Response:
    def chunks() -> Iterator[str]:
        last_sent = -float("inf")
        # It is too late for a 503. A client takes a stream up again that ends, but not one that fails.
        with contextlib.suppress(DatabaseDown):
            for text in texts:
                # Only a write shows a proxy that we are alive, and us that the client has left.
                if text or time.monotonic() - last_sent > HEARTBEAT_SECONDS:
                    yield text or ":\n\n"
                    last_sent = time.monotonic()

    response = Response(chunks(), mimetype="text/event-stream", headers={"X-Accel-Buffering": "no"})
    response.call_on_close(on_close)
    return response


def _data(document: Json) -> str:
    return f"data: {json.dumps(document)}\n\n"
