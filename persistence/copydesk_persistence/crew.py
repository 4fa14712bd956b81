from collections.abc import Sequence
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from copydesk.crew.store import Member, OpenMap
from copydesk.runs.run import RunStatus
from copydesk_persistence.store import Store
from copydesk_persistence.tables.crew import open_items, workers
from copydesk_persistence.tables.runs import runs

_ITEM = open_items.c
_IS_FREE = _ITEM.worker_id.is_(None)
_MEMBER = sa.select(workers.c.id).where(workers.c.id == sa.bindparam("member"))
_KEPT_MEMBER = _MEMBER.with_for_update(read=True, key_share=True)  # It does not hold up a heartbeat.
_ON_OFFER = sa.select(
    runs.c.id,
    sa.select(_ITEM.map)
    .where(_ITEM.run_id == runs.c.id, _IS_FREE, ~_ITEM.for_leader)
    .limit(1)
    .scalar_subquery()
    .label("map"),
).where(runs.c.finished_at.is_(None), runs.c.status == RunStatus.RUNNING, runs.c.total > 0)
_CLOSE = open_items.delete().where(
    _ITEM.run_id == sa.bindparam("run"),
    _ITEM.map == sa.bindparam("name"),
    _ITEM.place == sa.bindparam("at"),
    _ITEM.worker_id == sa.bindparam("member"),
)


class SqlCrew(Store):
    def members(self) -> list[Member]:
        return [Member(**row._asdict()) for row in self._connection.execute(sa.select(workers))]

    def join(self, member: Member) -> None:
        self._add(workers, [vars(member)])

    def beat(self, member_id: UUID, moment: datetime) -> bool:
        beat = workers.update().where(workers.c.id == member_id)
        return bool(self._connection.execute(beat.values(beats=workers.c.beats + 1, seen_at=moment)).rowcount)

    def is_member(self, member_id: UUID) -> bool:
        return self._row(_KEPT_MEMBER if self._writing else _MEMBER, member=member_id) is not None

    def remove(self, member_id: UUID) -> None:
        self._delete(workers.c.id, [member_id])

    def offer(self, where: OpenMap, items: Sequence[str]) -> None:
        shared = {"run_id": where.run_id, "map": where.name, "for_leader": False}
        self._add(open_items, [shared | {"place": place, "item": item} for place, item in enumerate(items)])

    def on_offer(self) -> list[OpenMap]:
        return [OpenMap(row.id, row.map) for row in self._rows(_ON_OFFER) if row.map is not None]

    def take(self, where: OpenMap, member_id: UUID, count: int, *, leads: bool) -> dict[int, str]:
        free = sa.select(_ITEM.place).where(_of(where), _IS_FREE)
        free = free if leads else free.where(~_ITEM.for_leader)
        first = free.order_by(_ITEM.place).limit(count).with_for_update(skip_locked=True)
        if not (places := list(self._connection.scalars(first))):
            return {}
        taking = open_items.update().where(_of(where), _ITEM.place.in_(places)).values(worker_id=member_id)
        return dict(sorted(map(tuple, self._rows(taking.returning(_ITEM.place, _ITEM.item)))))

    def give_back(self, where: OpenMap, member_id: UUID, place: int | None) -> None:
        held = open_items.update().where(_of(where), _ITEM.worker_id == member_id)
        held = held if place is None else held.where(_ITEM.place == place)
        self._connection.execute(held.values(worker_id=None, for_leader=place is not None))

    def close(self, where: OpenMap, member_id: UUID, place: int) -> bool:
        which = {"run": where.run_id, "name": where.name, "at": place, "member": member_id}
        return bool(self._connection.execute(_CLOSE, which).rowcount)

    def is_open_to_others(self, where: OpenMap, member_id: UUID) -> bool:
        others = sa.exists().where(_of(where), _ITEM.worker_id.is_distinct_from(member_id))
        return bool(self._connection.scalar(sa.select(others)))

    def withdraw_free(self, where: OpenMap) -> None:
        self._connection.execute(open_items.delete().where(_of(where), _IS_FREE))

    def withdraw_all(self, run_id: UUID) -> None:
        self._connection.execute(open_items.delete().where(_ITEM.run_id == run_id))


def _of(where: OpenMap) -> sa.ColumnElement[bool]:
    return (_ITEM.run_id == where.run_id) & (_ITEM.map == where.name)
