"""The periods that usage is shown for, cut into the hours, days or months of the user's clock."""

import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Literal

from copydesk.audit.usage import UsagePoint


@dataclass
class Bucket:
    start: datetime
    label: str
    name: str
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True)
class Period:
    length: int
    unit: Literal["hour", "day", "month"]

    def __str__(self) -> str:
        return f"{self.length} {self.unit}s"

    def starts(self, moment: datetime, zone: tzinfo) -> list[datetime]:
        """Oldest first, up to the one that is under way. Months are those of UTC, as budgets have them."""
        ago = range(self.length - 1, -1, -1)
        hour = moment.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        if self.unit == "hour":
            return [(hour - timedelta(hours=number)).astimezone(zone) for number in ago]
        if self.unit == "day":
            midnight = moment.astimezone(zone).replace(hour=0, minute=0, second=0, microsecond=0)
            return [midnight - timedelta(days=number) for number in ago]
        months = (divmod(hour.year * 12 + hour.month - 1 - number, 12) for number in ago)
        return [datetime(year, month + 1, 1, tzinfo=UTC) for year, month in months]

    def window(self, moment: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
        """Usage is kept by UTC's hours. Where midnight cuts one in two, it belongs to the day before."""
        start = self.starts(moment, zone)[0].astimezone(UTC)
        return start + timedelta(minutes=-start.minute % 60), moment

    def window_before(self, moment: datetime, zone: tzinfo) -> tuple[datetime, datetime]:
        """It is no longer than the part of this period that has passed."""
        start, _ = self.window(moment, zone)
        earlier, _ = Period(2 * self.length, self.unit).window(moment, zone)
        return earlier, min(earlier + (moment - start), start)

    def buckets(self, starts: Sequence[datetime], points: Sequence[UsagePoint]) -> list[Bucket]:
        label, name = {
            "hour": ("{0:%H:%M}", "{0:%a} {0.day} {0:%b, %H:%M}"),
            "day": ("{0.day} {0:%b}", "{0:%a} {0.day} {0:%b}"),
            "month": ("{0:%b}", "{0:%B %Y}"),
        }[self.unit]
        buckets = [Bucket(start, label.format(start), name.format(start)) for start in starts]
        edges = [start.timestamp() for start in starts]
        for point in points:
            bucket = buckets[bisect.bisect_right(edges, point.timestamp.timestamp()) - 1]
            bucket.calls += point.request_count
            bucket.input_tokens += point.input_tokens
            bucket.output_tokens += point.output_tokens
            bucket.cost += point.cost
        return buckets


PERIODS = {
    "day": Period(24, "hour"),
    "week": Period(7, "day"),
    "month": Period(30, "day"),
    "quarter": Period(90, "day"),
    "year": Period(12, "month"),
}
