"""An inverted index in tables, kept in segments that are never changed.

PostgreSQL's own ranking knows nothing of how rare a word is, and reads every page that matches. Here a row
lists the pages of one segment that hold one word, so a search reads a few rows for each word. Saving adds a
segment, and so never waits for another saver. A page is given a new number each time that it is saved. Its
old number is dead, and is left out when its segment is next merged.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast
from uuid import UUID

import psycopg
import sqlalchemy as sa

from copydesk_postgres.locks import lock_number

DDL = (
    "CREATE TABLE search_index__pages (number integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
    " item_id uuid UNIQUE REFERENCES items (id) ON DELETE SET NULL, length integer NOT NULL)",
    "CREATE TABLE search_index__segments (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
    " pages integer NOT NULL, length bigint NOT NULL, numbers integer[] NOT NULL)",
    'CREATE TABLE search_index (segment bigint, word text COLLATE "C", postings bigint[] NOT NULL,'
    " PRIMARY KEY (segment, word))",
    "ALTER TABLE search_index ALTER postings SET STORAGE EXTERNAL",  # Compressing costs more than it saves.
)

POSTING = [("size", ">i4"), ("number", ">i4"), ("length", ">u2"), ("count", ">u2")]
"""A posting as `array_send` gives it: its size, then the three parts of the bigint."""
_ARRAY_HEADER = 20
_MAX_PART = 0xFFFF

MERGED_AT_ONCE = 8
FULL_LENGTH = 8**6
"""A segment of this many words is merged no further, which bounds what a merge adds to one save."""
DEAD_ALLOWED = 100
"""Or a tenth of all numbers, if that is more."""

_DEAD = "SELECT number FROM search_index__pages WHERE item_id IS NULL"
_RETIRE = sa.text("UPDATE search_index__pages SET item_id = NULL WHERE item_id = ANY(CAST(:ids AS uuid[]))")
_NUMBER = sa.text(
    "INSERT INTO search_index__pages (item_id, length)"
    " SELECT * FROM unnest(CAST(:ids AS uuid[]), CAST(:lengths AS integer[])) RETURNING item_id, number"
)
_ADD = sa.text("""
    WITH segment AS (
        INSERT INTO search_index__segments (pages, length, numbers)
        VALUES (:pages, :length, CAST(:numbers AS integer[])) RETURNING id
    )
    INSERT INTO search_index
    SELECT id, word, CAST(list AS bigint[])
    FROM segment, unnest(string_to_array(:words, ' '), string_to_array(:postings, ' ')) AS new (word, list)
""")
_MERGE = sa.text("""
    WITH old AS (DELETE FROM search_index__segments WHERE id = ANY(CAST(:ids AS bigint[])) RETURNING numbers),
    members AS (
        SELECT * FROM search_index__pages WHERE number = ANY(ARRAY(SELECT unnest(numbers) FROM old))
    ),
    dead AS (
        DELETE FROM search_index__pages
        WHERE number = ANY(ARRAY(SELECT number FROM members WHERE item_id IS NULL)) RETURNING number
    ),
    segment AS (
        INSERT INTO search_index__segments (pages, length, numbers)
        SELECT count(*), sum(length), array_agg(number) FROM members WHERE item_id IS NOT NULL
        HAVING count(*) > 0 RETURNING id
    ),
    lists AS (DELETE FROM search_index WHERE segment = ANY(CAST(:ids AS bigint[])) RETURNING word, postings)
    INSERT INTO search_index
    SELECT (SELECT id FROM segment), word, array_agg(posting)
    FROM (SELECT word, unnest(postings) AS posting FROM lists) AS each
    WHERE CAST(posting >> 32 AS integer) NOT IN (SELECT number FROM dead) GROUP BY word
