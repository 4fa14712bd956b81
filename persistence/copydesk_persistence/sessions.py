from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.inquiries.session import Mark, Session
from copydesk_persistence.line import frequent
from copydesk_persistence.store import Store
from copydesk_persistence.tables.sessions import chat_sessions as sessions
from copydesk_persistence.tables.sessions import transcript_marks as marks

_SESSION = sa.select(sessions).where(sessions.c.id == sa.bindparam("session"))
_MARKS = sa.select(marks).where(marks.c.session_id == sa.bindparam("session")).order_by(marks.c.created_at)
_ADD_MARK = frequent(marks.insert())
_IS_FREE = marks.c.session_id.is_(None)
_LATER = marks.alias()
_IS_OUTRUN = sa.exists().where(
    _LATER.c.session_id == marks.c.session_id, _LATER.c.created_at > marks.c.created_at
)


class SqlSessions(Store):
    def get(self, session_id: UUID) -> Session | None:
        row = self._row(self._locking(_SESSION), session=session_id)
        return Session(**row._asdict()) if row else None

    def save(self, session: Session) -> None:
        self._put(sessions, [vars(session)], "id")

    def remove(self, session_id: UUID) -> None:
        self._delete(sessions.c.id, [session_id])

    def count(self, user_id: UUID, used_since: datetime) -> int:
        wanted = sessions.c.user_id == user_id, sessions.c.used_at >= used_since
        return self._connection.execute(sa.select(sa.func.count()).where(*wanted)).scalar_one()

    def by_conversation(self, user_id: UUID, conversation_ids: Collection[UUID]) -> dict[UUID, UUID]:
        wanted = sessions.c.user_id == user_id, sessions.c.conversation_id.in_(conversation_ids)
        rows = self._rows(sa.select(sessions.c.conversation_id, sessions.c.id).where(*wanted))
        return {row.conversation_id: row.id for row in rows}

    def stale(self, used_before: datetime, most: int) -> dict[UUID, datetime]:
        is_stale = (sessions.c.used_at < used_before) | _beyond(most, sessions.c.id, sessions.c.used_at)
        rows = self._rows(sa.select(sessions.c.id, sessions.c.used_at).where(is_stale))
        return {row.id: row.used_at for row in rows}

    def find_mark(self, user_id: UUID, digests: Sequence[str], made_since: datetime) -> Mark | None:
        preference = sa.case({digest: number for number, digest in enumerate(digests)}, value=marks.c.digest)
        query = (
            sa.select(marks)
            .outerjoin(sessions, sessions.c.id == marks.c.session_id)
            .where(marks.c.digest.in_(digests), marks.c.user_id == user_id)
            .where(sessions.c.is_correlated | (_IS_FREE & (marks.c.created_at >= made_since)))
            .order_by(preference, _IS_OUTRUN, marks.c.created_at.desc())
            .limit(1)
        )
        row = self._row(query)
        return Mark(**row._asdict()) if row else None

    def mark_of(self, run_id: UUID) -> Mark | None:
        row = self._row(sa.select(marks).where(marks.c.run_id == run_id))
        return Mark(**row._asdict()) if row else None

    def marks(self, session_id: UUID) -> list[Mark]:
        return [Mark(**row._asdict()) for row in self._rows(_MARKS, session=session_id)]

    def add_mark(self, mark: Mark) -> None:
        self._connection.execute(_ADD_MARK, vars(mark))

    def move_marks(self, run_ids: Collection[UUID], session_id: UUID | None) -> None:
        if run_ids:
            self._connection.execute(
                marks.update().where(marks.c.run_id.in_(run_ids)).values(session_id=session_id)
            )

    def remove_marks(self, session_id: UUID) -> None:
        self._delete(marks.c.session_id, [session_id])

    def prune_marks(self, made_before: datetime, most: int) -> None:
        has_session = sa.exists().where(sessions.c.id == marks.c.session_id)
        self._connection.execute(marks.delete().where(marks.c.created_at < made_before, ~has_session))
        self._connection.execute(marks.delete().where(_beyond(most, marks.c.run_id, marks.c.created_at)))


def _beyond(most: int, key: sa.Column[Any], moment: sa.Column[Any]) -> sa.ColumnElement[bool]:
    """Whether a row is not among its user's latest."""
    place = sa.func.row_number().over(partition_by=key.table.c.user_id, order_by=moment.desc())
    ranked = sa.select(key.label("key"), place.label("place")).subquery()
    return key.in_(sa.select(ranked.c.key).where(ranked.c.place > most))
