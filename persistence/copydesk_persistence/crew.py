from collections.abc import Collection, Sequence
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
_ON_OFFER = sa.select(runs.c.id, runs.c.claims).where(
    runs.c.finished_at.is_(None),
    runs.c.status == RunStatus.RUNNING,
    sa.select(_ITEM.place)
    .where(_ITEM.run_id == runs.c.id, _IS_FREE, ~_ITEM.for_leader)
    .limit(1)
    .scalar_subquery()
    .is_not(None),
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

    def on_offer(self) -> list[tuple[UUID, int]]:
        return [(row.id, row.claims) for row in self._rows(_ON_OFFER)]

    def take(self, where: OpenMap, member_id: UUID, count: int, *, leads: bool) -> dict[int, str]:
        free = sa.select(_ITEM.place).where(_of(where), _IS_FREE)
        free = free if leads else free.where(~_ITEM.for_leader)
        first = free.order_by(_ITEM.place).limit(count).with_for_update(skip_locked=True)
        if not (places := list(self._connection.scalars(first))):
            return {}
        taking = open_items.update().where(_of(where), _ITEM.place.in_(places)).values(worker_id=member_id)
        return dict(sorted(map(tuple, self._rows(taking.returning(_ITEM.place, _ITEM.item)))))

    def give_back(
        self, where: OpenMap, member_id: UUID, places: Collection[int], *, for_leader: bool
    ) -> None:
        held = open_items.update().where(_of(where), _ITEM.worker_id == member_id, _ITEM.place.in_(places))
        self._connection.execute(held.values(worker_id=None, for_leader=for_leader))

    def close(self, where: OpenMap, member_id: UUID, place: int) -> bool:
        held = open_items.delete().where(_of(where), _ITEM.place == place, _ITEM.worker_id == member_id)
        return bool(self._connection.execute(held).rowcount)

    def count_open(self, where: OpenMap, *, held: bool, at_most: int) -> int:
        some = sa.select(_ITEM.place).where(_of(where), ~_IS_FREE if held else sa.true()).limit(at_most)
        return self._connection.execute(sa.select(sa.func.count()).select_from(some.subquery())).scalar_one()

    def withdraw(self, run_id: UUID, name: str | None = None, *, held_too: bool) -> None:
        whose = _ITEM.run_id == run_id if name is None else _of(OpenMap(run_id, name))
        self._connection.execute(open_items.delete().where(whose, sa.true() if held_too else _IS_FREE))


def _of(where: OpenMap) -> sa.ColumnElement[bool]:
    return (_ITEM.run_id == where.run_id) & (_ITEM.map == where.name)
