from collections.abc import Collection, Iterable, Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.changesets.changes import Change, ChangeKind, ChangeSet, ChangeStatus, SetStatus, Summary
from copydesk.content.reach import Reach
from copydesk.values import ABSENT, Listing
from copydesk_persistence.store import Row, Select, Store, batches
from copydesk_persistence.store import within as lies_within
from copydesk_persistence.tables import runs as tables
from copydesk_persistence.tables.accounts import users
from copydesk_persistence.tables.links import UNREAD, link_staged

_set, _change, _user = tables.change_sets.c, tables.changes.c, users.c
_STATES = ("before", "after", "replaced", "written", "added")

_PENDING = sa.select(tables.change_sets).where(
    _set.conversation_id == sa.bindparam("conversation"), _set.status == SetStatus.PENDING
)
_CHANGES = sa.select(tables.changes).where(_change.set_id == sa.bindparam("set"))
_OF_ITEM = _CHANGES.where(_change.item_id == sa.bindparam("item"))
_PROPOSED = _CHANGES.where(_change.status == ChangeStatus.PROPOSED)
_ARRIVAL = _PROPOSED.where(
    _change.space == sa.bindparam("space"), _change.destination == sa.bindparam("path")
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
_ANY = sa.select(_change.id).where(_change.set_id == sa.bindparam("set")).limit(1)


class SqlChangeSets(Store):
    def get(self, set_id: UUID) -> ChangeSet | None:
        row = self._row(self._locking(sa.select(tables.change_sets).where(_set.id == set_id)))
        return ChangeSet(**_set_values(row)) if row else None

    def pending_of(self, conversation_id: UUID) -> ChangeSet | None:
        row = self._row(self._locking(_PENDING), conversation=conversation_id)
        return ChangeSet(**_set_values(row)) if row else None

    def summary(self, set_id: UUID, within: Sequence[Reach] | None) -> Summary | None:
        row = self._row(_summaries(within).where(_set.id == set_id))
        return Summary(**_set_values(row)) if row else None

    def listing(
        self, within: Sequence[Reach] | None, status: SetStatus | None, skip: int, take: int
    ) -> Listing[Summary]:
        query = _summaries(within).order_by(_set.created_at.desc())
        query = query.where(_set.status == status) if status else query
        return self._listing(query, skip, take, lambda row: Summary(**_set_values(row)))

    def save(self, change_set: ChangeSet) -> None:
        self._put(tables.change_sets, [vars(change_set)], "id")
        if change_set.status is not SetStatus.PENDING:
            self._delete(link_staged.c.set_id, [change_set.id])

    def remove_if_empty(self, set_id: UUID) -> None:
        if not self._row(_ANY, set=set_id):
            self._delete(_set.id, [set_id])

    def changes(self, set_id: UUID, skip: int = 0, take: int | None = None) -> list[Change]:
        order = (
            _change.path,
            _change.item_id,
            _change.field.is_not(None),
            _change.field == "body",
            _change.field,
        )
        return [
            _loaded(row) for row in self._rows(_CHANGES.order_by(*order).offset(skip).limit(take), set=set_id)
        ]

    def change(self, set_id: UUID, change_id: UUID) -> Change | None:
        row = self._row(_CHANGES.where(_change.id == change_id), set=set_id)
        return _loaded(row) if row else None

    def changes_of(self, set_id: UUID, item_id: UUID) -> list[Change]:
        return [_loaded(row) for row in self._rows(_OF_ITEM, set=set_id, item=item_id)]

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

    def save_changes(self, set_id: UUID, changes: Sequence[Change]) -> None:
        self._put(tables.changes, [_stored(change) | {"set_id": set_id} for change in changes], "id")
        undecided = ChangeStatus.PROPOSED, ChangeStatus.LEFT_OUT
        self._mark_unread((set_id, change.item_id) for change in changes if change.status in undecided)

    def remove_changes(self, change_ids: Collection[UUID]) -> None:
        for batch in batches(change_ids):
            removal = tables.changes.delete().where(_change.id.in_(batch))
            rows = self._rows(removal.returning(_change.set_id, _change.item_id))
            self._mark_unread((row.set_id, row.item_id) for row in rows)

    def _mark_unread(self, pages: Iterable[tuple[UUID, UUID]]) -> None:
        """Tells the link index of them. Each is a change set's id and a page's."""
        rows = [{"set_id": set_id, "kind": UNREAD, "key": "", "item_id": each} for set_id, each in set(pages)]
        if rows:
            self._connection.execute(self._insert(link_staged).on_conflict_do_nothing(), rows)


def _summaries(within: Sequence[Reach] | None) -> Select:
    def counted(what: Any, *conditions: Any) -> sa.ScalarSelect[int]:
        return sa.select(sa.func.count(what)).where(_change.set_id == _set.id, *conditions).scalar_subquery()

    query = sa.select(
        tables.change_sets,
        sa.select(_user.username).where(_user.id == _set.user_id).scalar_subquery().label("user_name"),
        counted(_change.id).label("total"),
        counted(_change.id, _change.status == ChangeStatus.LEFT_OUT).label("left_out"),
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


def _loaded(row: Row) -> Change:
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
        **row.states,
    )
