from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol
from uuid import UUID

from copydesk.memory.memory import Bookmark, Memory, MemorySettings


class Card(NamedTuple):
    """As much of a memory as recalling needs."""

    text: str
    words: str
    """Its `key_words`, between spaces."""
    is_standing: bool
    roots: Sequence[str]


class MemoryStore(Protocol):
    def cards(self, user_id: UUID) -> list[Card] | None:
        """Newest first, in one query. None if the user has switched memory off."""

    def of_user(self, user_id: UUID) -> list[Memory]:
        """Newest first."""

    def save(self, memory: Memory) -> None: ...
    def remove(self, ids: Collection[UUID]) -> None: ...
    def settings(self, user_id: UUID) -> MemorySettings: ...
    def save_settings(self, user_id: UUID, settings: MemorySettings) -> None: ...
    def conversation_of(self, run_id: UUID) -> UUID | None:
        """The kept conversation that this run is a turn of."""

    def idle(self, start: datetime, end: datetime, take: int) -> list[UUID]:
        """Conversations last used in this period, unless they have ended since."""

    def bookmark(self, conversation_id: UUID) -> Bookmark | None: ...
    def next_due(self, moment: datetime) -> Bookmark | None: ...
    def save_bookmark(self, bookmark: Bookmark) -> None: ...
