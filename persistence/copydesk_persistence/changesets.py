import dataclasses
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any
from uuid import UUID, uuid4

import sqlalchemy as sa

from copydesk.changesets.changes import Change, ChangeKind, ChangeSet, ChangeStatus, SetStatus, Summary
from copydesk.changesets.findings import ChangeFilter, Redo, RedoState, Spent
from copydesk.content.items import texts_in
from copydesk.content.reach import Reach
from copydesk.values import ABSENT, Listing
from copydesk_persistence.change_checks import ORDER, SqlChangeChecks, matching
from copydesk_persistence.line import frequent
from copydesk_persistence.store import Row, Select, batches
from copydesk_persistence.store import within as lies_within
from copydesk_persistence.tables import runs as tables
from copydesk_persistence.tables.accounts import users
from copydesk_persistence.tables.content import items
from copydesk_persistence.tables.links import UNREAD, link_staged

_set, _change, _user = tables.change_sets.c, tables.changes.c, users.c
_check, _redo = tables.change_checks.c, tables.change_redos.c
_MAX_PATHS_SOUGHT = 20
_STATES = ("before", "after", "replaced", "written", "added")

_IN_CONVERSATION = _set.conversation_id == sa.bindparam("conversation")
_PENDING = frequent(sa.select(tables.change_sets).where(_IN_CONVERSATION, _set.status == SetStatus.PENDING))
_REJECTED = frequent(sa.select(_set.id).where(_IN_CONVERSATION, _set.status == SetStatus.REJECTED))
_CHANGES = sa.select(tables.changes).where(_change.set_id == sa.bindparam("set"))
_OF_ITEM = frequent(_CHANGES.where(_change.item_id == sa.bindparam("item")))
_PROPOSED = _CHANGES.where(_change.status == ChangeStatus.PROPOSED)
_ARRIVAL = frequent(
    _PROPOSED.where(_change.space == sa.bindparam("space"), _change.destination == sa.bindparam("path"))
)
_PROPOSED_PAGES = _PROPOSED.with_only_columns(_change.item_id)
_PLACED = _PROPOSED_PAGES.where(
    _change.field.is_(None), _change.item_id.in_(sa.bindparam("ids", expanding=True))
)
_ARRIVING = _PROPOSED_PAGES.add_columns(_change.destination).where(
    _change.space == sa.bindparam("space"),
    _change.destination >= sa.bindparam("first"),
    _change.destination < sa.bindparam("beyond"),
)
_ANY = frequent(sa.select(_change.id).where(_change.set_id == sa.bindparam("set")).limit(1))


