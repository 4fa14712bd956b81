"""Event streams for pages. `stream.js` is the other end: it comes back for more until it is told the end."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from flask import Response, request, stream_with_context

from copydesk_web.api.streams import serving_check, take_place, text_stream

STREAM_SECONDS = 60
"""Coming back checks again that the user may listen."""
POLL_SECONDS = 0.2


def last_event_id() -> int:
    """The number of the last event that the page has, or 0."""
    given = request.headers.get("Last-Event-ID", type=int) or request.args.get("after", 0, int)
    return min(max(given, 0), 2**31 - 1)


def event_stream(batches: Iterable[Sequence[tuple[int, Mapping[str, Any]]]]) -> Response:
    """Send numbered JSON objects, starting after `last_event_id()`.

    While nothing happens, yield an empty batch several times a second. The stream ends when the batches do.
    """
    is_poll, is_serving = request.headers.get("Prefer") == "wait=0", serving_check()
    deadline = time.monotonic() + (POLL_SECONDS if is_poll else STREAM_SECONDS)

    def texts() -> Iterator[str]:
        for events in batches:
            yield "".join(f"id: {number}\ndata: {json.dumps(data)}\n\n" for number, data in events)
            if time.monotonic() > deadline or not is_serving():
                return
        yield "event: end\ndata: {}\n\n"

    return text_stream(stream_with_context(texts()), (lambda: None) if is_poll else take_place())
