from collections.abc import Collection, Sequence
from typing import Protocol
from uuid import UUID

from copydesk.changesets.changes import Change, ChangeSet, SetStatus, Summary
from copydesk.content.reach import Reach
from copydesk.values import Listing


class ChangeSetStore(Protocol):
    """`changes` are ordered by path. Given `within`, a set is found only if all its paths lie there."""

    def get(self, set_id: UUID) -> ChangeSet | None: ...
    def pending_of(self, conversation_id: UUID) -> ChangeSet | None: ...
    def summary(self, set_id: UUID, within: Sequence[Reach] | None) -> Summary | None: ...
    def listing(
        self, within: Sequence[Reach] | None, status: SetStatus | None, skip: int, take: int
    ) -> Listing[Summary]:
        """Newest first."""

    def save(self, change_set: ChangeSet) -> None: ...
    def remove_if_empty(self, set_id: UUID) -> None: ...

    def changes(self, set_id: UUID, skip: int = 0, take: int | None = None) -> list[Change]: ...
    def change(self, set_id: UUID, change_id: UUID) -> Change | None: ...
    def changes_of(self, set_id: UUID, item_id: UUID) -> list[Change]: ...
    def arrival(self, set_id: UUID, space: str, path: str) -> Change | None:
        """The proposed change that creates a page at this path, or moves one to it."""

    def placed(self, set_id: UUID, ids: Collection[UUID]) -> set[UUID]:
        """Those of these pages that a proposed change creates, moves or deletes."""

    def arriving(self, set_id: UUID, reach: Reach) -> set[UUID]:
        """The pages that a proposed change creates in this reach, or moves to it."""

    def save_changes(self, set_id: UUID, changes: Sequence[Change]) -> None: ...
    def remove_changes(self, change_ids: Collection[UUID]) -> None: ...
