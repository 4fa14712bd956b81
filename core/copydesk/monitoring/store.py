from dataclasses import dataclass
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True, kw_only=True)
class Unfinished:
    """The work that a site has yet to do."""

    runs: dict[str, int]
    """By status."""
    queued_since: datetime | None
    """When the run that has waited longest was queued."""
    items: int
    backlog: dict[str, int]
    """By purpose."""
    webhooks: int


class WorkloadStore(Protocol):
    def unfinished(self, at_most: int) -> Unfinished:
        """It reads nothing that has finished, and counts a backlog only up to `at_most`."""
