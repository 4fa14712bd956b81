"""Giving a paragraph of Word or PowerPoint other text, in the format that it had."""

import itertools
import re
from typing import Any

from .. import runs

_WORDS = re.compile(r"\w+|\W")


def rewrite(paragraph: Any, new: str) -> None:
    """The words at either end that stay keep their formats. The rest gets the one that most of it had.

    The paragraph must have some text.
    """
    old = runs.text_of(paragraph)
    if old == new:
        return
    start = _shared(_WORDS.findall(old), _WORDS.findall(new))
    tail = _shared(_WORDS.findall(old[start:])[::-1], _WORDS.findall(new[start:])[::-1])
    if start + tail == len(old):  # Nothing goes, so a neighbouring letter lends its format.
        start, tail = (start - 1, tail) if start else (start, tail - 1)
    end = len(old) - tail
    longest = old[start:end]
    if len(paragraph.findall(".//{*}r")) > 1:
        longest = max(map(runs.text_of, runs.isolate(paragraph, start, end)), key=len, default=longest)
    first = old.index(longest, start)
    last = first + len(longest)
    for since, until, text in (
        (last, end, ""),
        (first, last, new[start : len(new) - tail]),
        (start, first, ""),
    ):
        runs.replace(paragraph, re.compile(rf"(?s)(?<=\A.{{{since}}}).{{{until - since}}}"), text)


def _shared(old: list[str], new: list[str]) -> int:
    same = itertools.takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False))
    return sum(len(word) for word, _ in same)
