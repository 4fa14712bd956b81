"""Keyword search. PostgreSQL supplies the stems, and `segments` keeps the index."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from uuid import UUID

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import ARRAY

from copydesk.content.reach import Reach
from copydesk.search.store import IndexEntry
from copydesk_persistence.content import live_within
from copydesk_persistence.tables.content import items
from copydesk_postgres import segments
from copydesk_postgres.segments import Page, Segments

# English stems, but no stop words: "WHO" and "IT" must be found, as they are on SQLite.
DDL = (
    "CREATE TEXT SEARCH DICTIONARY copydesk_stems (TEMPLATE = snowball, LANGUAGE = english)",
    *segments.DDL,
)

_TITLE_WEIGHT = 3
_MAX_WORD_LENGTH = 200  # A key of an index is limited to about 2,700 bytes.
_SPARE_CANDIDATES = 100

_pages = sa.table("search_index__pages", sa.column("number", sa.Integer), sa.column("item_id", sa.Uuid))
_pages_with_items = _pages.join(items, items.c.id == _pages.c.item_id)
_HOLD = sa.text(
    "SELECT id FROM items WHERE id = ANY(CAST(:ids AS uuid[])) AND NOT deleted ORDER BY id FOR NO KEY UPDATE"
)
_STEMS = sa.text(
    "SELECT string_agg(coalesce((ts_lexize('copydesk_stems', word))[1], word), ' ' ORDER BY place)"
    " FROM unnest(string_to_array(:words, ' ')) WITH ORDINALITY AS whole (text, place),"
    f" left(text, {_MAX_WORD_LENGTH}) AS word"
)


class TextSearchIndex:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._segments = Segments(connection)

    def put(self, entries: Sequence[IndexEntry]) -> None:
        if not entries:
            return
        # Two who index one item take turns. Whoever has just saved it holds this lock already.
        live = set(self._connection.scalars(_HOLD, {"ids": [entry.item_id for entry in entries]}))
        words = {e.item_id: (e.title.split(), e.text.split()) for e in entries if e.item_id in live}
        stem = self._stems(set().union(*(part for parts in words.values() for part in parts))).__getitem__
        self._segments.retire(list(words))
        pages = {
            item_id: Page(Counter(map(stem, title * _TITLE_WEIGHT + text)), len(title) + len(text))
            for item_id, (title, text) in words.items()
            if title or text
        }
        if pages:
            self._segments.add(pages)
        self._segments.tidy()

    def remove(self, item_ids: Sequence[UUID]) -> None:
        if item_ids:
            self._segments.retire(item_ids)
            self._segments.tidy()

    def find(self, reach: Reach, words: Sequence[str], take: int | None) -> dict[UUID, float]:
        from copydesk_postgres.ranking import Ranking  # numpy is slow to import.

        postings = self._segments.read(list(self._stems(words).values()))
        if not (postings.pages and postings.by_word):
            return {}
        ranking = Ranking(postings)
        if take is None:
            return self._items(reach, ranking.best(len(ranking)), None)
        # Most readers may see most pages, so try the best of all before listing those in reach.
        candidates = 2 * take + _SPARE_CANDIDATES
        found = self._items(reach, ranking.best(candidates), take)
        if len(found) < take and len(ranking) > candidates:
            found = self._items(reach, ranking.best(candidates, among=self._numbers_within(reach)), take)
        return found

    def _stems(self, words: Collection[str]) -> dict[str, str]:
        stems = self._connection.scalar(_STEMS, {"words": " ".join(words)})
        return dict(zip(words, stems.split(" "), strict=True)) if words else {}

    def _numbers_within(self, reach: Reach) -> list[int]:
        query = sa.select(sa.func.array_agg(_pages.c.number)).select_from(_pages_with_items)
        return self._connection.scalar(query.where(live_within(reach))) or []

    def _items(self, reach: Reach, scores: Mapping[int, float], take: int | None) -> dict[UUID, float]:
        numbers = sa.literal(list(scores), ARRAY(sa.Integer))
        query = (
            sa.select(_pages.c.number, items.c.id, items.c.path)
            .select_from(_pages_with_items)
            .where(_pages.c.number == sa.any_(numbers), live_within(reach))
        )
        rows = self._connection.execute(query).all()
        ranked = sorted((-scores[number], path, item_id) for number, item_id, path in rows)
        return {item_id: -score for score, _, item_id in ranked[:take]}
