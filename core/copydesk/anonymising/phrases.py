"""Finding any of many phrases in one pass, whatever their case, accents and punctuation."""

import functools
import unicodedata
from collections.abc import Iterator, Sequence
from typing import Any, Generic, TypeVar

import regex

Meaning = TypeVar("Meaning")
Word = tuple[int, int, str]
"""Where it starts and ends, and its folded form."""

MAX_WORDS = 40
_MAX_GAP = 3
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Hangul}"
# A capital also begins a word, so that a name is found in `MariaSchmidt.jpg`.
_WORD = regex.compile(
    rf"[\p{{Lu}}\p{{Lt}}]?\p{{M}}*+\p{{Ll}}[\p{{Ll}}\p{{M}}]*+|(?:\p{{Lu}}\p{{M}}*+(?!\p{{Ll}}))++|\p{{N}}++"
    rf"|[{_UNSPACED}]\p{{M}}*+|(?:(?![{_UNSPACED}])[\p{{Lo}}\p{{Lm}}\p{{Lt}}]\p{{M}}*+)++"
)


def words_in(text: str) -> list[Word]:
    return [(*word.span(), _folded(word[0])) for word in _WORD.finditer(text)]


def key_of(phrase: str) -> tuple[str, ...]:
    return tuple(folded for _, _, folded in words_in(phrase))


def _folded(word: str) -> str:
    return word.lower() if word.isascii() else _unaccented(word)


@functools.lru_cache(maxsize=4096)
def _unaccented(word: str) -> str:
    parts = unicodedata.normalize("NFKD", word.casefold())
    return "".join(part for part in parts if not unicodedata.combining(part))


class Phrases(Generic[Meaning]):
    """A tree of words. A phrase can have several meanings."""

    def __init__(self) -> None:
        self._root: dict[str | None, Any] = {}

    def add(self, phrase: str, meaning: Meaning) -> None:
        words = key_of(phrase)
        if 0 < len(words) <= MAX_WORDS:
            for key in {words, ("".join(words),)}:
                node = self._root
                for word in key:
                    node = node.setdefault(word, {})
                node.setdefault(None, set()).add(meaning)

    def find(self, words: Sequence[Word]) -> Iterator[tuple[Sequence[Word], Meaning]]:
        for first, word in enumerate(words):
            node, end = self._root.get(word[2]), first + 1
            while node:
                for meaning in node.get(None, ()):
                    yield words[first:end], meaning
                if end == len(words) or words[end][0] - words[end - 1][1] > _MAX_GAP:
                    break
                node, end = node.get(words[end][2]), end + 1
