from collections.abc import Collection, Sequence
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
    def on_offer(self) -> list[tuple[UUID, int]]:
        """The id and `claims` of each running run that has an item which any member may take."""

    def take(self, where: OpenMap, member_id: UUID, count: int, *, leads: bool) -> dict[int, str]:
        """The first free items by their places, which it then holds."""

    def give_back(
        self, where: OpenMap, member_id: UUID, places: Collection[int], *, for_leader: bool
    ) -> None: ...
    def close(self, where: OpenMap, member_id: UUID, place: int) -> bool:
        """False if it does not hold that item."""

    def count_open(self, where: OpenMap, *, held: bool, at_most: int) -> int: ...
    def withdraw(self, run_id: UUID, name: str | None = None, *, held_too: bool) -> None:
        """The items of one of its maps, or of all."""
