"""BM25, with the constants that FTS5 uses."""

import math

import numpy as np
from numpy.typing import NDArray

from copydesk_postgres.segments import POSTING, Postings

_K1, _B = 1.2, 0.75


class Ranking:
    """The scores of all the pages that hold any of the words, by their numbers."""

    def __init__(self, postings: Postings) -> None:
        dead = np.frombuffer(postings.dead, POSTING)["number"].astype(np.int32)
        mean_length = postings.length / postings.pages
        numbers, scores = [], []
        for data in postings.by_word.values():
            found = np.frombuffer(data, POSTING)
            if len(dead):
                found = found[np.isin(found["number"].astype(np.int32), dead, invert=True)]
            rarity = math.log(1 + (postings.pages - len(found) + 0.5) / (len(found) + 0.5))
            counts = found["count"].astype(np.float32)
            damping = _K1 * (1 - _B) + _K1 * _B / mean_length * found["length"].astype(np.float32)
            numbers.append(found["number"].astype(np.int32))
            scores.append(rarity * (_K1 + 1) * counts / (counts + damping))
        every = np.concatenate(numbers)
        order = every.argsort(kind="stable")  # Quick, as it is made of sorted runs.
        every = every[order]
        is_first = np.ones(len(every), bool)
        np.not_equal(every[1:], every[:-1], out=is_first[1:])
        starts = np.flatnonzero(is_first)
        self._numbers: NDArray[np.int32] = every[starts]
        self._scores: NDArray[np.float32] = np.add.reduceat(np.concatenate(scores)[order], starts)

    def __len__(self) -> int:
        return len(self._numbers)

    def best(self, take: int, among: list[int] | None = None) -> dict[int, float]:
        """The `take` best, in no order."""
        numbers, scores = self._numbers, self._scores
        if among is not None:
            kept = np.isin(numbers, among)
            numbers, scores = numbers[kept], scores[kept]
        if take < len(scores):
            kept_places = np.argpartition(-scores, take)[:take]
            numbers, scores = numbers[kept_places], scores[kept_places]
        return dict(zip(numbers.tolist(), scores.tolist(), strict=True))