""")
_SIZES = sa.text(
    f"SELECT id, pages, length, (SELECT count(*) FROM ({_DEAD}) AS dead) AS dead FROM search_index__segments"
    " ORDER BY id"
)
_MOST_DEAD = sa.text(
    f"SELECT id FROM search_index__segments, unnest(numbers) AS member WHERE member IN ({_DEAD})"
    " GROUP BY id ORDER BY count(*) DESC LIMIT 1"
)
# One statement, so that it sees one moment even in a transaction that writes.
_READ = """
    SELECT NULL AS word, array_send(array_agg(CAST(number AS bigint) << 32)) AS postings,
        (SELECT sum(pages) FROM search_index__segments) - count(*) AS pages,
        (SELECT sum(length) FROM search_index__segments) - coalesce(sum(length), 0) AS length
    FROM search_index__pages WHERE item_id IS NULL
    UNION ALL
    SELECT word, array_send(postings), NULL, NULL FROM search_index
    WHERE segment = ANY(ARRAY(SELECT id FROM search_index__segments)) AND word = ANY(CAST(%s AS text[]))
"""


@dataclass(frozen=True)
class Page:
    counts: Counter[str]
    length: int


@dataclass(frozen=True)
class Postings:
    """Where some words occur, as runs of `POSTING`, and the totals of the live pages."""

    by_word: dict[str, bytes]
    dead: bytes
    pages: int
    length: int


class Segments:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def retire(self, item_ids: Sequence[UUID]) -> None:
        self._connection.execute(_RETIRE, {"ids": list(item_ids)})

    def add(self, pages: Mapping[UUID, Page]) -> None:
        lengths = [page.length for page in pages.values()]
        numbered = self._connection.execute(_NUMBER, {"ids": list(pages), "lengths": lengths}).all()
        lists = defaultdict(list)
        for item_id, number in numbered:
            page = pages[item_id]
            start = number << 32 | min(page.length, _MAX_PART) << 16
            once = str(start | 1)
            for word, count in page.counts.items():
                lists[word].append(once if count == 1 else str(start | min(count, _MAX_PART)))
        words = sorted(lists)
        segment = {"pages": len(pages), "length": sum(lengths), "numbers": [row.number for row in numbered]}
        # As two strings, because the driver is slow to send long lists.
        postings = " ".join(f"{{{','.join(lists[word])}}}" for word in words)
        self._connection.execute(_ADD, segment | {"words": " ".join(words), "postings": postings})

    def read(self, words: Sequence[str]) -> Postings:
        # The driver's own cursor, as SQLAlchemy would fetch these megabytes in hexadecimal.
        driver = cast("psycopg.Connection[Any]", self._connection.connection.driver_connection)
        try:
            rows = driver.execute(_READ, [list(words)], binary=True).fetchall()
        except psycopg.Error as error:
            raise sa.exc.DatabaseError(None, None, error) from error
        parts = defaultdict(list)
        for word, postings, _, _ in rows:
            parts[word].append(memoryview(postings or b"")[_ARRAY_HEADER:])
        _, _, pages, length = next(row for row in rows if row[0] is None)
        dead = b"".join(parts.pop(None))
        by_word = {word: b"".join(parts[word]) for word in sorted(parts)}
        return Postings(by_word, dead, int(pages or 0), int(length or 0))

    def tidy(self) -> None:
        """Merge what is due, unless another saver is at it. No saver needs the rows that a merge locks."""
        try_lock = sa.select(sa.func.pg_try_advisory_xact_lock(lock_number("search segments")))
        if self._due() and self._connection.scalar(try_lock):
            while ids := self._due():
                self._connection.execute(_MERGE, {"ids": ids})

    def _due(self) -> list[int]:
        segments = self._connection.execute(_SIZES).all()
        alike = defaultdict(list)
        for segment in segments:
            if segment.length < FULL_LENGTH:
                alike[(segment.length.bit_length() - 1) // 3].append(segment.id)  # Within a factor of 8.
        for ids in alike.values():
            if len(ids) >= MERGED_AT_ONCE:
                return ids[:MERGED_AT_ONCE]
        if segments and segments[0].dead > max(DEAD_ALLOWED, sum(each.pages for each in segments) // 10):
            return list(self._connection.scalars(_MOST_DEAD))
        return []
