"""Keyword search on FTS5."""

import itertools
from collections.abc import Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.reach import Reach
from copydesk.search.store import IndexEntry
from copydesk_persistence.content import live_within
from copydesk_persistence.tables.content import items

DDL = (
    "CREATE VIRTUAL TABLE search_index USING fts5"
    "(title, text, tokenize='porter unicode61 remove_diacritics 0')",
)
MOST_MATCHES = 15_000
"""FTS5 scores every item that holds any of the words, so the commonest words are left out beyond this."""

_index = sa.table("search_index", sa.column("rowid"), sa.column("title"), sa.column("text"))
_whole_row = sa.literal_column("search_index", sa.Text)
_number = sa.select(items.c.number).where(items.c.id == sa.bindparam("item_id")).scalar_subquery()
_TITLE_WEIGHT = 3.0
_score = (-sa.func.bm25(_whole_row, _TITLE_WEIGHT, 1.0)).label("score")
_SAMPLE = 500
_SPREAD = (
    "SELECT count(*), max(rowid) FROM"
    f" (SELECT rowid FROM search_index WHERE search_index MATCH ? ORDER BY rowid LIMIT {_SAMPLE})"
)


class Fts5Index:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def put(self, entries: Sequence[IndexEntry]) -> None:
        if entries:
            statement = _index.insert().prefix_with("OR REPLACE").values(rowid=_number)
            self._connection.execute(statement, [vars(entry) for entry in entries])

    def remove(self, item_ids: Sequence[UUID]) -> None:
        if item_ids:
            statement = _index.delete().where(_index.c.rowid == _number)
            self._connection.execute(statement, [{"item_id": item_id} for item_id in item_ids])

    def find(self, reach: Reach, words: Sequence[str], take: int | None) -> dict[UUID, float]:
        if take is not None and len(rare := self._rarest(words)) < len(words):
            found = self._find(reach, rare, take)
            if len(found) == take:
                return found
        return self._find(reach, words, take)

    def _find(self, reach: Reach, words: Sequence[str], take: int | None) -> dict[UUID, float]:
        scored = sa.select(_index.c.rowid, _score).where(_whole_row.match(" OR ".join(map(_quoted, words))))
        scored = scored.order_by(_score.desc(), _index.c.rowid)
        if take is not None and "/" in reach.roots:
            # Looking up every match's item costs more than scoring it, and most are usually within reach.
            best = self._rows(scored.limit(2 * take), reach)
            if len(best) >= take:
                return dict(best[:take])
        within = sa.select(items.c.number).where(live_within(reach))
        # The sum keeps SQLite from running the match again for each item.
        return dict(self._rows(scored.where((_index.c.rowid + 0).in_(within)).limit(take), reach))

    def _rows(self, scored: sa.Select[Any, Any], reach: Reach) -> list[tuple[UUID, float]]:
        best = scored.subquery()
        query = (
            sa.select(items.c.id, best.c.score)
            .join_from(best, items, items.c.number == best.c.rowid)
            .where(items.c.deleted.is_(False), items.c.space == reach.space)
            .order_by(best.c.score.desc(), items.c.path)
        )
        return [(row.id, row.score) for row in self._connection.execute(query)]

    def _rarest(self, words: Sequence[str]) -> list[str]:
        last = self._connection.scalar(sa.select(sa.func.max(items.c.number))) or 0
        if last <= MOST_MATCHES // 3 or len(words) == 1:
            return list(words)
        matches = {word: self._matches(word, last) for word in words}
        by_rarity = sorted(words, key=matches.__getitem__)
        totals = itertools.accumulate(map(matches.__getitem__, by_rarity))
        # The rarest word that is there at all stays, however common it is.
        return [
            word
            for word, total in zip(by_rarity, totals, strict=True)
            if total <= max(MOST_MATCHES, matches[word])
        ]

    def _matches(self, word: str, last: int) -> int:
        """Counting would take as long as the word is common, so its first matches stand for the rest."""
        found, reached = self._connection.exec_driver_sql(_SPREAD, (_quoted(word),)).one()
        return int(found if found < _SAMPLE else found * last // reached)


def _quoted(word: str) -> str:
    return f'"{word}"'
