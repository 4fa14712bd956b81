"""Cuts a text into pieces that a voice speaks one at a time."""

import re
import textwrap
from collections.abc import Iterator

_PIECE_CHARACTERS = 300
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+(?![\sa-z])|\n\s*\n")


def pieces_of(text: str) -> Iterator[str]:
    """Whole sentences together, as far as they fit."""
    piece = ""
    for sentence in _SENTENCE_END.split(text):
        for part in textwrap.wrap(sentence, _PIECE_CHARACTERS):
            if piece and (len(piece) + len(part) >= _PIECE_CHARACTERS or piece[-1] not in ".!?…"):
                yield piece
                piece = ""
            piece = f"{piece} {part}".lstrip()
    yield piece
