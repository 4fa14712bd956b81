from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.inquiries.session import Mark, Session


class SessionStore(Protocol):
    def get(self, session_id: UUID) -> Session | None: ...
    def save(self, session: Session) -> None: ...
    def remove(self, session_id: UUID) -> None: ...
    def count(self, user_id: UUID, used_since: datetime) -> int: ...
    def by_conversation(self, user_id: UUID, conversation_ids: Collection[UUID]) -> dict[UUID, UUID]:
        """The ids of the user's sessions that hold these conversations."""

    def stale(self, used_before: datetime, most: int) -> dict[UUID, datetime]:
        """Those that are idle, or not among their user's `most` latest, with when each was used."""

    def find_mark(self, user_id: UUID, digests: Sequence[str], made_since: datetime) -> Mark | None:
        """The newest for the first of the digests that has any, preferring one that nothing has followed.

        It is a correlated session's, or has no session and was made since then.
        """

    def mark_of(self, run_id: UUID) -> Mark | None: ...
    def marks(self, session_id: UUID) -> list[Mark]:
        """Oldest first."""

    def add_mark(self, mark: Mark) -> None: ...
    def move_marks(self, run_ids: Collection[UUID], session_id: UUID | None) -> None: ...
    def remove_marks(self, session_id: UUID) -> None: ...
    def prune_marks(self, made_before: datetime, most: int) -> None:
        """Remove the old ones that have no session, and all but each user's `most` newest."""
