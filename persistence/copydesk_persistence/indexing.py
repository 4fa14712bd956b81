from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.content.reach import Reach
from copydesk.search.store import FailedItem, FileText, Outcome, PassageText, State
from copydesk.values import Listing
from copydesk_persistence.store import Select, Store, batches, within
from copydesk_persistence.tables.content import backlog, items
from copydesk_persistence.tables.search import file_texts, passages, states

_FOR_SEARCH = backlog.c.purpose == "search"
_SETTLED = ~sa.exists().where(_FOR_SEARCH, backlog.c.item_id == states.c.item_id)
_PASSAGES = sa.select(*(column for column in passages.c if column.name != "index_name"))


class SqlIndexing(Store):
    def states(self, item_ids: Collection[UUID]) -> dict[UUID, State]:
        queries = (sa.select(states).where(states.c.item_id.in_(batch)) for batch in batches(item_ids))
        return {row.item_id: row.state for query in queries for row in self._rows(query)}

    def set_outcomes(self, outcomes: Mapping[UUID, Outcome]) -> None:
        self._put(
            states, [{"item_id": item_id} | vars(each) for item_id, each in outcomes.items()], "item_id"
        )

    def has_any(self, state: State) -> bool:
        return self._row(sa.select(states.c.state).where(states.c.state == state).limit(1)) is not None

    def requeue(self, state: State, reach: Reach | None = None) -> None:
        rows = (
            sa.select(sa.literal("search"), states.c.item_id, sa.func.coalesce(items.c.version, 0))
            .outerjoin_from(states, items, items.c.id == states.c.item_id)
            .where(states.c.state == state, _live(reach) if reach else sa.true())
        )
        self._connection.execute(self._insert(backlog).from_select(backlog.c, rows).on_conflict_do_nothing())

    def outdate_all(self) -> None:
        rows = sa.select(items.c.id, sa.literal("outdated"), sa.literal("")).where(~items.c.deleted)
        statement = self._insert(states).from_select(states.c, rows)
        self._connection.execute(
            statement.on_conflict_do_update(
                index_elements=["item_id"], set_={"state": "outdated", "reason": ""}
            )
        )

    def counts(self, reach: Reach) -> dict[State, int]:
        query = _settled(reach, states.c.state, sa.func.count().label("total")).group_by(states.c.state)
        return {row.state: row.total for row in self._rows(query)}

    def failures(self, reach: Reach, skip: int, take: int) -> Listing[FailedItem]:
        query = _settled(reach, items.c.id, items.c.path, states.c.reason)
        query = query.where(states.c.state == "failed").order_by(items.c.path)
        return self._listing(query, skip, take, lambda row: FailedItem(**row._asdict()))

    def waiting(self, reach: Reach, *, files_only: bool) -> int:
        query = sa.select(sa.func.count()).join_from(backlog, items, items.c.id == backlog.c.item_id)
        if files_only:  # Or any other item that still lacks its keywords.
            other = backlog.alias("other")
            lacks_keywords = sa.exists().where(other.c.purpose == "keywords", other.c.item_id == items.c.id)
            query = query.where(items.c.file.is_not(None) | lacks_keywords)
        return self._connection.execute(query.where(_FOR_SEARCH, _live(reach))).scalar_one()

    def file_texts(self, item_ids: Collection[UUID]) -> dict[UUID, FileText]:
        queries = (
            sa.select(file_texts).where(file_texts.c.item_id.in_(batch)) for batch in batches(item_ids)
        )
        return {row.item_id: FileText(row.digest, row.text) for query in queries for row in self._rows(query)}

    def set_file_texts(self, texts: Mapping[UUID, FileText]) -> None:
        self._put(
            file_texts, [{"item_id": item_id} | vars(each) for item_id, each in texts.items()], "item_id"
        )

    def passages(
        self, index: str, reach: Reach, keys: Collection[tuple[UUID, str]]
    ) -> list[tuple[PassageText, int]]:
        query = (
            _PASSAGES.add_columns(items.c.version.label("now"))
            .join_from(passages, items, items.c.id == passages.c.item_id)
            .where(passages.c.index_name == index, _live(reach))
        )
        found = []
        for batch in batches(keys):
            ids, digests = (set(column) for column in zip(*batch, strict=True))
            # Not `key IN`, which would have the index probed for every pair of an id and a key.
            wanted = query.where(passages.c.item_id.in_(ids), (passages.c.key + "").in_(digests))
            for row in map(sa.Row._asdict, self._rows(wanted)):
                now = row.pop("now")
                found.append((PassageText(**row), now))
        return found

    def set_passages(self, index: str, item_ids: Collection[UUID], texts: Sequence[PassageText]) -> None:
        self._delete(passages.c.item_id, item_ids, passages.c.index_name == index)
        self._add(passages, [vars(text) | {"index_name": index} for text in texts])

    def drop_passages(self, index: str) -> None:
        self._connection.execute(passages.delete().where(passages.c.index_name == index))

    def forget(self, item_ids: Collection[UUID]) -> None:
        for table in states, file_texts, passages:
            self._delete(table.c.item_id, item_ids)


def _live(reach: Reach) -> sa.ColumnElement[bool]:
    """Not spelled as the index on paths is, so that SQLite starts from the other table's few rows."""
    return sa.and_(items.c.deleted.is_(False), within(reach, items.c.space, items.c.path))


def _settled(reach: Reach, *columns: sa.ColumnElement[Any]) -> Select:
    query = sa.select(*columns).join_from(states, items, items.c.id == states.c.item_id)
    return query.where(_live(reach), _SETTLED)
