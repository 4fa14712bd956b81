"""The queries behind a review: choosing and counting changes by what checking them found."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.changesets.changes import ChangeKind, ChangeSet, ChangeStatus
from copydesk.changesets.findings import (
    PLACE_TAKEN,
    ChangeFilter,
    Concern,
    Examined,
    Finding,
    Tally,
    Unchecked,
)
from copydesk.content.reach import Reach
from copydesk.content.store import Heading
from copydesk.errors import Clash
from copydesk_persistence.store import Row, Select, Store, batches, within
from copydesk_persistence.tables.content import item_versions, items
from copydesk_persistence.tables.runs import change_checks, changes

_change, _check = changes.c, change_checks.c
_CHECKED = changes.join(change_checks)
_WITH_PAGES = _CHECKED.outerjoin(items, items.c.id == _change.item_id)
_IS_UNTRIED = sa.func.coalesce(_check.version, -1) != sa.func.coalesce(items.c.version, 0)
_IS_WARNED = _check.concerns.is_not(None) & (_change.status != ChangeStatus.LEFT_OUT)
_SAVES = sa.select(sa.func.count()).select_from(item_versions).scalar_subquery()
_SAME_CHANGE = change_checks.update().where(
    _check.change_id == sa.bindparam("change"), _check.stamp == sa.bindparam("known")
)
ORDER = _change.path, _change.item_id, _change.field.is_not(None), _change.field == "body", _change.field


def _has_shifted(change: sa.FromClause) -> sa.Exists:
    """Whether applying it moved or deleted its page. If someone had done so already, undo leaves the page."""
    written, found = item_versions.alias(), item_versions.alias()
    return (
        sa.exists()
        .where(
            written.c.item_id == change.c.item_id,
            written.c.change_set_id == change.c.set_id,
            found.c.item_id == written.c.item_id,
            found.c.version == written.c.version - 1,
            (found.c.path != written.c.path) | (found.c.deleted != written.c.deleted),
        )
        .correlate(change)
    )


def _is_held(path: Any, leaving: Sequence[ChangeKind]) -> sa.Exists:
    """Whether another page is at the path, which the set does not take away from there."""
    holder, other = items.alias("holder"), changes.alias()
    leaves = sa.exists().where(
        other.c.set_id == _change.set_id,
        other.c.item_id == holder.c.id,
        sa.case((other.c.status == _change.status, other.c.kind)).in_(leaving),  # Or SQLite picks that index.
        *(
            [(other.c.kind == ChangeKind.CREATE) | _has_shifted(other)]
            if ChangeKind.CREATE in leaving
            else []
        ),
    )
    return sa.exists().where(
        holder.c.space == _change.space,
        holder.c.path == path,
        sa.text("NOT holder.deleted"),  # As the partial index spells it.
        holder.c.id != _change.item_id,
        ~leaves.correlate(changes, holder),
    )


def _clash() -> sa.ColumnElement[Any]:
    """A path can be taken without the change's own page being saved, so that is asked each time."""
    rival = changes.alias()
    is_shared = sa.exists().where(
        rival.c.set_id == _change.set_id,
        rival.c.destination == _change.destination,
        rival.c.space == _change.space,
        sa.case((rival.c.status == _change.status, rival.c.id)) < _change.id,
    )
    page = items.alias()
    # A deleted page comes back where it last was, which need not be where the agent saw it.
    last_path = (
        sa.select(page.c.path).where(page.c.id == _change.item_id).correlate(changes).scalar_subquery()
    )
    way_back = sa.case((_change.kind == ChangeKind.DELETE, last_path), else_=_change.path)
    is_blocked = _is_held(way_back, [ChangeKind.MOVE, ChangeKind.CREATE]) & _has_shifted(changes)
    is_taken = sa.case(
        (_change.kind == ChangeKind.EDIT, sa.false()),
        (
            _change.status == ChangeStatus.PROPOSED,
            _is_held(_change.destination, [ChangeKind.MOVE, ChangeKind.DELETE]) | is_shared,
        ),
        (_change.kind != ChangeKind.CREATE, is_blocked),
        else_=sa.false(),
    )
    return sa.case(
        (_change.status.in_([ChangeStatus.LEFT_OUT, ChangeStatus.UNDONE]), sa.null()),
        (_check.clash.is_not(None), _check.clash),
        (is_taken, PLACE_TAKEN),
    )


_CLASH = _clash()


def matching(set_id: UUID, wanted: ChangeFilter, *columns: Any) -> list[Select]:
    """One query, unless there are too many ids for that."""
    query = sa.select(*columns).select_from(_CHECKED)
    for value, condition in (
        (wanted.status, _change.status == wanted.status),
        (wanted.kinds, _change.kind.in_(wanted.kinds)),
        (wanted.field, _change.field == wanted.field),
        (wanted.warned, _IS_WARNED),
        (wanted.clashing, _CLASH.is_not(None)),
    ):
        query = query.where(condition) if value else query
    if wanted.path:
        # SQLite knows the case of ASCII letters alone.
        spellings = {wanted.path, wanted.path.lower()}
        ends = _change.path, _change.destination
        query = query.where(sa.or_(*(e.icontains(text, autoescape=True) for e in ends for text in spellings)))
    if wanted.ids is None:
        return [query.where(_change.set_id == set_id)]
    in_set = sa.func.coalesce(_change.set_id, _change.set_id) == set_id  # Or SQLite reads the whole set.
    return [query.where(_change.id.in_(batch), in_set) for batch in batches(wanted.ids)]