class SqlChangeSets(SqlChangeChecks):
    def get(self, set_id: UUID) -> ChangeSet | None:
        row = self._row(self._locking(sa.select(tables.change_sets).where(_set.id == set_id)))
        return ChangeSet(**_set_values(row)) if row else None

    def pending_of(self, conversation_id: UUID) -> ChangeSet | None:
        row = self._row(self._locking_kept(_PENDING), conversation=conversation_id)
        return ChangeSet(**_set_values(row)) if row else None

    def has_rejected(self, conversation_id: UUID) -> bool:
        return bool(self._row(_REJECTED, conversation=conversation_id))

    def summary(self, set_id: UUID, within: Sequence[Reach] | None) -> Summary | None:
        row = self._row(_summaries(within).where(_set.id == set_id))
        return Summary(**_set_values(row)) if row else None

    def listing(
        self,
        within: Sequence[Reach] | None,
        status: SetStatus | None,
        skip: int,
        take: int,
        run_id: UUID | None = None,
    ) -> Listing[Summary]:
        query = _summaries(within).order_by(_set.created_at.desc())
        query = query.where(_set.status == status) if status else query
        query = query.where(_set.run_id == run_id) if run_id else query
        return self._listing(query, skip, take, lambda row: Summary(**_set_values(row)))

    def proposing(self, item_id: UUID, within: Sequence[Reach] | None, take: int) -> list[Summary]:
        statuses = sa.select(_change.status).where(_change.set_id == _set.id, _change.item_id == item_id)
        is_proposed = sa.literal(ChangeStatus.PROPOSED).in_(statuses)  # Or SQLite picks the index by status.
        query = _summaries(within).where(_set.status == SetStatus.PENDING, is_proposed)
        rows = self._rows(query.order_by(_set.created_at.desc()).limit(take))
        return [Summary(**_set_values(row)) for row in rows]

    def due(self, moment: datetime) -> list[UUID]:
        query = sa.select(_set.id).where(_set.scheduled_at <= moment).order_by(_set.scheduled_at)
        return list(self._connection.scalars(query))

    def save(self, change_set: ChangeSet) -> None:
        self._put(tables.change_sets, [vars(change_set)], "id")
        if change_set.status is not SetStatus.PENDING:
            self._delete(link_staged.c.set_id, [change_set.id])

    def remove_if_empty(self, set_id: UUID) -> None:
        if not self._row(_ANY, set=set_id):
            self._delete(_set.id, [set_id])

    def changes(self, set_id: UUID, skip: int = 0, take: int | None = None) -> list[Change]:
        query = _CHANGES.order_by(*ORDER).offset(skip).limit(take)
        return [_loaded(row) for row in self._rows(query, set=set_id)]

    def change(self, set_id: UUID, change_id: UUID) -> Change | None:
        row = self._row(_CHANGES.where(_change.id == change_id), set=set_id)
        return _loaded(row) if row else None

    def changes_of(self, set_id: UUID, item_id: UUID) -> list[Change]:
        return [_loaded(row) for row in self._rows(_OF_ITEM, set=set_id, item=item_id)]

    def changes_to(self, set_id: UUID, item_ids: Collection[UUID]) -> list[Change]:
        queries = (_CHANGES.where(_change.item_id.in_(batch)) for batch in batches(item_ids))
        return [_loaded(row) for query in queries for row in self._rows(query, set=set_id)]

    def find(self, set_id: UUID, wanted: ChangeFilter, *, values: bool = True) -> list[Change]:
        columns = [column for column in _change if values or column is not _change.states]
        return [_loaded(row) for query in matching(set_id, wanted, *columns) for row in self._rows(query)]

    def near(self, set_id: UUID, paths: Collection[str]) -> list[Change]:
        if len(paths) > _MAX_PATHS_SOUGHT:
            return self.changes(set_id)
        below = sa.or_(*(_change.destination.startswith(path, autoescape=True) for path in paths))
        arriving = sa.select(_change.item_id).where(_change.set_id == set_id, below).correlate(None)
        # JSON may spell any other character as an escape.
        plain = (max(re.findall(r"[\w/.-]+", path, re.ASCII), key=len) for path in paths)
        naming = (sa.cast(_change.states, sa.Text).contains(part, autoescape=True) for part in plain)
        query = _CHANGES.where(sa.or_(_change.item_id.in_(arriving), *naming))
        return [_loaded(row) for row in self._rows(query, set=set_id)]

    def places(self, set_id: UUID, space: str) -> list[tuple[str, str | None, str | None, UUID | None]]:
        query = _PROPOSED.with_only_columns(
            _change.path, _change.destination, items.c.path, _change.amended_by
        )
        query = query.outerjoin(items, items.c.id == _change.item_id).where(_change.space == space)
        return [tuple(row) for row in self._rows(query, set=set_id)]

    def arrival(self, set_id: UUID, space: str, path: str) -> Change | None:
        row = self._row(_ARRIVAL, set=set_id, space=space, path=path)
        return _loaded(row) if row else None

    def placed(self, set_id: UUID, ids: Collection[UUID]) -> set[UUID]:
        return {row.item_id for batch in batches(ids) for row in self._rows(_PLACED, set=set_id, ids=batch)}

    def arriving(self, set_id: UUID, reach: Reach) -> set[UUID]:
        # One range of the index for each root. "0" is the character after "/".
        return {
            row.item_id
            for root in reach.roots
            for row in self._rows(
                _ARRIVING, set=set_id, space=reach.space, first=root, beyond=root.rstrip("/") + "0"
            )
            if reach.covers(row.destination)
        }

    def save_changes(
        self, set_id: UUID, changes: Sequence[Change], fits: Mapping[UUID, int] | None = None
    ) -> None:
        self._put(tables.changes, [_stored(change) | {"set_id": set_id} for change in changes], "id")
        checks = [_blank_check(change, (fits or {}).get(change.item_id)) for change in changes]
        self._put(tables.change_checks, checks, "change_id")
        undecided = ChangeStatus.PROPOSED, ChangeStatus.LEFT_OUT
        self._mark_unread((set_id, change.item_id) for change in changes if change.status in undecided)

    def set_status(self, set_id: UUID, change_ids: Collection[UUID], status: ChangeStatus) -> None:
        rows: list[Row] = []
        for batch in batches(change_ids):
            update = tables.changes.update().where(_change.id.in_(batch), _change.status != status)
            rows += self._rows(update.values(status=status).returning(_change.item_id, _change.kind))
        self._mark_unread((set_id, row.item_id) for row in rows)
        in_set, checks = sa.select(_change.id).where(_change.set_id == set_id), tables.change_checks.update()
        # Once a page comes or goes, even a link that worked may not.
        pages_moved = any(row.kind != ChangeKind.EDIT for row in rows)
        is_stale = _check.saves.is_not(None) if pages_moved else _check.rests_on_others
        self._connection.execute(checks.where(_check.change_id.in_(in_set), is_stale).values(revision=None))
        deleted = {row.item_id for row in rows if row.kind == ChangeKind.DELETE}
        for batch in batches(deleted):  # Whether a page is deleted decides whether its edits clash.
            edits = checks.where(_check.change_id.in_(in_set.where(_change.item_id.in_(batch))))
            self._connection.execute(edits.values(version=None))

    def remove_changes(self, change_ids: Collection[UUID]) -> None:
        for batch in batches(change_ids):
            removal = tables.changes.delete().where(_change.id.in_(batch))
            rows = self._rows(removal.returning(_change.set_id, _change.item_id))
            self._mark_unread((row.set_id, row.item_id) for row in rows)

    def redo(self, redo_id: UUID) -> Redo | None:
        row = self._row(sa.select(tables.change_redos).where(_redo.id == redo_id))
        return _loaded_redo(row) if row else None

    def redos(self, set_id: UUID) -> list[Redo]:
        query = sa.select(tables.change_redos).where(
            _redo.set_id == set_id, _redo.state != RedoState.OVERTAKEN
        )
        return [_loaded_redo(row) for row in self._rows(query)]

    def spent_on_redos(self, set_id: UUID) -> Spent:
        run = tables.runs.c
        query = sa.select(sa.func.sum(run.input_tokens + run.output_tokens), sa.func.sum(run.cost))
        [(tokens, cost)] = self._rows(query.where(run.id == _redo.run_id, _redo.set_id == set_id))
        return Spent(int(tokens or 0), cost or 0)

    def add_redo(self, redo: Redo) -> None:
        self._add(tables.change_redos, [vars(redo)])

    def update_redo(self, redo_id: UUID, **values: Any) -> None:
        self._connection.execute(tables.change_redos.update().where(_redo.id == redo_id).values(values))

    def overtake_redos(self, set_id: UUID, change_id: UUID) -> None:
        update = tables.change_redos.update().where(_redo.set_id == set_id, _redo.change_id == change_id)
        self._connection.execute(update.values(state=RedoState.OVERTAKEN))

    def _mark_unread(self, pages: Iterable[tuple[UUID, UUID]]) -> None:
        """Tells the link index of them. Each is a change set's id and a page's."""
        rows = [{"set_id": set_id, "kind": UNREAD, "key": "", "item_id": each} for set_id, each in set(pages)]
        self._add_missing(link_staged, rows)


