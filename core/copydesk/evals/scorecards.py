"""How executions went, without the weight of their transcripts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal
from uuid import UUID

Trend = Literal["worse", "better", "same"]


@dataclass(frozen=True, kw_only=True)
class Mark:
    """What a list needs of one result."""

    id: UUID
    test_id: UUID
    execution_id: UUID
    created_at: datetime
    test_version: int
    variation_name: str | None
    status: str
    tokens: int
    cost: float


@dataclass(frozen=True)
class Tally:
    passed: int
    total: int

    @staticmethod
    def of(passes: Sequence[bool]) -> "Tally":
        return Tally(sum(passes), len(passes))

    @property
    def rate(self) -> float:
        return self.passed / self.total

    def against(self, baseline: "Tally") -> Trend:
        return "worse" if self.rate < baseline.rate else "better" if self.rate > baseline.rate else "same"


@dataclass(frozen=True)
class Scorecard:
    """One execution."""

    marks: Sequence[Mark]

    @property
    def first(self) -> Mark:
        return self.marks[0]

    @property
    def tally(self) -> Tally:
        return Tally.of([mark.status == "Passed" for mark in self.marks])

    @property
    def errors(self) -> int:
        return sum(mark.status == "Error" for mark in self.marks)

    @property
    def cost(self) -> float:
        return sum(mark.cost for mark in self.marks)

    @property
    def tokens(self) -> int:
        return sum(mark.tokens for mark in self.marks)

    def against(self, baseline: "Scorecard") -> Trend:
        """Worse if any variation is, as `copydesk eval` judges it: a new one must pass every time."""
        before = baseline._by_variation()
        trends = {
            tally.against(before.get(name, Tally(1, 1))) for name, tally in self._by_variation().items()
        }
        return "worse" if "worse" in trends else "better" if "better" in trends else "same"

    def _by_variation(self) -> dict[str | None, Tally]:
        return {
            name: Tally.of([mark.status == "Passed" for mark in self.marks if mark.variation_name == name])
            for name in {mark.variation_name for mark in self.marks}
        }


@dataclass(frozen=True)
class TrackRecord:
    """One test's kept executions, newest first, and its baseline."""

    cards: Sequence[Scorecard] = ()
    baseline: Scorecard | None = None

    def trend(self, card: Scorecard) -> Trend | None:
        """None if there is nothing to compare it with."""
        return card.against(self.baseline) if self.baseline and self.baseline is not card else None