class SqlChangeChecks(Store):
    def findings(self, set_id: UUID, wanted: ChangeFilter, skip: int, take: int) -> list[Finding]:
        columns = _change.id, _check.stamp, _check.size, _CLASH, _check.concerns
        queries = (query.order_by(*ORDER) for query in matching(set_id, wanted, *columns))
        return [_finding(row) for query in queries for row in self._rows(query.offset(skip).limit(take))]

    def count(self, set_id: UUID, wanted: ChangeFilter) -> int:
        return sum(self._rows(query)[0][0] for query in matching(set_id, wanted, sa.func.count()))

    def paths(self, set_id: UUID, wanted: ChangeFilter) -> dict[UUID, str]:
        queries = matching(set_id, wanted, _change.id, _change.path)
        return {row.id: row.path for query in queries for row in self._rows(query)}

    def clashes(self, set_id: UUID) -> list[Clash]:
        [query] = matching(
            set_id, ChangeFilter(clashing=True), _change.path, _change.field, _CLASH, _change.id
        )
        return [Clash(*row) for row in self._rows(query.order_by(*ORDER))]

    def tally(self, change_set: ChangeSet, live: ChangeStatus | None) -> Tally:
        groups = _change.status, _change.kind, _change.field
        is_unchecked = _IS_UNTRIED | _is_unexamined(change_set)
        counts = (
            sa.func.count(sa.case((_IS_WARNED, 1))),
            sa.func.count(_CLASH),
            sa.func.count(sa.case((is_unchecked, 1))),
        )
        query = sa.select(*groups, sa.func.count(), *counts).select_from(_WITH_PAGES).group_by(*groups)
        tally = Tally()
        for status, kind, field, total, warned, clashing, unchecked in self._rows(
            query.where(_change.set_id == change_set.id)
        ):
            tally.statuses[ChangeStatus(status)] += total
            tally.kinds[ChangeKind(kind)] += total
            tally.fields.update({field: total} if field else {})
            tally.warned += warned
            if status == live:
                tally.clashing += clashing
                tally.unchecked += unchecked
        return tally

    def headings(self, item_ids: Collection[UUID]) -> dict[UUID, Heading]:
        query = sa.select(items.c.id, items.c.path, items.c.title).where(~items.c.deleted)
        queries = (query.where(items.c.id.in_(batch)) for batch in batches(item_ids))
        return {row.id: Heading(*row) for each in queries for row in self._rows(each)}

    def unpublished(self, set_id: UUID, reach: Reach, *, undone: bool) -> list[UUID]:
        status = ChangeStatus.UNDONE if undone else ChangeStatus.APPLIED
        published = items.c.published_version if undone else sa.func.coalesce(items.c.published_version, 0)
        query = sa.select(items.c.id).where(
            items.c.id.in_(
                sa.select(_change.item_id).where(_change.set_id == set_id, _change.status == status)
            ),
            ~items.c.deleted,
            within(reach, items.c.space, items.c.path),
            items.c.scheduled_version.is_(None),
            published != items.c.version,
        )
        return list(self._connection.scalars(query))

    def untried(self, set_id: UUID, status: ChangeStatus, take: int | None) -> list[Unchecked]:
        return self._unchecked(_WITH_PAGES, set_id, (_change.status == status) & _IS_UNTRIED, take)

    def unexamined(self, change_set: ChangeSet, take: int | None) -> list[Unchecked]:
        return self._unchecked(_CHECKED, change_set.id, _is_unexamined(change_set), take)

    def save_clashes(self, found: Mapping[Unchecked, tuple[int, str | None]]) -> None:
        self._save({each: {"version": version, "clash": clash} for each, (version, clash) in found.items()})

    def save_concerns(self, found: Mapping[Unchecked, Examined], revision: int) -> None:
        self._save(
            {
                each: {
                    "revision": revision,
                    "rests_on_others": rests_on_others,
                    "saves": saves,
                    "concerns": [dataclasses.asdict(concern) for concern in concerns] or None,
                }
                for each, (concerns, rests_on_others, saves) in found.items()
            }
        )

    def _save(self, found: Mapping[Unchecked, dict[str, Any]]) -> None:
        # In one order, or two readers that save at once could deadlock.
        rows = [{"change": each.change_id, "known": each.stamp} | found[each] for each in sorted(found)]
        self._connection.execute(_SAME_CHANGE, rows)

    def _unchecked(self, source: sa.Join, set_id: UUID, condition: Any, take: int | None) -> list[Unchecked]:
        query = sa.select(_change.id, _change.item_id, _check.stamp, _check.size).select_from(source)
        query = query.where(_change.set_id == set_id, condition).order_by(_change.path).limit(take)
        return [Unchecked(*row) for row in self._rows(query)]


def _is_unexamined(change_set: ChangeSet) -> sa.ColumnElement[bool]:
    is_old = _check.revision.is_(None) | (_check.rests_on_others & (_check.revision != change_set.revision))
    is_outdated = _check.saves.is_not(None) & (_check.saves != _SAVES)
    return (_change.status == ChangeStatus.PROPOSED) & (is_old | is_outdated)


def _finding(row: Row) -> Finding:
    change_id, stamp, size, clash, concerns = row
    return Finding(change_id, stamp, size, clash, [Concern(**each) for each in concerns or ()])
