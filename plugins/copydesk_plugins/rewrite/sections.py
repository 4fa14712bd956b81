"""Dividing a page into what a model is given at once: at headings, else paragraphs, else sentences."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from copydesk_plugins.rewrite.document import Prose
from copydesk_plugins.rewrite.scripts import CLOSERS, FULL_STOPS, UNSPACED

_SEAMS = [
    re.compile(rf"[{FULL_STOPS}][{CLOSERS}]*+ (?![a-z])|[。！？][{CLOSERS}]*+"),
    re.compile(r"[,;:] |[、，；]"),
    re.compile(rf" |[{UNSPACED}]"),
]
_PAIRED = re.compile(r"<(\d+)>.*?</\1>|\*\*[^*]+\*\*")
_TOKENS_AROUND_A_LINE = 3


@dataclass(frozen=True)
class Line:
    """A passage, or some of the sentences of a long one."""

    prose: Prose
    lead: str
    text: str

    def __str__(self) -> str:
        return self.lead + self.text


def take_section(
    waiting: deque[Line], room: int, count: Callable[[str], int], *, singly: bool = False
) -> list[Line]:
    """Remove and return the first lines, as many as `room` has tokens for."""
    section: list[Line] = []
    used = 0
    while waiting and not (singly and section):
        line = waiting.popleft()
        size = count(line.text) + _TOKENS_AROUND_A_LINE
        if size > room and len(parts := _split(line, int(len(line.text) * 0.8 * room / size))) > 1:
            waiting.extendleft(reversed(parts))
        elif section and used + size > room:
            stop = _last_heading([*section, line]) or len(section)
            waiting.extendleft(reversed([*section[stop:], line]))
            return section[:stop]
        else:
            section.append(line)
            used += size
    return section


def _last_heading(lines: list[Line]) -> int:
    """Of several in a row, the first."""
    headings = {n for n, line in enumerate(lines) if line.lead.startswith("#")}
    return max((n for n in headings if n - 1 not in headings), default=0)


def _split(line: Line, length: int) -> list[Line]:
    return [
        Line(line.prose, "" if n else line.lead, text) for n, text in enumerate(_parts(line.text, length))
    ]


def _parts(text: str, length: int) -> Iterator[str]:
    outside = _PAIRED.sub(lambda pair: "x" * len(pair[0]), text)
    start = 0
    while len(text) - start > length:
        places = (
            [found.end() for found in seam.finditer(within, start, start + length)]
            for within in (outside, text)
            for seam in _SEAMS
        )
        if not (ends := next(filter(None, places), None)):
            break
        yield text[start : ends[-1]]
        start = ends[-1]
    yield text[start:]
