"""Keyword search on FTS5."""

from collections.abc import Sequence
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

_index = sa.table("search_index", sa.column("rowid"), sa.column("title"), sa.column("text"))
_whole_row = sa.literal_column("search_index", sa.Text)
_number = sa.select(items.c.number).where(items.c.id == sa.bindparam("item_id")).scalar_subquery()
_TITLE_WEIGHT = 3.0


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
        score = (-sa.func.bm25(_whole_row, _TITLE_WEIGHT, 1.0)).label("score")
        query = (
            sa.select(items.c.id, score)
            .join_from(_index, items, items.c.number == _index.c.rowid)
            .where(_whole_row.match(" OR ".join(f'"{word}"' for word in words)), live_within(reach))
            .order_by(score.desc(), items.c.path)
            .limit(take)
        )
        return {row.id: row.score for row in self._connection.execute(query)}
