"""Passing on together the tokens that arrived together."""

import contextlib
import dataclasses
import time
from collections.abc import Iterable, Iterator

from copydesk import ModelCall

BURSTS_A_SECOND = 1500
"""Of all streams together. Tokens that come faster gather, since waking a thread costs more than a token."""

_streams: set[object] = set()


@contextlib.contextmanager
def in_bursts(pieces: Iterable[bytes], call: ModelCall) -> Iterator[tuple[Iterator[bytes], ModelCall]]:
    """The same pieces, and a call whose text goes on before each further piece is waited for."""
    texts: list[str] = []
    has_begun = False

    def pass_on() -> None:
        if texts:
            text = "".join(texts)
            texts.clear()
            call.on_text(text)

    def on_text(text: str) -> None:
        nonlocal has_begun
        texts.append(text)
        if not has_begun:
            has_begun = True
            pass_on()

    def reading() -> Iterator[bytes]:
        asked = time.monotonic()
        for piece in pieces:
            arrived = time.monotonic()
            yield piece
            pass_on()
            if has_begun and arrived - asked < (pause := len(_streams) / BURSTS_A_SECOND):
                time.sleep(pause)
            asked = time.monotonic()

    _streams.add(reading)
    try:
        yield reading(), dataclasses.replace(call, on_text=on_text)
    finally:
        _streams.remove(reading)
        pass_on()
