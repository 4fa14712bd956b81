"""Keyword search on PostgreSQL's text search."""

from collections.abc import Sequence
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.reach import Reach
from copydesk.search.store import IndexEntry
from copydesk_persistence.content import live_within
from copydesk_persistence.tables.content import items

# English stems, but no stop words: "WHO" and "IT" must be found, as they are on SQLite.
DDL = (
    "CREATE TEXT SEARCH DICTIONARY copydesk_stems (TEMPLATE = snowball, LANGUAGE = english)",
    "CREATE TEXT SEARCH CONFIGURATION copydesk (COPY = simple)",
    "ALTER TEXT SEARCH CONFIGURATION copydesk ALTER MAPPING FOR asciiword WITH copydesk_stems",
    "CREATE TABLE search_index"
    " (item_id uuid PRIMARY KEY REFERENCES items (id) ON DELETE CASCADE, words tsvector NOT NULL)",
    "CREATE INDEX search_index_words ON search_index USING gin (words)",
)

_index = sa.table("search_index", sa.column("item_id", sa.Uuid), sa.column("words"))
_PUT = sa.text(
    "INSERT INTO search_index VALUES"
    " (:item_id, setweight(to_tsvector('copydesk', :title), 'A') || to_tsvector('copydesk', :text))"
    " ON CONFLICT (item_id) DO UPDATE SET words = excluded.words"
)
_DIVIDE_BY_LOG_OF_LENGTH = 1


class TextSearchIndex:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def put(self, entries: Sequence[IndexEntry]) -> None:
        if entries:
            self._connection.execute(_PUT, [vars(entry) for entry in entries])

    def remove(self, item_ids: Sequence[UUID]) -> None:
        if item_ids:
            statement = _index.delete().where(_index.c.item_id == sa.bindparam("gone"))
            self._connection.execute(statement, [{"gone": item_id} for item_id in item_ids])

    def find(self, reach: Reach, words: Sequence[str], take: int | None) -> dict[UUID, float]:
        wanted = sa.func.to_tsquery(sa.literal_column("'copydesk'"), " | ".join(words))
        score = sa.func.ts_rank(_index.c.words, wanted, _DIVIDE_BY_LOG_OF_LENGTH).label("score")
        query = (
            sa.select(items.c.id, score)
            .join_from(_index, items, items.c.id == _index.c.item_id)
            .where(_index.c.words.bool_op("@@")(wanted), live_within(reach))
            .order_by(score.desc(), items.c.path)
            .limit(take)
        )
        return {row.id: row.score for row in self._connection.execute(query)}
