"""Reviewing a change set: leaving out and amending changes, and applying, rejecting or undoing it."""

import dataclasses
import functools
from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.changesets.changes import Change, ChangeKind, ChangeSet, ChangeStatus, SetStatus, Summary
from copydesk.changesets.dependents import with_dependents, with_needs
from copydesk.changesets.replay import replay
from copydesk.changesets.second_reviewer import SecondLook, second_look
from copydesk.content.history import add_versions
from copydesk.content.items import check_fields
from copydesk.content.lookup import types_at
from copydesk.content.reach import Reach
from copydesk.content.schema import schema_of
from copydesk.errors import Clash, Conflict, Forbidden, InvalidInput, NotFound
from copydesk.storage import Database, UnitOfWork
from copydesk.values import ABSENT, Listing, now
from copydesk.wording import count

_ACTIONS = {
    SetStatus.APPLIED: "changeset.apply",
    SetStatus.REJECTED: "changeset.reject",
    SetStatus.UNDONE: "changeset.undo",
}


class ChangeSets:
    """A set exists only for those who reach every path in it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, actor: Actor, set_id: UUID) -> Summary:
        with self._database.read() as uow:
            return _summary(uow, actor, set_id)

    def listing(
        self, actor: Actor, status: SetStatus | None = None, skip: int = 0, take: int = 100
    ) -> Listing[Summary]:
        with self._database.read() as uow:
            return uow.change_sets.listing(_within(actor), status, skip, take)

    def changes(self, actor: Actor, set_id: UUID, skip: int = 0, take: int | None = None) -> Listing[Change]:
        with self._database.read() as uow:
            return Listing(_summary(uow, actor, set_id).total, uow.change_sets.changes(set_id, skip, take))

    def change(self, actor: Actor, set_id: UUID, change_id: UUID) -> Change:
        with self._database.read() as uow:
            return _one(uow, _summary(uow, actor, set_id).id, change_id)

    def present_value(self, actor: Actor, set_id: UUID, change_id: UUID) -> Any:
        """What the field of a change holds now."""
        change = self.change(actor, set_id, change_id)
        with self._database.read() as uow:
            page = uow.content.by_ids([change.item_id]).get(change.item_id)
        if page is None or change.field is None:
            return change.before
        actor.require_path(page.space, page.path)
        return page.fields.get(change.field, ABSENT)

    def conflicts(self, actor: Actor, set_id: UUID) -> list[Clash]:
        """What stands in the way of applying a pending set, or of undoing an applied one."""
        with self._database.read() as uow:
            status = _summary(uow, actor, set_id).status
            if status not in (SetStatus.PENDING, SetStatus.APPLIED):
                return []
            changes = [c for c in uow.change_sets.changes(set_id) if c.status is not ChangeStatus.LEFT_OUT]
            return replay(uow, changes, undo=status is SetStatus.APPLIED).clashes

    def leave_out(self, actor: Actor, set_id: UUID, change_id: UUID, left_out: bool = True) -> list[Change]:
        """Leave a change out or take it back in, with those that go with it. Return all that it touched."""
        with self._database.write() as uow:
            change_set = _open(uow, actor, set_id, SetStatus.PENDING)
            changes = uow.change_sets.changes(set_id)
            touched = with_dependents([_one(uow, set_id, change_id)], changes)
            if not left_out:
                touched = with_needs(touched, changes)
            _revise(uow, change_set, grown=not left_out)
            status = ChangeStatus.LEFT_OUT if left_out else ChangeStatus.PROPOSED
            touched = [dataclasses.replace(other, status=status) for other in touched]
            uow.change_sets.save_changes(set_id, touched)
            action = "changeset.leave_out" if left_out else "changeset.take_back"
            uow.audit.save([entries.change(actor, action, set_id, paths=sorted({c.path for c in touched}))])
        return touched

    def amend(
        self, actor: Actor, set_id: UUID, change_id: UUID, after: Any, over: Sequence[Any] = ()
    ) -> Change:
        """Replace a proposed value. To resolve a conflict, give the field's present value in `over`."""
        with self._database.write() as uow:
            change_set = _open(uow, actor, set_id, SetStatus.PENDING)
            change = _one(uow, set_id, change_id)
            if change.field is None:
                raise InvalidInput("Only a field's value can be amended. Leave this change out instead.")
            type_at = functools.partial(_staged_type, uow, actor, set_id, change.space)
            fields = {change.field: change.after}
            after = schema_of(uow, change.item_type).fit(change.field, after, fields, type_at, guess=True)
            check_fields({change.field: after})
            change = dataclasses.replace(
                change,
                after=after,
                before=over[0] if over else change.before,
                amended=True,
                amended_by=actor.id,
            )
            uow.change_sets.save_changes(set_id, [change])
            _revise(uow, change_set, grown=True)
            uow.audit.save(
                [entries.change(actor, "changeset.amend", set_id, path=change.path, field=change.field)]
            )
        return change

    def second_look(self, actor: Actor, set_id: UUID) -> SecondLook | None:
        """None unless the set is pending, and needs a second reviewer."""
        with self._database.read() as uow:
            summary = _summary(uow, actor, set_id)
            is_pending = summary.status is SetStatus.PENDING
            return second_look(uow, summary, _proposed(uow, set_id)) if is_pending else None

    def approve(self, actor: Actor, set_id: UUID, revision: int | None = None) -> Summary:
        """Vouch for a set as it stands, so that another person may apply it."""
        with self._database.write() as uow:
            change_set = _open(uow, actor, set_id, SetStatus.PENDING, revision)
            look = second_look(uow, change_set, _proposed(uow, set_id))
            # A colleague's approval lets every author apply, so an author's must not replace it.
            if not (look and actor.id in look.authors and look.approved_by not in (None, *look.authors)):
                uow.change_sets.save(dataclasses.replace(change_set, approved_by=actor.id))
            uow.audit.save([entries.change(actor, "changeset.approve", set_id, revision=change_set.revision)])
            return _summary(uow, actor, set_id)

    def apply(self, actor: Actor, set_id: UUID, revision: int | None = None) -> Summary:
        """With the `revision` that was reviewed, changes that have arrived since stop the apply."""
        with self._database.write() as uow:
            return apply_set(uow, actor, set_id, revision)

    def undo(self, actor: Actor, set_id: UUID, leave_out: Collection[UUID] = ()) -> Summary:
        """Reverse an applied set with new versions. Changes that are left out of the undo stay in effect."""
        with self._database.write() as uow:
            change_set = _open(uow, actor, set_id, SetStatus.APPLIED)
            changes = uow.change_sets.changes(set_id)
            kept = [_one(uow, set_id, change_id) for change_id in leave_out]
            # A new page stays or goes as a whole.
            whole = {c.item_id for c in changes if c.kind is ChangeKind.CREATE} & {c.item_id for c in kept}
            applied = (c for c in changes if c.status is ChangeStatus.APPLIED)
            _write(
                uow,
                actor,
                change_set,
                [c for c in applied if c.id not in leave_out and c.item_id not in whole],
                undo=True,
            )
            return _decide(uow, actor, change_set, SetStatus.UNDONE)

    def reject(self, actor: Actor, set_id: UUID) -> Summary:
        with self._database.write() as uow:
            return _decide(uow, actor, _open(uow, actor, set_id, SetStatus.PENDING), SetStatus.REJECTED)


