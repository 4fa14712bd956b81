"""Making XML of what WordPress and its plugins write. No line is added or lost, so errors can name theirs."""

import html.entities
import itertools
import re
from collections.abc import Iterable, Iterator

from copydesk import InvalidInput

MAX_PREAMBLE_CHARACTERS = 2_000_000
# A character that XML forbids passes through the parser as this non-character and four hex digits.
_ESCAPE = "\ufdd0"
_FORBIDDEN = re.compile(rf"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff{_ESCAPE}]")
_ESCAPED = re.compile(rf"{_ESCAPE}([0-9a-f]{{4}})")
_START = re.compile(r"<!--.*?(?:-->|\Z)|(<rss[\s>]|<!DOCTYPE[^<>\[]*\[)", re.DOTALL)
_MARKUP = re.compile(r"<!\[CDATA\[|<!--|&(?!(?:amp|lt|gt|quot|apos);)(#?\w{1,32};)?", re.ASCII)
_NUMBER = re.compile(r"#(?:(\d+)|[xX]([0-9a-fA-F]+));")
_ENDS = {"<![CDATA[": "]]>", "<!--": "-->"}


def mended(pieces: Iterable[str]) -> Iterator[str]:
    awaited = None
    for piece in _from_the_start(iter(pieces)):
        parts, done, at = list[str](), 0, 0
        text = _escaped(piece)
        while True:
            if awaited:
                if (at := text.find(awaited, at)) < 0:
                    break
                awaited = None
            if not (found := _MARKUP.search(text, at)):
                break
            at, awaited = found.end(), _ENDS.get(found[0])
            if not awaited:
                parts += text[done : found.start()], _reference(found[1] or "")
                done = at
        yield "".join([*parts, text[done:]])


def restored(text: str) -> str:
    """With the characters that XML forbids put back, but for nulls."""
    if _ESCAPE not in text:
        return text
    return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), text).replace("\0", "")


def _from_the_start(pieces: Iterator[str]) -> Iterator[str]:
    """Without what PHP printed first. A DOCTYPE that declares anything is kept, for the parser to refuse."""
    head = ""
    for piece in pieces:
        head += piece
        if start := next((found for found in _START.finditer(head) if found[1]), None):
            blank = "\n" * head.count("\n", 0, start.start())
            return itertools.chain([blank + head[start.start() :]], pieces)
        if len(head) > MAX_PREAMBLE_CHARACTERS:
            break
    raise InvalidInput("It is not a WordPress export. Make one there, under Tools > Export.")


def _escaped(text: str) -> str:
    return _FORBIDDEN.sub(lambda found: f"{_ESCAPE}{ord(found[0]):04x}", text)


def _reference(name: str) -> str:
    """XML for an ampersand and what follows it. If HTML does not know it either, it is only text."""
    meant = html.entities.html5.get(name)
    if number := _NUMBER.fullmatch(name):
        code = int(number[1]) if number[1] else int(number[2], 16)
        meant = chr(code) if code < 0xD800 or 0xDFFF < code < 0x110000 else None
    return "".join(f"&#{ord(each)};" for each in _escaped(meant)) if meant else f"&amp;{name}"
