"""Reads server-sent events, from servers that keep to the standard and from those that nearly do."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from copydesk import ModelError

MAX_EVENT_BYTES = 8 << 20
MAX_STREAM_BYTES = 256 << 20
_CURE = "Check the endpoint, and any gateway before it."


def read_events(pieces: Iterable[bytes]) -> Iterator[dict[str, Any] | None]:
    """Yield each event's JSON object as soon as it is whole, and None for `[DONE]`."""
    data, is_error = b"", False
    for line in itertools.chain.from_iterable(_lines(pieces)):
        if not (line or data or is_error):
            continue
        field, _, value = line.partition(b":")
        if field == b"data" or field == b"error":  # Older llama.cpp has a field for errors.
            is_error = is_error or field == b"error"
            data = (data + b"\n" + value if data else value).strip()
            if data == b"[DONE]":
                yield None
                return
            try:
                event = orjson.loads(data)
            except orjson.JSONDecodeError:
                _limit(len(data), MAX_EVENT_BYTES, "an event")
                continue  # The rest may be on the next line.
            data = b""
            if isinstance(event, dict) and (not is_error or "error" in event):
                yield event
            elif event:
                yield {"error": event}
        elif field == b"event":
            is_error = value.strip() == b"error"
        elif not line:
            if data and is_error:
                yield {"error": data.decode(errors="replace")}
            elif data:
                raise ModelError(f"The server sent an event that is not JSON. {_CURE}")
            is_error = False


def _lines(pieces: Iterable[bytes]) -> Iterator[list[bytes]]:
    pending, total = bytearray(), 0
    for piece in pieces:
        pending += piece
        total += len(piece)
        _limit(total, MAX_STREAM_BYTES, "a reply")
        _limit(len(pending), MAX_EVENT_BYTES, "a line")
        if b"\n" in piece:
            lines = bytes(pending).replace(b"\r\n", b"\n").split(b"\n")
            pending = bytearray(lines.pop())
            yield lines
    if pending:
        yield [bytes(pending)]


def _limit(size: int, most: int, what: str) -> None:
    if size > most:
        raise ModelError(f"The server sent {what} of more than {most >> 20} MB. {_CURE}")