def _summaries(within: Sequence[Reach] | None) -> Select:
    def counted(what: Any, *conditions: Any) -> sa.ScalarSelect[int]:
        return sa.select(sa.func.count(what)).where(_change.set_id == _set.id, *conditions).scalar_subquery()

    query = sa.select(
        tables.change_sets,
        sa.select(_user.username).where(_user.id == _set.user_id).scalar_subquery().label("user_name"),
        counted(_change.set_id).label("total"),
        counted(_change.set_id, _change.status == ChangeStatus.LEFT_OUT).label("left_out"),
        counted(_change.item_id.distinct()).label("pages"),
    )
    if within is None:
        return query
    ends = _change.path, sa.func.coalesce(_change.destination, _change.path)
    inside = (sa.or_(*(lies_within(reach, _change.space, end) for reach in within)) for end in ends)
    return query.where(~sa.exists().where(_change.set_id == _set.id, ~sa.and_(*inside)))


def _set_values(row: Row) -> dict[str, Any]:
    return row._asdict() | {"status": SetStatus(row.status)}


def _stored(change: Change) -> dict[str, Any]:
    values = dict(vars(change))
    states = {name: value for name in _STATES if (value := values.pop(name)) is not ABSENT}
    return values | {"states": states, "destination": change.destination}


def _blank_check(change: Change, version: int | None) -> dict[str, Any]:
    size = sum(map(len, texts_in([value for value in (change.before, change.after) if value is not ABSENT])))
    unknown = {"clash": None, "revision": None, "rests_on_others": False, "saves": None, "concerns": None}
    return {"change_id": change.id, "stamp": uuid4(), "size": size, "version": version} | unknown


def _loaded_redo(row: Row) -> Redo:
    return dataclasses.replace(Redo(**row._asdict()), state=RedoState(row.state))


def _loaded(row: Row) -> Change:
    states = row.states if "states" in row._fields else {"after": row.destination or ABSENT}
    return Change(
        id=row.id,
        item_id=row.item_id,
        space=row.space,
        path=row.path,
        kind=ChangeKind(row.kind),
        field=row.field,
        status=ChangeStatus(row.status),
        item_type=row.item_type,
        amended=row.amended,
        amended_by=row.amended_by,
        origin=row.origin,
        **states,
    )
