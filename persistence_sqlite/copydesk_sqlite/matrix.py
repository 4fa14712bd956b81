"""One index's vectors in memory, where every query is compared with all that it may see."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from copydesk.search.vectors import Neighbour

_MOST_FILTERS = 64
_FEW = 0.2  # Below this share of the rows, copying them out costs less than comparing with all.


class Matrix:
    """Rows are only ever added, so a query that has chosen its rows needs no lock to compare them."""

    def __init__(self, number: int, dimensions: int) -> None:
        self.number = number
        self.revision = 0
        self._vectors = np.empty((0, dimensions), np.float32)
        self._is_live = np.empty(0, bool)
        self._keys: list[str] = []
        self._places: list[tuple[bytes, str, str]] = []
        self._rows_of: dict[bytes, slice] = {}
        self._filters: dict[tuple[str, tuple[str, ...]], NDArray[np.bool]] = {}

    @property
    def is_mostly_dead(self) -> bool:
        return len(self._keys) > 1000 + 2 * int(np.count_nonzero(self._is_live[: len(self._keys)]))

    def reserve(self, more: int) -> None:
        used = len(self._keys)
        if used + more > len(self._vectors):
            # Spare rows take no memory until they are written.
            vectors = np.empty((2 * (used + more), self._vectors.shape[1]), np.float32)
            vectors[:used] = self._vectors[:used]
            self._vectors, self._is_live = vectors, np.resize(self._is_live, len(vectors))

    def put(self, item_id: bytes, space: str, path: str, keys: Sequence[str], vectors: bytes) -> None:
        if old := self._rows_of.pop(item_id, None):
            self._is_live[old] = False
        if keys:
            self.reserve(len(keys))
            rows = self._rows_of[item_id] = slice(len(self._keys), len(self._keys) + len(keys))
            self._vectors[rows] = np.frombuffer(vectors, "<f4").reshape(len(keys), -1)
            self._is_live[rows] = True
            self._keys += keys
            self._places += [(item_id, space, f"{path}/")] * len(keys)

    def rows_within(self, space: str, roots: Sequence[str]) -> NDArray[np.intp]:
        starts = tuple(f"{root.rstrip('/')}/" for root in roots)
        known = self._filters.pop((space, starts), np.empty(0, bool))
        if added := self._places[len(known) :]:
            known = np.append(known, [its == space and path.startswith(starts) for _, its, path in added])
        self._filters[space, starts] = known
        if len(self._filters) > _MOST_FILTERS:
            del self._filters[next(iter(self._filters))]
        return np.flatnonzero(known & self._is_live[: len(known)])

    def nearest(self, vector: NDArray[np.float32], rows: NDArray[np.intp], take: int) -> list[Neighbour]:
        if not (take := min(take, len(rows))):
            return []
        vectors = self._vectors[: rows[-1] + 1]
        # Not `@`, whose threads go on spinning afterwards, on cores that requests need.
        if len(rows) < _FEW * len(vectors):
            similarities = np.vecdot(vectors[rows], vector)
        else:
            similarities = np.vecdot(vectors, vector)[rows]
        best = np.sort(np.argpartition(-similarities, take - 1)[:take])
        best = best[np.argsort(-similarities[best], kind="stable")]
        return [
            Neighbour(item_id=UUID(bytes=self._places[row][0]), key=self._keys[row], similarity=similarity)
            for row, similarity in zip(rows[best].tolist(), similarities[best].tolist(), strict=True)
        ]
