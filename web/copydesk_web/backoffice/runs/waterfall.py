"""Placing a run's calls on a time axis."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from copydesk.audit.entries import AuditEntry
from copydesk_web.backoffice.usage.scales import ticks

LONG_PAUSE_SECONDS = 10


@dataclass(frozen=True)
class Row:
    entry: AuditEntry
    start: float
    """Seconds from the first call, or from the last long pause."""
    seconds: float
    pause: float
    """How long nothing had happened before it, if that was long."""


class Waterfall:
    """The axis starts again after a long pause, so that a night's wait for approval flattens no bar."""

    def __init__(self, entries: Sequence[AuditEntry], until: datetime) -> None:
        """A call that has not ended lasts `until` then."""
        self.rows: list[Row] = []
        origin = busy_until = entries[0].start_time if entries else until
        for entry in entries:
            start, end = entry.start_time, entry.end_time or max(until, entry.start_time)
            idle = (start - busy_until).total_seconds()
            pause = idle if idle > LONG_PAUSE_SECONDS else 0
            origin, busy_until = start if pause else origin, max(busy_until, end)
            self.rows.append(
                Row(entry, (start - origin).total_seconds(), (end - start).total_seconds(), pause)
            )
        longest = max((row.start + row.seconds for row in self.rows), default=0)
        size, unit = (60, "min") if longest > 180 else (1, "s") if longest >= 1 else (0.001, "ms")
        marks = ticks(longest / size, whole=unit == "ms")
        self._length = marks[-1] * size
        self.ticks = {self.place(mark * size): f"{mark:,g} {unit}" if mark else "0" for mark in marks}

    def place(self, seconds: float, least: float = 0) -> str:
        return f"{max(100 * seconds / self._length, least):.2f}%"
