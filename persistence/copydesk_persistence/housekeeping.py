"""The two stores that serve the site as a whole."""

from typing import Any

import sqlalchemy as sa

from copydesk_persistence.line import frequent
from copydesk_persistence.store import Store
from copydesk_persistence.tables.records import memos, outbox

_WAITING = frequent(
    sa.select(outbox).where(outbox.c.topic == sa.bindparam("topic")).order_by(outbox.c.number)
)
_MEMO = frequent(sa.select(memos.c.value).where(memos.c.key == sa.bindparam("key")))


class SqlOutbox(Store):
    def add(self, topic: str, payload: dict[str, Any]) -> None:
        self._add(outbox, [{"topic": topic, "payload": payload}])

    def waiting(self, topic: str) -> dict[int, dict[str, Any]]:
        return {row.number: row.payload for row in self._rows(_WAITING, topic=topic)}

    def topics(self) -> list[str]:
        return [row.topic for row in self._rows(sa.select(outbox.c.topic).distinct())]

    def replace(self, number: int, payload: dict[str, Any]) -> None:
        self._connection.execute(outbox.update().where(outbox.c.number == number).values(payload=payload))

    def remove(self, number: int) -> None:
        self._delete(outbox.c.number, [number])


class SqlMemos(Store):
    def get(self, key: str) -> str | None:
        row = self._row(_MEMO, key=key)
        return row.value if row else None

    def set(self, key: str, value: str) -> None:
        self._put(memos, [{"key": key, "value": value}], "key")
