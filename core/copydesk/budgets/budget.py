"""Limits in tokens or money, and the prices that turn one into the other."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal

from marshmallow.validate import Range

from copydesk.providers.chat import Usage
from copydesk.schemas import Restricts


@dataclass(frozen=True, kw_only=True)
class Price:
    """For a million tokens, in the site's currency."""

    input: Annotated[float, Range(0, 1_000_000)]
    output: Annotated[float, Range(0, 1_000_000)]

    def of(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1_000_000


@dataclass(frozen=True)
class Spending:
    tokens: int = 0
    cost: float = 0

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(self.tokens + other.tokens, self.cost + other.cost)


@dataclass(frozen=True, kw_only=True)
class Limit:
    """Whichever is reached first counts. Null means no limit."""

    tokens: Annotated[int | None, Range(0, 10**15), Restricts, "Input and output together."] = None
    cost: Annotated[float | None, Range(0, 10**12), Restricts, "In the site's currency."] = None

    def is_reached(self, spent: Spending) -> bool:
        return (self.tokens is not None and spent.tokens >= self.tokens) or (
            self.cost is not None and spent.cost >= self.cost
        )

    def share(self, spent: Spending) -> float:
        """How much is gone of the nearer limit, where 1 is all of it."""
        pairs = (spent.tokens, self.tokens), (spent.cost, self.cost)
        return max((used / most if most else 1 for used, most in pairs if most is not None), default=0)


@dataclass(frozen=True, kw_only=True)
class Budget(Limit):
    """A limit that starts afresh with each calendar day or month, in UTC."""

    period: Literal["day", "month"] = "month"

    def start(self, moment: datetime) -> datetime:
        midnight = moment.replace(hour=0, minute=0, second=0, microsecond=0)
        return midnight if self.period == "day" else midnight.replace(day=1)

    def next_start(self, moment: datetime) -> datetime:
        return self.start(self.start(moment) + timedelta(days=1 if self.period == "day" else 31))
