"""Cutting a long reply into messages that Telegram takes."""

import bisect
import itertools
import re
from collections.abc import Iterator

import regex

from copydesk_plugins.telegram.styled import Styled, is_verbatim, units

MAX_UNITS = 4096
MAX_ENTITIES = 100
"""Telegram ignores any more."""

_BREAKS = [re.compile(each) for each in (r"\n\n", r"\n", r"[.!?…][\"'”’)]*\s|[。！？]", r"\s")]
"""The best first."""
_WORD = re.compile(r"\S")


def split(whole: Styled) -> Iterator[Styled]:
    """Nothing is lost but the space between the pieces."""
    start = 0
    while word := _WORD.search(whole.text, start):
        start = _with_indent(whole, start, word.start())
        window = whole[start : start + MAX_UNITS + 1]
        end = _end(window)
        if length := len(window.text[:end].rstrip()):
            yield window[:length]
        start += end


def _with_indent(whole: Styled, start: int, word: int) -> int:
    return max(start, whole.text.rfind("\n", start, word) + 1) if is_verbatim(whole.styles[word]) else word


def _end(window: Styled) -> int:
    room = bisect.bisect_right(list(itertools.accumulate(map(units, window.text))), MAX_UNITS)
    if surplus := window[:room].spans()[MAX_ENTITIES:]:
        room = surplus[0].start
    if room == len(window.text):
        return room
    for pattern in _BREAKS:
        if ends := [match.end() for match in pattern.finditer(window.text, room // 2, room)]:
            return ends[-1]
    # An emoji, or a letter with its accents, is several characters.
    graphemes = (match.end() for match in regex.finditer(r"\X", window.text))
    return max((end for end in graphemes if end <= room), default=room)
