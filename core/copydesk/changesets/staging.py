"""Folding what a step did into its run's pending change set."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from copydesk.changesets.changes import Change, ChangeKind, ChangeSet, ChangeStatus
from copydesk.changesets.draft import Revision
from copydesk.content.items import BLANK_FIELDS, Item, with_field
from copydesk.errors import Conflict
from copydesk.merging.merge import Overlap, merge
from copydesk.storage import UnitOfWork
from copydesk.values import ABSENT, same

Key = tuple[ChangeKind, str | None]
CREATE, MOVE, DELETE = (ChangeKind.CREATE, None), (ChangeKind.MOVE, None), (ChangeKind.DELETE, None)


def stage(uow: UnitOfWork, fresh: ChangeSet, revisions: Sequence[Revision]) -> ChangeSet:
    """Stage into the conversation's pending set, or else into `fresh`, and return that set.

    Raises `Conflict` if a step that ran at the same time changed the same words or took the same path.
    """
    pending = uow.change_sets.pending_of(fresh.conversation_id) or fresh
    pending = dataclasses.replace(pending, revision=pending.revision + 1, approved_by=None)
    uow.change_sets.save(pending)
    arrivals: list[Change] = []
    for read, page in revisions:
        old = {(c.kind, c.field): c for c in uow.change_sets.changes_of(pending.id, page.id)}
        new = _folded(old, read, page)
        uow.change_sets.remove_changes(
            [change.id for key, change in old.items() if new.get(key) is not change]
        )
        changed = [change for key, change in new.items() if old.get(key) is not change]
        arrivals += [change for change in changed if change.destination]
        uow.change_sets.save_changes(pending.id, [change for change in changed if not change.destination])
    # Arrivals come last, because one page may take the path that another has just given up.
    for change in arrivals:
        if uow.change_sets.arrival(pending.id, change.space, change.after):
            raise Conflict(f"Another step of this run has put a page at {change.after}. Retry this one.")
        uow.change_sets.save_changes(pending.id, [change])
    uow.change_sets.remove_if_empty(pending.id)
    return pending


def _folded(staged: dict[Key, Change], read: Item | None, page: Item) -> dict[Key, Change]:
    """All the changes to one page, once this step's are among them."""
    live = {key: change for key, change in staged.items() if change.status is ChangeStatus.PROPOSED}
    is_new = read is None or CREATE in live
    home = page.path if read is None or is_new else live[MOVE].before if MOVE in live else read.path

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
