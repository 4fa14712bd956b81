"""Text in a form where spellings that read alike are equal, with the way back to the original."""

import functools
import itertools
import unicodedata
from bisect import bisect_left, bisect_right

_UNSEEN = "\u00ad\u200b\u200c\u200d\u2060\ufeff"  # The soft hyphen, and characters without width.
_WITHOUT_UNSEEN = dict.fromkeys(map(ord, _UNSEEN))

JOINING = r"\p{M}\p{GCB=V}\p{GCB=T}" + _UNSEEN
"""For a character class: accents, the Korean letters that join the one before them, and what is unseen."""

# Short pieces keep the way back cheap, and normalising is quadratic in a run of accents.
_PIECE = rf"(?s).{{1,32}}[{JOINING}]{{0,30}}"


def fold(text: str, ignore_case: bool) -> str:
    text = text.translate(_WITHOUT_UNSEEN)
    if ignore_case:
        # The Turkish İ folds to an i with a second dot.
        text = unicodedata.normalize("NFD", text).casefold().replace("i\N{COMBINING DOT ABOVE}", "i")
    return unicodedata.normalize("NFC", text)


class Folded:
    def __init__(self, original: str, ignore_case: bool) -> None:
        import regex

        self._ignore_case = ignore_case
        self._pieces: list[str] = regex.findall(_PIECE, original)
        folded = [fold(piece, ignore_case) for piece in self._pieces]
        self.text = "".join(folded)
        self._starts = [0, *itertools.accumulate(map(len, folded))]
        self._original_starts = [0, *itertools.accumulate(map(len, self._pieces))]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """The whole characters of the original that a span of `text` came from."""
        return self._source(start)[0], self._source(end - 1)[1]

    def _source(self, position: int) -> tuple[int, int]:
        number = bisect_right(self._starts, position) - 1
        lengths = _folded_lengths(self._pieces[number], self._ignore_case)
        after = bisect_left(lengths, position - self._starts[number] + 1)
        # Accents that merged into the character added nothing to the length, and belong to it.
        after_accents = bisect_right(lengths, lengths[after]) - 1
        return self._original_starts[number] + after - 1, self._original_starts[number] + after_accents


@functools.lru_cache(maxsize=1024)
def _folded_lengths(piece: str, ignore_case: bool) -> list[int]:
    """How long each beginning of the piece is once folded."""
    return [len(fold(piece[:end], ignore_case)) for end in range(len(piece) + 1)]
