"""How a workflow's steps have ended, as its plugin sees them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from copydesk.runs.run import STEP, StepRecord


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """How one `flow.step` ended."""

    output: Any
    error: str | None
    """Why it failed, if it did."""
    notes: list[str]
    seconds: float


def outcomes_in(records: Mapping[str, StepRecord]) -> dict[str, Outcome]:
    return {
        key.removeprefix(STEP): Outcome(
            output=record.output,
            error=record.error.message if record.error else None,
            notes=record.notes,
            seconds=record.seconds,
        )
        for key, record in dict(records).items()  # A copy, since other threads may be adding to them.
        if key.startswith(STEP)
    }
