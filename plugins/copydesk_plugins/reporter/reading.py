"""A page as the reporter reads it, and finding a model's quote there."""

import json
import re
import unicodedata
from collections.abc import Iterator

from copydesk import Item, Model, unescape_html

_UNSEEN = re.compile(r"<[^<>]*>|\]\([^()]*\)")
_ELLIPSIS = re.compile(r"\.{3}|…")


def text_of(page: Item) -> str:
    """Its fields and its source, since what is sought may be a link or a description."""
    fields = (
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in page.fields.items()
        if name != "body" and value not in (None, "", [], {})
    )
    return "\n".join([*fields, "", page.fields.get("body", "")]).strip()


def pieces(text: str, tokens: int, model: Model) -> Iterator[str]:
    """All of the text, in pieces that end with a paragraph, a line or a sentence where they can."""
    while text:
        piece = model.cut(text, tokens) or text[:1]
        if piece != text:
            ends = (piece.rfind(mark) + len(mark) for mark in ("\n\n", "\n", ". "))
            piece = piece[: next((end for end in ends if end > len(piece) // 2), len(piece))]
        yield piece
        text = text[len(piece) :].lstrip()


class Quotable:
    """A model quotes what a reader sees, or the source. It also mends wraps and punctuation."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._readings = [_letters(text), _letters(_UNSEEN.sub("", text))]

    def holds(self, quote: str) -> bool:
        parts = [part for part in map(_letters, _ELLIPSIS.split(quote)) if part]
        if not parts:
            return bool(quote.strip()) and quote.strip() in self._text
        return any(_in_order(parts, reading) for reading in self._readings)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", unescape_html(text)).casefold())


def _in_order(parts: list[str], text: str) -> bool:
    position = 0
    for part in parts:
        if (position := text.find(part, position)) < 0:
            return False
        position += len(part)
    return True
