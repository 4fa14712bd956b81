from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from copydesk.runs.run import RunStatus
from copydesk.schedules.schedule import Firing, SavedSchedule
from copydesk_persistence.store import Row, Store, batches
from copydesk_persistence.tables.content import item_versions
from copydesk_persistence.tables.definitions import definitions
from copydesk_persistence.tables.runs import change_sets, runs
from copydesk_persistence.tables.schedules import firings, schedules

_IN_COLUMNS = ("id", "user_id", "agent_id", "is_active", "next_at", "created_at")
_ALIAS = sa.select(definitions.c.alias).where(definitions.c.id == schedules.c.agent_id).scalar_subquery()
_SCHEDULES = sa.select(schedules, _ALIAS.label("alias"))
_LISTENING = sa.select(schedules.c.id).where(
    schedules.c.timing == sa.bindparam("timing"), schedules.c.is_active
)
_WITH_RUNS = firings.outerjoin(runs, runs.c.id == firings.c.run_id)


class SqlSchedules(Store):
    def get(self, schedule_id: UUID) -> SavedSchedule | None:
        row = self._row(self._locking(_SCHEDULES.where(schedules.c.id == schedule_id)))
        return _schedule(row) if row else None

    def of_user(self, user_id: UUID | None) -> list[SavedSchedule]:
        query = _SCHEDULES.where(schedules.c.user_id == user_id) if user_id else _SCHEDULES
        return list(map(_schedule, self._rows(query.order_by(schedules.c.created_at))))

    def listening_to(self, when: str) -> list[UUID]:
        return [row.id for row in self._rows(_LISTENING, timing=when)]

    def due_before(self, moment: datetime) -> dict[UUID, datetime]:
        query = sa.select(schedules.c.id, schedules.c.next_at).where(schedules.c.next_at < moment)
        return {row.id: row.next_at for row in self._rows(query)}

    def save(self, schedule: SavedSchedule) -> None:
        document = dict(vars(schedule))
        columns = {name: document.pop(name) for name in _IN_COLUMNS} | {"timing": document.pop("when")}
        self._put(schedules, [columns | {"document": document}], "id")

    def remove(self, schedule_id: UUID) -> None:
        self._delete(schedules.c.id, [schedule_id])

    def log(self, schedule_id: UUID, firing: Firing, causes: Collection[UUID], keep: int) -> None:
        row = {"schedule_id": schedule_id, "at": firing.at, "run_id": firing.run_id, "note": firing.note}
        self._add(firings, [row | {"causes": sorted(map(str, causes))}])
        # Skipped ones must not push out the run that they were skipped for.
        older = (
            sa.select(firings.c.number, runs.c.id, runs.c.finished_at)
            .select_from(_WITH_RUNS)
            .where(firings.c.schedule_id == schedule_id)
            .order_by(firings.c.number.desc())
            .offset(keep)
        )
        self._delete(
            firings.c.number, [each.number for each in self._rows(older) if each.finished_at or not each.id]
        )

    def firings(self, schedule_id: UUID, take: int) -> list[Firing]:
        query = (
            sa.select(firings, runs.c.status)
            .select_from(_WITH_RUNS)
            .where(firings.c.schedule_id == schedule_id)
        )
        return [
            Firing(at=row.at, run_id=row.run_id, status=row.status and RunStatus(row.status), note=row.note)
            for row in self._rows(query.order_by(firings.c.number.desc()).limit(take))
        ]

    def unfinished(self, schedule_id: UUID) -> Sequence[RunStatus]:
        query = sa.select(runs.c.status).join(firings, runs.c.id == firings.c.run_id)
        rows = self._rows(query.where(firings.c.schedule_id == schedule_id, runs.c.finished_at.is_(None)))
        return [RunStatus(row.status) for row in rows]

    def authors(self, versions: Mapping[UUID, int]) -> dict[UUID, set[UUID]]:
        shares_the_set = (runs.c.conversation_id == change_sets.c.conversation_id) & runs.c.staged
        query = (
            sa.select(item_versions.c.item_id, item_versions.c.version, runs.c.agent_id, firings.c.causes)
            .join_from(item_versions, change_sets, change_sets.c.id == item_versions.c.change_set_id)
            .join(runs, (runs.c.id == change_sets.c.run_id) | shares_the_set)
            .outerjoin(firings, firings.c.run_id == runs.c.id)
        )
        found: dict[UUID, set[UUID]] = {}
        for batch in batches(versions):
            for row in self._rows(query.where(item_versions.c.item_id.in_(batch))):
                if row.version == versions[row.item_id]:
                    found.setdefault(row.item_id, set()).update([row.agent_id, *map(UUID, row.causes or ())])
        return found


def _schedule(row: Row) -> SavedSchedule:
    """Its agent goes by the alias that it has now, or had last."""
    named = {"agent": row.alias or row.document["agent"], "when": row.timing}
    return SavedSchedule(**row.document | named | {name: getattr(row, name) for name in _IN_COLUMNS})
