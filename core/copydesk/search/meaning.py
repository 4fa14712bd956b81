"""The side of a query that goes by vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from uuid import UUID

from copydesk.content.reach import Reach
from copydesk.search.indexes import Index
from copydesk.search.keywords import file_texts_of
from copydesk.search.sections import Section, sections_of
from copydesk.search.store import PassageText
from copydesk.search.vectors import VectorStore
from copydesk.storage import Database, UnitOfWork

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

RELATED = 0.3
"""How far from the similarity of unrelated texts towards 1 a passage must be, to be found by that alone."""
FEEDBACK_WEIGHT = 0.75  # Rocchio's beta, as textbooks give it.
MOST_NEIGHBOURS = 3000


@dataclass(frozen=True)
class Match:
    similarity: float
    passage: Section
    version: int
    """The item's, when the passage was cut from it."""


@dataclass(frozen=True)
class Meaning:
    """One index, as far as one query may see it."""

    database: Database
    store: VectorStore
    index: Index
    reach: Reach
    _texts: dict[tuple[UUID, str], PassageText] = field(default_factory=dict)

    @property
    def floor(self) -> float:
        return self.index.baseline + RELATED * (1 - self.index.baseline)

    def matches(self, vector: "NDArray[np.float32]", depth: int, at_least: int) -> dict[UUID, Match]:
        """Each item's nearest passage among the `depth` nearest of all, nearest first."""
        while True:
            near = self.store.nearest(self.index.name, vector, self.reach.space, self.reach.roots, depth)
            is_all = len(near) < depth or depth >= MOST_NEIGHBOURS or near[-1].similarity < self.floor
            if is_all or len({each.item_id for each in near}) >= at_least:
                break
            depth = min(5 * depth, MOST_NEIGHBOURS)  # A long document has crowded the others out.
        if unseen := {(each.item_id, each.key) for each in near} - self._texts.keys():
            with self.database.read() as uow:
                self._texts.update(self._current(uow, unseen))
        matches: dict[UUID, Match] = {}
        for each in near:
            if each.item_id not in matches and (text := self._texts.get((each.item_id, each.key))):
                matches[each.item_id] = Match(
                    each.similarity, Section(text.title, text.heading, text.text), text.version
                )
        return matches

    def moved_towards(self, vector: "NDArray[np.float32]", item_ids: Sequence[UUID]) -> "NDArray[np.float32]":
        """Pseudo-relevance feedback: the best hits say more fully what the query is about."""
        import numpy as np

        passages = sorted(
            self.store.passages(self.index.name, item_ids), key=lambda each: each.vector @ vector
        )
        if nearest := {passage.item_id: passage.vector for passage in passages}:
            vector = vector + FEEDBACK_WEIGHT * np.mean(list(nearest.values()), axis=0)
        return np.asarray(vector / np.linalg.norm(vector), np.float32)

    def _current(
        self, uow: UnitOfWork, keys: set[tuple[UUID, str]]
    ) -> Mapping[tuple[UUID, str], PassageText]:
        """The index lags behind edits. A passage counts only if its item still says the same."""
        found = uow.indexing.passages(self.index.name, self.reach, keys)
        changed = uow.content.by_ids({text.item_id for text, now in found if text.version != now})
        texts = file_texts_of(uow, changed.values())
        sections = {item.id: sections_of(item, texts.get(item.id, "")) for item in changed.values()}
        return {
            (text.item_id, text.key): text
            for text, now in found
            if text.version == now or any(_holds(section, text) for section in sections[text.item_id])
        }


def _holds(section: Section, passage: PassageText) -> bool:
    is_same_place = (section.title[:255], section.heading) == (passage.title, passage.heading)
    return is_same_place and passage.text in section.text
