"""Subtrees where every change must be seen by someone who did not write it."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from copydesk.changesets.changes import Change, ChangeSet
from copydesk.content.reach import SITE, Reach
from copydesk.policy import read_policy
from copydesk.storage import UnitOfWork


@dataclass(frozen=True)
class SecondLook:
    """What a change set needs, because it touches such a subtree."""

    path: str
    """The first that it touches."""
    authors: set[UUID]
    """The run's user, and whoever has amended one of those changes."""
    approved_by: UUID | None

    def lets(self, user_id: UUID) -> bool:
        """Whether two people will have seen it, if this one applies it."""
        return user_id not in self.authors or self.approved_by not in (None, user_id)


def second_look(uow: UnitOfWork, change_set: ChangeSet, changes: Sequence[Change]) -> SecondLook | None:
    # Without case: guarding a page too many does less harm than guarding none.
    guarded = Reach(SITE, tuple(path.casefold() for path in read_policy(uow).second_reviewer_paths))
    if not guarded.roots:
        return None
    pages = uow.content.by_ids({change.item_id for change in changes})  # One may have been moved there since.
    touched = [
        (path, change)
        for change in changes
        for path in (change.path, change.destination, change.item_id in pages and pages[change.item_id].path)
        if path and change.space == SITE and guarded.covers(path.casefold())
    ]
    if not touched:
        return None
    authors = {change_set.user_id, *(change.amended_by for _, change in touched if change.amended_by)}
    return SecondLook(min(path for path, _ in touched), authors, change_set.approved_by)
