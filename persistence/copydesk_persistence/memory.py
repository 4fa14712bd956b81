import dataclasses
from collections.abc import Collection
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from copydesk.memory.memory import Bookmark, Memory, MemorySettings
from copydesk.memory.store import Card
from copydesk.memory.words import key_words
from copydesk_persistence.line import frequent
from copydesk_persistence.store import Store
from copydesk_persistence.tables.accounts import users
from copydesk_persistence.tables.conversations import conversations, messages
from copydesk_persistence.tables.memory import memories, memory_bookmarks, memory_settings

_memory, _settings, _bookmark = memories.c, memory_settings.c, memory_bookmarks.c
_NEWEST_FIRST = _memory.stated_at.desc(), _memory.id
_CARDS = frequent(
    sa.select(_settings.is_on, _memory.text, _memory.words, _memory.is_standing, _memory.roots)
    .select_from(users.outerjoin(memory_settings).outerjoin(memories, _memory.user_id == users.c.id))
    .where(users.c.id == sa.bindparam("user_id"))
    .order_by(*_NEWEST_FIRST)
)
_MEMORIES = sa.select(*(column for column in _memory if column.name != "words")).order_by(*_NEWEST_FIRST)


class SqlMemories(Store):
    def cards(self, user_id: UUID) -> list[Card] | None:
        rows = self._rows(_CARDS, user_id=user_id)
        if not rows or rows[0].is_on is False:
            return None
        return [Card(*row[1:]) for row in rows if row[1] is not None]

    def of_user(self, user_id: UUID) -> list[Memory]:
        rows = self._rows(_MEMORIES.where(_memory.user_id == user_id))
        return [dataclasses.replace(Memory(**row._asdict()), roots=tuple(row.roots)) for row in rows]

    def save(self, memory: Memory) -> None:
        self._put(memories, [vars(memory) | {"words": " ".join(sorted(key_words(memory.text)))}], "id")

    def remove(self, ids: Collection[UUID]) -> None:
        self._delete(_memory.id, ids)

    def settings(self, user_id: UUID) -> MemorySettings:
        row = self._row(sa.select(_settings.is_on, _settings.notes_from).where(_settings.user_id == user_id))
        return MemorySettings(**row._asdict()) if row else MemorySettings()

    def save_settings(self, user_id: UUID, settings: MemorySettings) -> None:
        self._put(memory_settings, [vars(settings) | {"user_id": user_id}], "user_id")

    def conversation_of(self, run_id: UUID) -> UUID | None:
        query = sa.select(messages.c.conversation_id).where(messages.c.run_id == run_id).limit(1)
        return row.conversation_id if (row := self._row(query)) else None

    def idle(self, start: datetime, end: datetime, take: int) -> list[UUID]:
        used_at = conversations.c.updated_at
        has_ended = sa.exists().where(
            _bookmark.conversation_id == conversations.c.id, _bookmark.ended_at >= used_at
        )
        query = sa.select(conversations.c.id).where(used_at.between(start, end), ~has_ended)
        return list(self._connection.scalars(query.order_by(used_at).limit(take)))

    def bookmark(self, conversation_id: UUID) -> Bookmark | None:
        query = sa.select(memory_bookmarks).where(_bookmark.conversation_id == conversation_id)
        row = self._row(self._locking(query))
        return Bookmark(**row._asdict()) if row else None

    def next_due(self, moment: datetime) -> Bookmark | None:
        query = sa.select(memory_bookmarks).where(_bookmark.due_at <= moment)
        row = self._row(query.order_by(_bookmark.ended_at).limit(1))
        return Bookmark(**row._asdict()) if row else None

    def save_bookmark(self, bookmark: Bookmark) -> None:
        self._put(memory_bookmarks, [vars(bookmark)], "conversation_id")
