from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol
from uuid import UUID

from copydesk.evals.scorecards import Mark
from copydesk.values import Listing

if TYPE_CHECKING:
    from copydesk.evals.results import Result


@dataclass(frozen=True, kw_only=True)
class ResultQuery:
    test_id: UUID | None = None
    batch_id: UUID | None = None
    execution_id: UUID | None = None
    variation_id: UUID | None = None
    status: Literal["Running", "Passed", "Failed", "Error"] | None = None
    """Umbraco.AI's clients may ask for Running. None is stored before it has ended."""


class EvalStore(Protocol):
    """A test's results are deleted with it. A look-up that finds nothing returns None."""

    def add(self, results: Sequence["Result"]) -> None:
        """One whole execution."""

    def get(self, result_id: UUID) -> "Result | None": ...

    def listing(self, query: ResultQuery, skip: int = 0, take: int | None = None) -> Listing["Result"]:
        """The newest execution first, and the runs of each in order."""

    def executions(self, test_id: UUID) -> list[UUID]:
        """Newest first."""

    def newest(self, test_ids: Collection[UUID], each: int) -> list[UUID]:
        """So many of the newest executions of each test."""

    def marks(self, execution_ids: Collection[UUID], result_ids: Collection[UUID]) -> list[Mark]:
        """Of these executions, and of those that these results belong to. In the order of `listing`."""

    def baseline_ids(self, test_ids: Collection[UUID]) -> dict[UUID, UUID]:
        """For each test that has a baseline, the result that it was set by."""

    def set_baseline(self, test_id: UUID, result_id: UUID) -> None: ...

    def remove(self, execution_ids: Collection[UUID]) -> None: ...
