"""Finds people's names with a token classifier. It runs in the process of an encoder."""

import functools
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

LEAST_CHANCE = 0.3
"""Below a half, since a name that is missed costs more than a word that is hidden needlessly."""
_MOST_TOKENS = 250
_MOST_TOKENS_IN_A_WORD = 12
_PERSON = re.compile(r"([BILUES]-)?(PER|PERSON)", re.IGNORECASE)
_PIECE = re.compile(r"</?[a-z][a-z0-9]{0,9}>|(?P<word>(?:[^\W_]|[\u0300-\u036f])++)|(?P<mark>[^\s*_#`\[\]])")
_WITHIN_A_NAME = re.compile(r"[-'’ ]?")


class NameTagger:
    def __init__(
        self, config: Mapping[str, Any], tokenizer: Any, network: Callable[[list[int]], NDArray[np.float32]]
    ) -> None:
        labels = config.get("id2label", {})
        self._person_labels = [int(number) for number, label in labels.items() if _PERSON.fullmatch(label)]
        if not self._person_labels:
            raise ValueError("it has no label for people's names")
        self._network = network
        self._first, self._last = tokenizer.encode("", padding=None, truncation=None).ids
        self._ids_of = functools.lru_cache(maxsize=20_000)(
            lambda word: tokenizer.encode(word, padding=None, truncation=None).ids[1:-1]
        )

    def names(self, passage: str) -> list[str]:
        pieces = [piece for piece in _PIECE.finditer(passage) if piece.lastgroup and self._ids_of(piece[0])]
        words = [word for stretch in self._stretches(pieces) for word in self._in_names(stretch)]
        spans: list[tuple[int, int]] = []
        for word in words:
            joins = spans and _WITHIN_A_NAME.fullmatch(passage, spans[-1][1], word.start())
            spans.append((spans.pop()[0] if joins else word.start(), word.end()))
        # The vocabulary serves as a dictionary: it has "brown" as one token, and "schmidt" only in parts.
        never_words = [word[0].lower() for word in words if len(self._ids_of(word[0].lower())) > 1]
        return list(dict.fromkeys([*(passage[start:end] for start, end in spans), *never_words]))

    def _stretches(self, pieces: Sequence[re.Match[str]]) -> Iterator[Sequence[re.Match[str]]]:
        start = size = 0
        for number, piece in enumerate(pieces):
            size += len(self._tokens(piece))
            if size >= _MOST_TOKENS or number == len(pieces) - 1:
                yield pieces[start : number + 1]
                start, size = number + 1, 0

    def _in_names(self, pieces: Sequence[re.Match[str]]) -> Iterator[re.Match[str]]:
        tokens = [self._tokens(piece) for piece in pieces]
        logits = self._network([self._first, *(token for each in tokens for token in each), self._last])
        odds = np.exp(logits - logits.max(-1, keepdims=True))
        chances = odds[:, self._person_labels].sum(-1) / odds.sum(-1)
        position = 1
        for piece, each in zip(pieces, tokens, strict=True):
            if piece[0][0].isalpha() and chances[position] >= LEAST_CHANCE:
                yield piece
            position += len(each)

    def _tokens(self, piece: re.Match[str]) -> list[int]:
        return list(self._ids_of(piece[0])[:_MOST_TOKENS_IN_A_WORD])
