"""Applying and undoing, in the caller's transaction, which must be rolled back if these raise."""

import dataclasses
from collections.abc import Collection, Sequence
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.audit import entries
from copydesk.changesets.access import one_change, open_set, visible_set
from copydesk.changesets.changes import Change, ChangeKind, ChangeSet, ChangeStatus, SetStatus, Summary
from copydesk.changesets.replay import Outcome, replay
from copydesk.changesets.second_reviewer import second_look
from copydesk.content.history import add_versions
from copydesk.errors import Conflict, Forbidden, InvalidInput
from copydesk.storage import UnitOfWork
from copydesk.values import now
from copydesk.wording import count

_ACTIONS = {
    SetStatus.APPLIED: "changeset.apply",
    SetStatus.REJECTED: "changeset.reject",
    SetStatus.UNDONE: "changeset.undo",
}


def rehearse_apply(uow: UnitOfWork, actor: Actor, change_set: ChangeSet) -> Outcome:
    """What an apply would write. Raises whatever would stop it."""
    changes = [c for c in uow.change_sets.changes(change_set.id) if c.status is ChangeStatus.PROPOSED]
    if not changes:
        raise InvalidInput("Every change is left out. Take one back in, or reject the change set.")
    if (look := second_look(uow, change_set)) and not look.lets(actor.id):
        raise Forbidden(
            f"{look.path} needs a second reviewer. Ask a colleague to apply or approve this.",
            code="second_reviewer",
        )
    return _rehearse(uow, actor, changes, undo=False)


def apply_set(uow: UnitOfWork, actor: Actor, set_id: UUID, revision: int | None = None) -> Summary:
    change_set = open_set(uow, actor, set_id, SetStatus.PENDING, revision)
    return _write(uow, actor, change_set, rehearse_apply(uow, actor, change_set), SetStatus.APPLIED)


def undo_set(uow: UnitOfWork, actor: Actor, set_id: UUID, leave_out: Collection[UUID]) -> Summary:
    change_set = open_set(uow, actor, set_id, SetStatus.APPLIED)
    changes = uow.change_sets.changes(set_id)
    kept = {change_id: one_change(uow, set_id, change_id).item_id for change_id in leave_out}
    # A new page stays or goes as a whole.
    whole = {c.item_id for c in changes if c.kind is ChangeKind.CREATE}.intersection(kept.values())
    applied = (c for c in changes if c.status is ChangeStatus.APPLIED)
    undone = [c for c in applied if c.id not in kept and c.item_id not in whole]
    return _write(uow, actor, change_set, _rehearse(uow, actor, undone, undo=True), SetStatus.UNDONE)


def decide(uow: UnitOfWork, actor: Actor, change_set: ChangeSet, status: SetStatus) -> Summary:
    uow.change_sets.save(
        dataclasses.replace(change_set.unscheduled(), status=status, decided_by=actor.id, decided_at=now())
    )
    uow.audit.save([entries.change(actor, _ACTIONS[status], change_set.id, title=change_set.title)])
    return visible_set(uow, actor, change_set.id)


def _rehearse(uow: UnitOfWork, actor: Actor, changes: Sequence[Change], *, undo: bool) -> Outcome:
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
    return outcome


def _write(
    uow: UnitOfWork, actor: Actor, change_set: ChangeSet, outcome: Outcome, status: SetStatus
) -> Summary:
    saved = add_versions(uow, actor, outcome.pages, _ACTIONS[status], change_set)
    uow.change_sets.save_changes(change_set.id, outcome.changes, {page.id: page.version for page in saved})
    return decide(uow, actor, change_set, status)
