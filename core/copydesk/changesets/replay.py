"""Apply and undo: one three-way merge, run in either direction. Nothing here writes."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from copydesk.changesets.changes import Change, ChangeKind, ChangeStatus
from copydesk.changesets.findings import PAGE_DELETED, PLACE_TAKEN
from copydesk.content.items import BLANK_FIELDS, Item, with_field
from copydesk.content.reach import Reach
from copydesk.errors import Clash
from copydesk.merging.merge import Overlap, merge
from copydesk.storage import UnitOfWork
from copydesk.values import ABSENT, same


@dataclass
class Outcome:
    """What a replay would write, if it has no clashes."""

    pages: list[Item] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    clashes: list[Clash] = field(default_factory=list)
    places: set[tuple[str, str]] = field(default_factory=set)
    """The space and path of every page, before and after."""


class _Blocked(Exception):
    """Says, as a phrase, why a change cannot be made."""


def replay(uow: UnitOfWork, changes: Sequence[Change], *, undo: bool) -> Outcome:
    stored = uow.content.by_ids({change.item_id for change in changes})
    outcome, arriving = Outcome(), []
    for start, own in _by_page(stored, changes):
        page = _replay_page(start, own, outcome, undo=undo)
        outcome.places |= {(page.space, start.path), (page.space, page.path)}
        if (page.path, page.deleted) != (start.path, start.deleted) or not same(page.fields, start.fields):
            outcome.pages.append(page)
        if not page.deleted and (start.deleted or page.path != start.path):
            arriving.append((page, next(change for change in own if change.field is None)))
    outcome.clashes += _taken_paths(uow, arriving, outcome.pages)
    return outcome


def clashes_within_pages(
    stored: Mapping[UUID, Item], changes: Sequence[Change], *, undo: bool
) -> list[Clash]:
    """All but those over a path that another page has."""
    outcome = Outcome()
    for start, own in _by_page(stored, changes):
        _replay_page(start, own, outcome, undo=undo)
    return outcome.clashes


def _by_page(stored: Mapping[UUID, Item], changes: Sequence[Change]) -> Iterator[tuple[Item, list[Change]]]:
    by_page: dict[UUID, list[Change]] = defaultdict(list)
    for change in changes:
        by_page[change.item_id].append(change)
    for item_id, own in by_page.items():
        yield stored.get(item_id) or dataclasses.replace(own[0].unborn_page(), deleted=True), own


def _replay_page(page: Item, changes: list[Change], outcome: Outcome, *, undo: bool) -> Item:
    creation = next((change for change in changes if change.kind is ChangeKind.CREATE), None)
    # A page must exist before it is edited.
    for change in sorted(changes, key=lambda change: change is not creation):
        try:
            if not undo:
                found = _value(page, change)
                page = _forward(page, change)
                change = dataclasses.replace(change, replaced=found, written=_value(page, change))
            elif creation is None:
                page = _backward(page, change)
            elif change is creation:
                written = {edit.field: edit.written for edit in changes if edit.field}
                page = _remove(
                    page, BLANK_FIELDS | written | ({} if change.added is ABSENT else change.added)
                )
        except _Blocked as reason:
            # Not the page's present path, which may be beyond the reviewer's reach.
            outcome.clashes.append(Clash(change.path, change.field, str(reason), change.id))
        status = ChangeStatus.UNDONE if undo else ChangeStatus.APPLIED
        outcome.changes.append(dataclasses.replace(change, status=status))
    return page


def _value(page: Item, change: Change) -> Any:
    """The part of a page that a change is about."""
    if change.field:
        return page.fields.get(change.field, ABSENT)
    return ABSENT if page.deleted else page.path


def _forward(page: Item, change: Change) -> Item:
    if change.kind is ChangeKind.CREATE:
        return dataclasses.replace(page, deleted=False)
    if change.kind is ChangeKind.DELETE:
        return _remove(page, change.before)
    return _merge(page, change, change.before, change.after)


def _backward(page: Item, change: Change) -> Item:
    if same(change.replaced, change.written):
        return page  # Someone had already done the same, so apply did nothing.
    if change.kind is ChangeKind.DELETE:
        if not page.version:
            raise _Blocked("the page has been removed from the bin for good")
        return dataclasses.replace(page, deleted=False)
    return _merge(page, change, change.written, change.replaced)


def _remove(page: Item, expected: dict[str, Any]) -> Item:
    if not page.deleted and not same(page.fields, expected):
        raise _Blocked("the page has been edited since, and deleting it would lose that")
    return dataclasses.replace(page, deleted=True)


def _merge(page: Item, change: Change, base: Any, wanted: Any) -> Item:
    if page.deleted:
        raise _Blocked(PAGE_DELETED)
    if change.field is None:
        if page.path not in (base, wanted):
            raise _Blocked(f"the page has been moved from {base} since")
        return dataclasses.replace(page, path=wanted)
    try:
        merged = merge(base, _value(page, change), wanted)
    except Overlap as overlap:
        raise _Blocked(f"someone has since written {overlap.ours} where this puts {overlap.theirs}") from None
    return dataclasses.replace(page, fields=with_field(page.fields, change.field, merged))


def _taken_paths(uow: UnitOfWork, arriving: list[tuple[Item, Change]], written: list[Item]) -> list[Clash]:
    after = {page.id: page for page in written}
    holders: dict[tuple[str, str], UUID] = {}
    for space in {page.space for page, _ in arriving}:
        for holder in uow.content.at_paths(Reach(space), [page.path for page, _ in arriving]).values():
            holder = after.get(holder.id, holder)
            if not holder.deleted:
                holders[space, holder.path] = holder.id
    return [
        Clash(change.path, None, PLACE_TAKEN, change.id)
        for page, change in arriving
        if holders.setdefault((page.space, page.path), page.id) != page.id
    ]
