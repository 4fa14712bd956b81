"""Laying a passage's new words out in lines, so that the lines whose words are the same stay as they were."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from copydesk_plugins.rewrite.scripts import UNSPACED, columns, space_between

_WORD = re.compile(f"([ \t]*)([{UNSPACED}]|[^ \t{UNSPACED}]+)")
# At the start of a line, these would begin a list, a quote, a heading, a table, a definition or the like.
_OPENS_BLOCK = re.compile(r"[-+*_=]+$|\d+[.)]$|[#>|<:]|```|~~~|\$\$|!!!|\?\?\?|--|\{[:#]|\[[^\]]*\]:")
# A browser shows a line end as a space, which in Chinese and Japanese goes unnoticed only after these.
_PAUSES = "。、，；：！？"
_CLOSES = re.compile("[）」』】》”’。、，！？*_]|</")


class OldLine(NamedTuple):
    before: str
    """The line end and the prefix that lead to it."""
    source: str
    masked: str
    after: str
    """Spaces at its end."""


class _Word(NamedTuple):
    gap: str
    text: str


class Wrapper:
    """`restore` unmasks a word. With a `width` of 0, no line is too long."""

    def __init__(
        self, old: Sequence[OldLine], new: str, restore: Callable[[str], str], line_start: str
    ) -> None:
        self._old = old
        self._restore = restore
        self._line_start = line_start
        self._words = _words(new)
        self._kept: dict[int, tuple[int, OldLine]] = {}
        """For the first word of each line that stays, the word after its last, and the line."""
        self._align()

    def text(self, column: int, width: int) -> str:
        pieces, index, end = [], 0, len(self._words)
        is_line_over = False
        while index < end:
            if index in self._kept:
                stop, line = self._kept[index]
                pieces += [
                    (line.before or self._line_start) * bool(index),
                    line.source,
                    line.after * (stop < end),
                ]
                is_line_over = True
            else:
                stop = next((n for n in range(index + 1, end) if n in self._kept or self._may_break(n)), end)
                gap = self._words[index].gap
                chunk = self._restore(_joined(self._words[index:stop]))
                needed = len(gap) + columns(chunk.partition("\n")[0])
                limit = _rounded_up(width) if stop in self._kept else width  # No word is left alone.
                if index and (is_line_over or 0 < limit < column + needed):
                    gap = self._line_start
                pieces += [gap, chunk]
                _, line_end, last = (gap + chunk).rpartition("\n")
                column, is_line_over = columns(last) + (0 if line_end else column), False
            index = stop
        return "".join(pieces)

    def _align(self) -> None:
        lines = [_words(line.masked) for line in self._old]
        old = [word for line in lines for word in line]
        moved = dict(_matches(old, self._words))
        for was, now in moved.items():  # Such as two spaces after a full stop.
            gap = old[was + 1].gap if was + 1 < len(old) else ""
            if len(gap) > 1 and now + 1 < len(self._words) and self._words[now + 1].gap:
                self._words[now + 1] = self._words[now + 1]._replace(gap=gap)
        starts = itertools.accumulate(map(len, lines), initial=0)
        for line, words, start in zip(self._old, lines, starts, strict=False):
            if (first := moved.get(start)) is None:
                continue
            stop = first + len(words)
            if (
                all(moved.get(start + n) == first + n for n in range(len(words)))
                and _joined(self._words[first:stop]) == _joined(words)
                and (moved.get(start - 1) == first - 1 or self._may_part(first))
                and (moved.get(start + len(words)) == stop or self._may_part(stop))
            ):
                self._kept[first] = stop, line

    def _may_part(self, index: int) -> bool:
        """Whether a line that stays may begin or end before this word."""
        if index in (0, len(self._words)):
            return True
        return self._may_break(index) or not space_between(
            self._words[index - 1].text, self._words[index].text
        )

    def _may_break(self, index: int) -> bool:
        before, (gap, word) = self._words[index - 1].text, self._words[index]
        if not gap and (before not in _PAUSES or _CLOSES.match(word)):
            return False
        return not before.endswith("\\") and not _OPENS_BLOCK.match(self._restore(word))


def _rounded_up(width: int) -> int:
    """A short page's longest line may fall short of the width that its author keeps to."""
    return next((usual for usual in (72, 80, 100, 120) if usual - 8 < width <= usual), width)


def _words(text: str) -> list[_Word]:
    return [_Word(*found) for found in _WORD.findall(text)]


def _joined(words: Sequence[_Word]) -> str:
    return "".join(itertools.chain(*words)).lstrip(" \t")


def _matches(old: Sequence[_Word], new: Sequence[_Word]) -> Iterator[tuple[int, int]]:
    from rapidfuzz.distance import Indel

    edits = Indel.opcodes([word.text for word in old], [word.text for word in new])
    for block in edits.as_matching_blocks():
        yield from ((block.a + n, block.b + n) for n in range(block.size))
