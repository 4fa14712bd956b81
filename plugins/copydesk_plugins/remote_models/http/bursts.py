"""Passing on together the tokens that arrived together. None ever waits for another."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator

from copydesk import ModelCall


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
        for piece in pieces:
            yield piece
            pass_on()

    try:
        yield reading(), dataclasses.replace(call, on_text=on_text)
    finally:
        pass_on()
