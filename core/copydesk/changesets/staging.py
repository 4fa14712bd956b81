"""Folding what a step did into its run's pending change set."""

import dataclasses
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.changesets.access import revise
from copydesk.changesets.changes import Change, ChangeKind, ChangeSet, ChangeStatus, SetStatus
from copydesk.changesets.draft import Revision
from copydesk.changesets.findings import Redo, RedoState
from copydesk.content.items import BLANK_FIELDS, Item, with_field
from copydesk.errors import Conflict
from copydesk.merging.merge import Overlap, merge
from copydesk.storage import UnitOfWork
from copydesk.values import ABSENT, same

Key = tuple[ChangeKind, str | None]
CREATE, MOVE, DELETE = (ChangeKind.CREATE, None), (ChangeKind.MOVE, None), (ChangeKind.DELETE, None)


def stage(uow: UnitOfWork, fresh: ChangeSet, revisions: Sequence[Revision], item: str | None) -> ChangeSet:
    """Stage into the conversation's pending set, or else into `fresh`, and return that set.

    `item` is what the step was working on, if it is a sweep's.
    Raises `Conflict` if a step that ran at the same time changed the same words or took the same path.
    """
    if fresh.conversation_id != fresh.run_id and (redo := uow.change_sets.redo(fresh.conversation_id)):
        return _stage_redo(uow, redo, fresh.user_id, revisions)
    pending = revise(uow, uow.change_sets.pending_of(fresh.conversation_id) or fresh, grown=True)
    arrivals: list[Change] = []
    fits: dict[UUID, int] = {}
    follows_another = uow.change_sets.has_rejected(fresh.conversation_id)
    for read, page in revisions:
        old = {(c.kind, c.field): c for c in uow.change_sets.changes_of(pending.id, page.id)}
        new = _folded(old, read, page, item)
        uow.change_sets.remove_changes(
            [change.id for key, change in old.items() if new.get(key) is not change]
        )
        changed = [change for key, change in new.items() if old.get(key) is not change]
        # Otherwise they may rest on an earlier version, or on a set that was rejected during this step.
        if not old and not follows_another:
            fits[page.id] = read.version if read else 0
        arrivals += [change for change in changed if change.destination]
        uow.change_sets.save_changes(
            pending.id, [change for change in changed if not change.destination], fits
        )
    # Arrivals come last, because one page may take the path that another has just given up.
    for change in arrivals:
        if uow.change_sets.arrival(pending.id, change.space, change.after):
            raise Conflict(f"Another step of this run has put a page at {change.after}. Retry this one.")
        uow.change_sets.save_changes(pending.id, [change], fits)
    uow.change_sets.remove_if_empty(pending.id)
    return pending


def _stage_redo(uow: UnitOfWork, redo: Redo, user_id: UUID, revisions: Sequence[Revision]) -> ChangeSet:
    """Take the one value that was asked for. Whatever else the agent did is not staged."""
    change_set, change = uow.change_sets.get(redo.set_id), uow.change_sets.change(redo.set_id, redo.change_id)
    if change_set is None or change_set.status is not SetStatus.PENDING:
        raise Conflict("The change set was decided while the agent worked.")
    # Read again, now that the set is locked.
    if change is None or redo.id not in {each.id for each in uow.change_sets.redos(redo.set_id)}:
        raise Conflict("The change was edited, or asked for again, while the agent worked.")
    user = uow.accounts.user(user_id)
    if user is None or not Actor(user).decide(Right.APPLY).allowed:
        raise Conflict("Whoever asked for this may no longer review changes.")
    for read, page in revisions:
        # A page that is made a second time has another id.
        if change.field and (page.id == change.item_id if read else page.path == change.path):
            was = read.fields if read else BLANK_FIELDS
            before, after = (fields.get(change.field, ABSENT) for fields in (was, page.fields))
            if not same(before, after):
                redone = dataclasses.replace(
                    change, before=before, after=after, amended=False, amended_by=user_id
                )
                uow.change_sets.save_changes(change_set.id, [redone], {read.id: read.version} if read else {})
                uow.change_sets.update_redo(redo.id, state=RedoState.DONE)
                return revise(uow, change_set, grown=True)
    return change_set


def _folded(staged: dict[Key, Change], read: Item | None, page: Item, item: str | None) -> dict[Key, Change]:
    """All the changes to one page, once this step's are among them."""
    live = {key: change for key, change in staged.items() if change.status is ChangeStatus.PROPOSED}
    is_new = read is None or CREATE in live
    home = page.path if read is None or is_new else live[MOVE].before if MOVE in live else read.path
    origin = item if item and item.startswith("/") and item not in (home, page.path) else None

    def change(key: Key, before: Any, after: Any) -> Change:
        kind, field = key
        return Change(
            item_id=page.id,
            item_type=page.type,
            space=page.space,
            path=home,
            kind=kind,
            field=field,
            before=before,
            after=after,
            origin=origin,
        )

    if page.deleted:
        if read and any(
            c.field and not same(c.after, read.fields.get(c.field, ABSENT)) for c in live.values()
        ):
            raise Conflict(f"Another step of this run has edited {page.path} meanwhile. Retry this one.")
        return {} if read is None or is_new else {DELETE: change(DELETE, _unedited(read, live), ABSENT)}
    if DELETE in live:
        raise Conflict(f"Another step of this run has deleted {page.path}.")

    was = read.fields if read else BLANK_FIELDS
    steps: dict[Key, tuple[Any, Any]] = {
        CREATE if is_new else MOVE: (read.path if read else ABSENT, page.path),
        **{
            (ChangeKind.EDIT, name): (was.get(name, ABSENT), page.fields.get(name, ABSENT))
            for name in was | page.fields
        },
    }
    folded = dict(staged)
    for key, (before, after) in steps.items():
        if same(before, after):
            continue
        if earlier := live.get(key):
            before, after = earlier.before, _combined(earlier, before, after)
        folded.pop(key, None)
        if not same(before, after):
            folded[key] = dataclasses.replace(earlier, after=after) if earlier else change(key, before, after)
    return {key: c if c.path == home else dataclasses.replace(c, path=home) for key, c in folded.items()}


def _combined(earlier: Change, before: Any, after: Any) -> Any:
    try:
        if earlier.field is None and earlier.after not in (before, after):
            raise Overlap(earlier.after, after)  # Two paths never merge into a third.
        return merge(before, earlier.after, after)
    except Overlap:
        what = f"the same words in the {earlier.field} of" if earlier.field else "the place of"
        raise Conflict(f"Another step of this run changed {what} {earlier.path}. Retry this one.") from None


def _unedited(page: Item, staged: dict[Key, Change]) -> dict[str, Any]:
    fields = page.fields
    for change in staged.values():
        if change.field:
            fields = with_field(fields, change.field, change.before)
    return fields
