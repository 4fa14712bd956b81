from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol
from uuid import UUID


@dataclass(frozen=True, kw_only=True)
class Member:
    """A worker's place in the crew. One that has been given up for dead must join again, under a new id."""

    id: UUID
    process: str
    """The same for as long as the process lives."""
    host: str
    pid: int
    beats: int = 0
    seen_at: datetime
    """By its own clock."""


@dataclass(frozen=True)
class OpenMap:
    run_id: UUID
    name: str
    """It differs in each attempt."""


class CrewStore(Protocol):
    def members(self) -> list[Member]: ...
    def join(self, member: Member) -> None: ...
    def beat(self, member_id: UUID, moment: datetime) -> bool:
        """False if it is no longer a member."""

    def is_member(self, member_id: UUID) -> bool:
        """In a writing unit of work, it then stays one until the end."""

    def remove(self, member_id: UUID) -> None:
        """The items that it held are free again."""

    def offer(self, where: OpenMap, items: Sequence[str]) -> None: ...
    def on_offer(self) -> list[OpenMap]:
        """For each running run, one of its maps that has an item which any member may take."""

    def take(self, where: OpenMap, member_id: UUID, count: int, *, leads: bool) -> dict[int, str]:
        """The first free items by their places, which it then holds."""

    def give_back(self, where: OpenMap, member_id: UUID, place: int | None) -> None:
        """One item, which only the leader may then take, or all that it holds."""

    def close(self, where: OpenMap, member_id: UUID, place: int) -> bool:
        """False if it does not hold that item."""

    def is_open_to_others(self, where: OpenMap, member_id: UUID) -> bool:
        """Whether any item is left but those that it holds."""

    def withdraw_free(self, where: OpenMap) -> None: ...
    def withdraw_all(self, run_id: UUID) -> None: ...
