from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.accounts.token import Token, TokenPurpose
from copydesk.accounts.users import Group, User
from copydesk.values import Listing


@dataclass(frozen=True)
class Tally:
    """The attempts at something in one window of time."""

    attempts: int
    ends_at: datetime


class TokenStore(Protocol):
    def token(self, token_hash: str) -> Token | None: ...
    def token_with_id(self, token_id: UUID) -> Token | None: ...
    def api_tokens(self, user_id: UUID | None, skip: int, take: int | None) -> Listing[Token]:
        """One user's or everyone's, by user and then by age."""

    def add_token(self, token: Token, token_hash: str) -> None: ...
    def note_use(self, token_id: UUID, moment: datetime) -> None: ...
    def remove_token(self, token_id: UUID) -> bool:
        """Whether it was still there."""

    def remove_tokens(self, user_id: UUID, purposes: Collection[TokenPurpose]) -> None: ...
    def sweep_tokens(self, before: datetime) -> None:
        """Remove those that had expired by then."""


class TallyStore(Protocol):
    def tally(self, key: str) -> Tally | None: ...
    def add_attempt(self, key: str, moment: datetime, ends_at: datetime) -> Tally:
        """Count one more, atomically. If no window is open at the moment, open one until `ends_at`."""

    def take_back_attempt(self, key: str) -> None: ...
    def set_tally(self, key: str, tally: Tally) -> None: ...
    def sweep_tallies(self, before: datetime) -> None:
        """Remove those that had ended by then."""


class AccountStore(TokenStore, TallyStore, Protocol):
    """Names and aliases compare without case. A look-up that finds nothing returns None.

    Only the `known_as` look-ups, which take an id or a name, lock: a user's runs must not queue on their row.
    """

    def user(self, user_id: UUID) -> User | None: ...
    def user_named(self, username: str) -> User | None: ...
    def user_known_as(self, key: str | UUID) -> User | None: ...
    def users(self, skip: int, take: int, text: str = "", group_id: UUID | None = None) -> Listing[User]:
        """By name: those whose username or author name holds the text, and who are in the group."""

    def users_preferring(self, profile_id: UUID) -> list[User]:
        """By name: those whose default profile it is."""

    def add_user(self, user: User) -> None: ...
    def update_user(self, user: User) -> None: ...
    def remove_user(self, user_id: UUID) -> None:
        """With their tokens."""

    def password_hash(self, user_id: UUID) -> str | None: ...
    def set_password_hash(self, user_id: UUID, password_hash: str | None) -> None: ...

    def group_known_as(self, key: str | UUID) -> Group | None: ...
    def groups(self, skip: int, take: int, text: str = "") -> Listing[Group]: ...
    def groups_matching(self, aliases: Collection[str], ids: Collection[UUID] = ()) -> list[Group]: ...
    def member_counts(self) -> dict[UUID, int]:
        """Of the groups that have members."""

    def add_group(self, group: Group) -> None: ...
    def update_group(self, group: Group) -> None: ...
    def remove_group(self, group_id: UUID) -> None: ...
