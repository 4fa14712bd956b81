"""The words by which a text is found. They are folded here, since SQLite knows few scripts."""

import itertools
import re
import unicodedata

import regex

MAX_QUERY_WORDS = 64

# Accents, the vowel signs of Hebrew and Arabic, and what is invisible.
_IGNORED = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\xad\u200c\u200d\u2060\ufeff]"
)
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ASCII_WORD = re.compile("[a-z0-9]+")
WORD = regex.compile(r"[\p{L}\p{N}\p{M}]+")
UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+)")
_FILLER = re.compile(
    "an?|about|and|are|as|at|be|by|can|did|do|does|for|from|how|i|in|is|it|my|of|on|or|our|s|that|the|to|was"
    "|we|what|when|where|which|who|why|with"
)


def folded(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def words_in(text: str, *, singles: bool = True) -> list[str]:
    """A script without spaces gives its overlapping pairs of characters, and its `singles`."""
    text = folded(text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    words: list[str] = []
    for number, part in enumerate(UNSPACED.split(text)):
        if number % 2 == 0:
            words += WORD.findall(part)
        else:
            words += map("".join, itertools.pairwise(part))
            words += part if singles or len(part) == 1 else ""
    return words


def match_expression(query: str) -> str:
    """Any of its words, as FTS5 takes them. Neighbours count again, so that "A-104" finds itself first."""
    words = words_in(query, singles=False)[:MAX_QUERY_WORDS]
    telling = [word for word in words if not _FILLER.fullmatch(word)] or words
    pairs = [
        f"{a} {b}" for a, b in itertools.pairwise(words) if b in telling and (a in telling or len(a) == 1)
    ]
    return " OR ".join(f'"{phrase}"' for phrase in dict.fromkeys([*telling, *pairs]))
