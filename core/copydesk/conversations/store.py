from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.conversations.conversation import Attachment, Conversation, Said
from copydesk.values import Listing


class ConversationStore(Protocol):
    def get(self, conversation_id: UUID) -> Conversation | None: ...
    def listing(self, user_id: UUID, text: str, skip: int, take: int) -> Listing[Conversation]:
        """Those whose title holds the text, the latest used first."""

    def save(self, conversation: Conversation) -> None: ...
    def remove(self, conversation_id: UUID) -> None:
        """With its messages and uploads."""

    def messages(self, conversation_id: UUID, start: int) -> list[Said]:
        """From that number on."""

    def of_turn(self, conversation_id: UUID, run_id: UUID) -> list[Said]: ...
    def holds(self, run_id: UUID) -> bool:
        """Whether that run is a turn of any of them."""

    def last_number(self, conversation_id: UUID) -> int:
        """0 if it has no messages."""

    def questions(self, conversation_id: UUID, take: int, *, with_resumptions: bool = True) -> list[Said]:
        """The latest messages with which turns began, oldest first."""

    def remove_messages(self, conversation_id: UUID, start: int) -> None:
        """From that number on."""

    def put_messages(self, conversation_id: UUID, said: Sequence[Said]) -> None:
        """Each replaces one of the same number."""

    def turns_under_way(self, user_id: UUID, moment: datetime) -> int:
        """How many of the user's questions a living process is answering."""


class UploadStore(Protocol):
    def by_ids(self, ids: Collection[UUID]) -> dict[UUID, Attachment]: ...
    def with_digest(self, user_id: UUID, digest: str) -> list[Attachment]:
        """The user's that have these bytes, newest first."""

    def page(
        self, user_id: UUID, purpose: str | None, after: Attachment | None, take: int, *, newest_first: bool
    ) -> list[Attachment]:
        """Of those that have a purpose."""

    def text(self, upload_id: UUID, characters: int) -> str:
        """The beginning of what was read from it."""

    def totals(self, user_id: UUID) -> tuple[int, int]:
        """How many the user has, and their bytes."""

    def add(self, upload: Attachment, text: str) -> None: ...
    def attach(self, ids: Collection[UUID], conversation_id: UUID) -> None:
        """Those without a purpose become its own, and no longer expire."""

    def set_text(self, upload_id: UUID, text: str, caveat: str | None) -> None: ...
    def set_expiry(self, upload_id: UUID, moment: datetime) -> None: ...
    def remove(self, upload_id: UUID) -> None: ...
    def remove_expired(self, moment: datetime) -> None: ...
    def take_orphans(self) -> dict[str, datetime]:
        """Forget the digests that no upload has any more. Return them, with when each was last uploaded."""

    def files_in_use(self) -> set[str]:
        """The digests of them all."""
