from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.audit.entries import SNAPSHOTS, AuditEntry, AuditStatus
from copydesk.audit.queries import AuditQuery, CallFilter, CallQuery, in_utc
from copydesk.runs.run import Event
from copydesk.values import Listing, storable
from copydesk_persistence.store import Row, Store
from copydesk_persistence.tables.conversations import messages
from copydesk_persistence.tables.records import audit_log
from copydesk_persistence.tables.runs import run_events, runs

_entry, _event = audit_log.c, run_events.c
_EVENT_KEY = sa.tuple_(_event.run_id, _event.number)

_NEWEST = sa.select(*(column for column in _entry if column.name not in SNAPSHOTS)).order_by(
    _entry.start_time.desc(), _entry.id
)
_CHANGED = sa.case(
    (
        _entry.kind == "change",
        sa.func.coalesce(*(_entry.details[key].as_string() for key in ("path", "alias"))),
    )
)
_SEARCHED = (_entry.action, _entry.feature_alias, _entry.model_id, _entry.error_message, _CHANGED)


class SqlAudit(Store):
    def save(self, entries: Sequence[AuditEntry]) -> None:
        self._put(audit_log, [_stored(entry) for entry in entries], "id")

    def abandon(self, run_id: UUID) -> None:
        self._connection.execute(
            audit_log.update()
            .where(_entry.run_id == run_id, _entry.status == AuditStatus.RUNNING)
            .values(
                status=AuditStatus.FAILED,
                error_category="interrupted",
                error_message="Its process died, so its outcome is unknown.",
            )
        )

    def by_id(self, entry_id: UUID) -> AuditEntry | None:
        row = self._row(sa.select(audit_log).where(_entry.id == entry_id))
        return _loaded(row) if row else None

    def listing(self, query: AuditQuery, skip: int, take: int) -> Listing[AuditEntry]:
        return self._listing(_NEWEST.where(*_conditions(query)), skip, take, _loaded)

    def of_run(self, run_id: UUID, query: CallQuery, skip: int, take: int) -> Listing[AuditEntry]:
        # Sorting ids alone spares the database from reading the snapshots of a whole sweep.
        order = _entry.start_time, _entry.id
        wanted = sa.select(_entry.id).where(_entry.run_id == run_id, *_call_conditions(query))
        ids = self._listing(wanted.order_by(*order), skip, take, lambda row: row.id)
        rows = self._rows(sa.select(audit_log).where(_entry.id.in_(ids.items)).order_by(*order))
        return Listing(ids.total, [_loaded(row) for row in rows])

    def events(self, run_id: UUID, types: Collection[str], take: int) -> list[Event]:
        query = sa.select(_event.type, _event.data, _event.number).order_by(_event.number).limit(take)
        return [
            Event(*row) for row in self._rows(query.where(_event.run_id == run_id, _event.type.in_(types)))
        ]

    def shown_arguments(self, run_id: UUID, among: Collection[str]) -> set[str]:
        arguments = sa.case(
            (_event.type.in_(("tool.call", "subagent.tool.call")), _event.data["arguments"].as_string())
        )
        query = sa.select(arguments).where(_event.run_id == run_id, arguments.in_(among))
        return set(self._connection.scalars(query))

    def prune(self, before: datetime, limit: int) -> int:
        old = sa.select(_entry.id).where(_entry.start_time < before).limit(limit)
        return self._connection.execute(audit_log.delete().where(_entry.id.in_(old))).rowcount

    def runs_with_events(
        self, types: Collection[str], ended_before: datetime, after: UUID | None, take: int
    ) -> list[UUID]:
        query = sa.select(runs.c.id).where(
            runs.c.finished_at < ended_before,
            runs.c.id > after if after else sa.true(),
            ~sa.exists().where(messages.c.run_id == runs.c.id),
            sa.exists().where(_event.run_id == runs.c.id, _event.type.in_(types)),
        )
        return list(self._connection.scalars(query.order_by(runs.c.id).limit(take)))

    def replace_first_events(self, run_ids: Collection[UUID], types: Collection[str], event: Event) -> int:
        firsts = sa.select(_event.run_id, sa.func.min(_event.number)).where(*_of_ended(run_ids, types))
        update = run_events.update().where(_EVENT_KEY.in_(firsts.group_by(_event.run_id).correlate(None)))
        return self._connection.execute(update.values(type=event.type, data=event.data)).rowcount

    def prune_events(self, run_ids: Collection[UUID], types: Collection[str], limit: int) -> int:
        later = run_events.alias("later")
        is_not_last = sa.exists().where(later.c.run_id == _event.run_id, later.c.number > _event.number)
        old = sa.select(_event.run_id, _event.number).where(*_of_ended(run_ids, types), is_not_last)
        delete = run_events.delete().where(_EVENT_KEY.in_(old.limit(limit).correlate(None)))
        return self._connection.execute(delete).rowcount


def _of_ended(run_ids: Collection[UUID], types: Collection[str]) -> list[sa.ColumnElement[bool]]:
    """One may have been retried since it was chosen."""
    ended = sa.select(runs.c.id).where(runs.c.id.in_(run_ids), runs.c.finished_at.is_not(None))
    return [_event.run_id.in_(ended), _event.type.in_(types)]


def matching(table: sa.Table, query: CallFilter) -> list[sa.ColumnElement[bool]]:
    """A condition for each field of the query that is set and has a column's name."""
    return [table.c[name] == value for name, value in vars(query).items() if value and name in table.c]


def _conditions(query: AuditQuery) -> Iterator[sa.ColumnElement[bool]]:
    yield from matching(audit_log, query)
    if query.from_date:
        yield _entry.start_time >= in_utc(query.from_date)
    if query.to_date:
        yield _entry.start_time <= in_utc(query.to_date)
    if query.search_text:
        yield sa.or_(*(column.icontains(query.search_text, autoescape=True) for column in _SEARCHED))


def _call_conditions(query: CallQuery) -> Iterator[sa.ColumnElement[bool]]:
    if query.item:
        yield _entry.details["item"].as_string() == query.item
    if query.kind:
        yield _entry.kind == query.kind
    if query.only_troubled:
        yield sa.or_(
            _entry.status.not_in([AuditStatus.SUCCEEDED, AuditStatus.RUNNING]),
            _entry.details["guardrails"].as_string().is_not(None),
        )


def _loaded(row: Row) -> AuditEntry:
    fields: dict[str, Any] = row._asdict() | {"status": AuditStatus(row.status)}
    return AuditEntry(**fields)


def _stored(entry: AuditEntry) -> dict[str, Any]:
    return {name: storable(value) if isinstance(value, str) else value for name, value in vars(entry).items()}
