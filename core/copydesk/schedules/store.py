from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.runs.run import RunStatus
from copydesk.schedules.schedule import Firing, SavedSchedule


class ScheduleStore(Protocol):
    def get(self, schedule_id: UUID) -> SavedSchedule | None: ...
    def of_user(self, user_id: UUID | None) -> list[SavedSchedule]:
        """Oldest first. Without a user, everyone's."""

    def listening_to(self, when: str) -> list[UUID]:
        """The active ones that have this `when`."""

    def due_before(self, moment: datetime) -> dict[UUID, datetime]: ...
    def save(self, schedule: SavedSchedule) -> None: ...
    def remove(self, schedule_id: UUID) -> None: ...

    def log(self, schedule_id: UUID, firing: Firing, causes: Collection[UUID], keep: int) -> None:
        """`causes` are the agents whose work led to it. Only the latest `keep` firings stay."""

    def firings(self, schedule_id: UUID, take: int) -> list[Firing]:
        """Newest first."""

    def unfinished(self, schedule_id: UUID) -> Sequence[RunStatus]:
        """The status of each of its runs that has not ended."""

    def authors(self, versions: Mapping[UUID, int]) -> dict[UUID, set[UUID]]:
        """For each page whose version came from runs: their agents, and the `causes` of their firings."""
