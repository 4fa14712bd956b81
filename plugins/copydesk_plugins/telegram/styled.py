"""Text with a style for each character, which can be cut anywhere, and its Telegram entities."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from telethon import types


class Style(NamedTuple):
    kind: Literal["quote", "bold", "italic", "strike", "code", "pre"]
    language: str = ""


QUOTE, BOLD, ITALIC, STRIKE, CODE = (
    Style("quote"),
    Style("bold"),
    Style("italic"),
    Style("strike"),
    Style("code"),
)

Styles = frozenset[Style]

_ENTITIES = {
    QUOTE: types.MessageEntityBlockquote,
    BOLD: types.MessageEntityBold,
    ITALIC: types.MessageEntityItalic,
    STRIKE: types.MessageEntityStrike,
    CODE: types.MessageEntityCode,
}
_ADDRESS_OR_MENTION = re.compile(r"https?://\S+|(?P<mention>(?<![A-Za-z0-9_])@[A-Za-z0-9_]+)")
_UNSENDABLE = re.compile("[\0\ud800-\udfff]")


class Span(NamedTuple):
    start: int
    end: int
    style: Style


@dataclass(frozen=True)
class Styled:
    text: str
    styles: list[Styles]

    def __getitem__(self, part: slice) -> "Styled":
        return Styled(self.text[part], self.styles[part])

    def spans(self) -> list[Span]:
        """Outer ones before those inside them."""
        found = (span for style in frozenset().union(*set(self.styles)) for span in self._spans_of(style))
        return sorted(found, key=lambda span: (span.start, -span.end, span.style != QUOTE, span.style))

    def entities(self) -> list[types.TypeMessageEntity]:
        offsets = [0, *itertools.accumulate(map(units, self.text))]
        placed = (
            (offsets[start], offsets[end] - offsets[start], style) for start, end, style in self.spans()
        )
        return [
            types.MessageEntityPre(offset, length, style.language)
            if style.kind == "pre"
            else _ENTITIES[style](offset, length)
            for offset, length, style in placed
        ]

    def _spans_of(self, style: Style) -> Iterator[Span]:
        start = 0
        for has_it, run in itertools.groupby(self.styles, lambda styles: style in styles):
            end = start + len(list(run))
            if has_it and (length := len(self.text[start:end].rstrip())):  # None may end in a space.
                yield Span(start, start + length, style)
            start = end


def units(character: str) -> int:
    """Telegram counts in UTF-16."""
    return 2 if character > "\uffff" else 1


def is_verbatim(styles: Styles) -> bool:
    return any(style.kind in ("code", "pre") for style in styles)


def as_code(styles: Styles) -> Styles:
    """Telegram allows code inside a quotation, but not inside emphasis."""
    return styles & {QUOTE} | {CODE}


def joined(runs: Iterable[tuple[str, Styles]]) -> Styled:
    """Telegram would make a mention of any `@name` outside code, so that becomes code."""
    runs = list(runs)
    text = _UNSENDABLE.sub("\ufffd", "".join(words for words, _ in runs))
    styles = [style for words, style in runs for _ in words]
    for match in _ADDRESS_OR_MENTION.finditer(text):
        for place in range(*match.span("mention")):
            if not is_verbatim(styles[place]):
                styles[place] = as_code(styles[place])
    return Styled(text, styles)


def plain(text: str) -> Styled:
    return joined([(text, frozenset())])
