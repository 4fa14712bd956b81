"""Subtrees where every change must be seen by someone who did not write it."""

from collections.abc import Sequence

from copydesk.accounts.actor import Actor
from copydesk.changesets.changes import Change, ChangeSet
from copydesk.content.reach import SITE, Reach
from copydesk.policy import read_policy
from copydesk.storage import UnitOfWork


def unseen_path(
    uow: UnitOfWork, actor: Actor, change_set: ChangeSet, changes: Sequence[Change]
) -> str | None:
    """A guarded path that nobody but the actor would have seen, if they applied these changes now."""
    guarded = Reach(SITE, tuple(read_policy(uow).second_reviewer_paths))
    if not guarded.roots or change_set.approved_by not in (None, actor.id):
        return None
    # Amending another's change shares it: the run's user and the amender have each written a part.
    own = [c for c in changes if c.space == SITE and actor.id in (change_set.user_id, c.amended_by)]
    pages = uow.content.by_ids({change.item_id for change in own})  # One may have been moved there since.
    paths = [
        *(page.path for page in pages.values()),
        *(path for change in own for path in (change.path, change.destination) if path),
    ]
    return min(filter(guarded.covers, paths), default=None)
