from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol
from uuid import UUID

from copydesk.budgets.budget import Spending
from copydesk.content.reach import Reach
from copydesk.providers.chat import Usage
from copydesk.runs.run import Counts, Event, Reported, Run, RunStatus, StepRecord, StepStatus
from copydesk.values import Listing


@dataclass(frozen=True, kw_only=True)
class RunFilter:
    """Whatever is left out matches every run."""

    statuses: Collection[RunStatus] = ()
    user_id: UUID | None = None
    agent_id: UUID | None = None
    agent_ids: Collection[UUID] | None = None
    conversation_id: UUID | None = None
    subject: str | None = None
    subjects_of: Collection[UUID] | None = None
    """Of the runs that have a subject, only those of these users."""
    in_background: bool = False
    """Only those that no caller stayed for."""


class RunStore(Protocol):
    def get(self, run_id: UUID, *, outcome: bool = True) -> Run | None:
        """Without `outcome`, it lacks its output, error and question, and must not be saved."""

    def state(self, run_id: UUID) -> tuple[RunStatus, int]:
        """The status and `claims`, without the cost of `get`."""

    def states(self, run_ids: Collection[UUID]) -> dict[UUID, tuple[RunStatus, int]]: ...
    def listing(
        self, viewer: tuple[UUID, Reach] | None, wanted: RunFilter, skip: int, take: int
    ) -> Listing[Run]:
        """Newest first. Given a viewer, only that user's runs, whose roots lie within that reach."""

    def pulses(self, user_id: UUID | None, since: datetime, take: int) -> dict[UUID, int]:
        """The `last_event` of the latest runs that have not ended, or began since then, oldest first.

        If there are too many, those that run are taken first, and then those that wait for someone.
        """

    def deserted(self, moment: datetime) -> list[UUID]:
        """The runs whose `attended_until` has passed."""

    def desert(self, process: str, moment: datetime) -> None:
        """Bring the `attended_until` of that process's runs forward."""

    def in_background(self) -> list[tuple[UUID, int]]:
        """The id and attempt of each run that is under way without a caller."""

    def spent(self, run_id: UUID) -> Spending: ...

    def save(self, run: Run) -> None: ...
    def advance(self, run_id: UUID, items: Counts | None, usage: Usage, cost: float) -> None:
        """Add to the totals. Giving `items` means that a step has ended, which clears `crashes`."""

    def mark_staged(self, run_id: UUID) -> None:
        """From now on it has a `change_set_id`."""

    def attend(self, run_id: UUID, until: datetime) -> None: ...

    def steps(self, run_id: UUID, among: Collection[str] | None = None) -> dict[str, StepRecord]: ...
    def kindred_steps(self, run: Run, name: str) -> list[StepRecord]:
        """Those of this name, in the run, the turn that it follows, and those that share its change set."""

    def items(
        self,
        run_id: UUID,
        status: StepStatus | None,
        among: Collection[str] | None,
        skip: int,
        take: int | None,
    ) -> Listing[StepRecord]:
        """The steps that have an item, ordered by it."""

    def findings(self, run_ids: Collection[UUID], skip: int, take: int | None) -> Listing[Reported]:
        """What the items of these runs list under `findings`, by item."""

    def seconds_per_item(self, agent_id: UUID, profile_id: UUID | None) -> float | None:
        """The mean over the agent's latest sweeps with this profile. None if there has been none."""

    def work_of_profile(self, profile_id: UUID, since: datetime) -> tuple[Usage, float]:
        """The tokens of a profile's calls, and the seconds that they took."""

    def add_step(self, run_id: UUID, step: StepRecord) -> None:
        """It replaces one of the same name."""

    def remove_step(self, run_id: UUID, name: str) -> None: ...
    def remove_failed_steps(self, run_id: UUID, among: Collection[str] | None) -> list[str]:
        """All, or those with these names. Return their names."""

    def events(
        self, run_id: UUID, after: int, take: int | None, types: Collection[str] = ()
    ) -> list[Event]: ...
    def warnings(self, run_id: UUID, take: int) -> list[str]:
        """The messages of its first `warning` events, each once."""

    def stint(self, run_id: UUID) -> tuple[datetime, int]:
        """When a running run last set to work, after any download, and how many items it has ended since."""

    def add_events_of(self, events: Mapping[UUID, Sequence[Event]]) -> None: ...
    def add_events(self, run_id: UUID, events: Sequence[Event]) -> None:
        """Number them on from the last. Lock the run first."""
