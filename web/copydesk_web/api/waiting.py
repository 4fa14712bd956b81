"""Slow work, other than a turn, that a client waits for."""

import contextlib
from collections.abc import Iterator

from copydesk.cancellation import Cancellation, Cancelled
from copydesk_web.api.streams import stopping, take_place
from copydesk_web.attendance import attending


@contextlib.contextmanager
def attended() -> Iterator[Cancellation]:
    """It holds a thread as a stream does, and so takes one of their places."""
    leave = take_place()
    try:
        with attending(cancellation := Cancellation()):
            yield cancellation
    except Cancelled:  # If it was the client that left, nobody reads this.
        raise stopping() from None
    finally:
        leave()
