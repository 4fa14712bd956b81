"""Subtrees where every change must be seen by someone who did not write it."""

from dataclasses import dataclass
from uuid import UUID

from copydesk.changesets.changes import ChangeSet
from copydesk.content.reach import SITE, Reach
from copydesk.policy import read_policy
from copydesk.storage import UnitOfWork


@dataclass(frozen=True)
class SecondLook:
    """What a change set needs, because it touches such a subtree."""

    path: str
    """The first that it touches."""
    authors: set[UUID]
    """The run's user, and whoever has amended or redone one of those changes."""
    approved_by: UUID | None

    def lets(self, user_id: UUID) -> bool:
        """Whether two people will have seen it, if this one applies it."""
        return user_id not in self.authors or self.approved_by not in (None, user_id)


def second_look(uow: UnitOfWork, change_set: ChangeSet) -> SecondLook | None:
    # Without case: guarding a page too many does less harm than guarding none.
    guarded = Reach(SITE, tuple(path.casefold() for path in read_policy(uow).second_reviewer_paths))
    if not guarded.roots:
        return None
    touched = [
        (path, amended_by)
        for staged_at, destination, now_at, amended_by in uow.change_sets.places(change_set.id, SITE)
        for path in {staged_at, destination, now_at}  # A page may have been moved there since.
        if path and (folded := path.casefold()).startswith(guarded.roots) and guarded.covers(folded)
    ]
    if not touched:
        return None
    authors = {change_set.user_id, *(amended_by for _, amended_by in touched if amended_by)}
    return SecondLook(min(path for path, _ in touched), authors, change_set.approved_by)