def apply_set(uow: UnitOfWork, actor: Actor, set_id: UUID, revision: int | None = None) -> Summary:
    """In the caller's transaction, which must be rolled back if this raises."""
    change_set = _open(uow, actor, set_id, SetStatus.PENDING, revision)
    changes = _proposed(uow, set_id)
    if not changes:
        raise InvalidInput("Every change is left out. Take one back in, or reject the change set.")
    if (look := second_look(uow, change_set, changes)) and not look.lets(actor.id):
        raise Forbidden(
            f"{look.path} needs a second reviewer. Ask a colleague to apply or approve this.",
            code="second_reviewer",
        )
    _write(uow, actor, change_set, changes, undo=False)
    return _decide(uow, actor, change_set, SetStatus.APPLIED)


def _within(actor: Actor) -> list[Reach] | None:
    return None if actor.is_admin else [actor.reach(), actor.reach("private")]


def _summary(uow: UnitOfWork, actor: Actor, set_id: UUID) -> Summary:
    summary = uow.change_sets.summary(set_id, _within(actor))
    if summary is None:
        raise NotFound(f"There is no change set {set_id}. `copydesk changes list` shows those that exist.")
    return summary


def _open(
    uow: UnitOfWork, actor: Actor, set_id: UUID, needed: SetStatus, revision: int | None = None
) -> ChangeSet:
    """Lock a set for a decision that needs it to have this status."""
    actor.require(Right.APPLY)
    change_set = uow.change_sets.get(set_id)
    status = _summary(uow, actor, set_id).status
    if change_set is None or status is not needed:
        raise Conflict(f"This change set is {status}, and this can only be done while it is {needed}.")
    if revision not in (None, change_set.revision):
        raise Conflict("This change set has changed since you read it. Read it again, then decide.")
    return change_set


def _staged_type(uow: UnitOfWork, actor: Actor, set_id: UUID, space: str, path: str) -> str | None:
    if arrival := uow.change_sets.arrival(set_id, space, path):
        return arrival.item_type
    return types_at(uow, actor, space)(path)


def _proposed(uow: UnitOfWork, set_id: UUID) -> list[Change]:
    return [change for change in uow.change_sets.changes(set_id) if change.status is ChangeStatus.PROPOSED]


def _revise(uow: UnitOfWork, change_set: ChangeSet, *, grown: bool) -> None:
    uow.change_sets.save(
        dataclasses.replace(change_set, revision=change_set.revision + grown, approved_by=None)
    )


def _one(uow: UnitOfWork, set_id: UUID, change_id: UUID) -> Change:
    if change := uow.change_sets.change(set_id, change_id):
        return change
    raise NotFound(f"This change set has no change {change_id}.")


def _write(
    uow: UnitOfWork, actor: Actor, change_set: ChangeSet, changes: Sequence[Change], *, undo: bool
) -> None:
    outcome = replay(uow, changes, undo=undo)
    for space, path in outcome.places:
        actor.require_path(space, path)
    if outcome.clashes:
        cure = "Leave them out of the undo" if undo else "Amend them or leave them out"
        raise Conflict(
            f"Nothing was {'undone' if undo else 'applied'}, because of"
            f" {count(len(outcome.clashes), 'conflict')} with later edits. {cure}.",
            outcome.clashes,
        )
    add_versions(uow, actor, outcome.pages, "changeset.undo" if undo else "changeset.apply", change_set)
    uow.change_sets.save_changes(change_set.id, outcome.changes)


def _decide(uow: UnitOfWork, actor: Actor, change_set: ChangeSet, status: SetStatus) -> Summary:
    uow.change_sets.save(
        dataclasses.replace(change_set, status=status, decided_by=actor.id, decided_at=now())
    )
    uow.audit.save([entries.change(actor, _ACTIONS[status], change_set.id, title=change_set.title)])
    return _summary(uow, actor, change_set.id)
