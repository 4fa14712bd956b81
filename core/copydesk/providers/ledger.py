"""What all the processes of a site are asking of one connection, and whose turn it is. It is a memo."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self
from uuid import UUID

import orjson

from copydesk.providers.limits import ConnectionLimits
from copydesk.storage import UnitOfWork

MINUTE = 60.0
MOST_OVERTAKINGS = 3
"""How many attended calls may go first while background work waits."""
UNPACED_SHARE = 0.25
"""Beyond this share of a minute's limit, background calls are spread out, so that room keeps coming free."""
PLACE_KEPT_SECONDS, CALLS_KEPT_SECONDS = 4.0, 15.0
"""How long a silent process keeps its places in the line, and how long its calls count as under way."""


@dataclass(frozen=True, kw_only=True)
class Wish:
    """The next call of one run."""

    model_id: str
    tokens: int
    is_attended: bool
    is_fallback: bool


@dataclass(kw_only=True)
class Seat:
    """One process's part. It is always written whole, so a write that failed is made up for by the next."""

    seen_at: float
    under_way: int
    wishes: dict[str, Wish]


@dataclass
class Second:
    """The calls that began in one second. They count until a minute after the last of them."""

    last_at: float
    requests: int = 0
    tokens: int = 0


@dataclass(kw_only=True)
class Ledger:
    seats: dict[str, Seat] = field(default_factory=dict)
    line: list[str] = field(default_factory=list)
    """The runs that wait. Each has one place, however many items and processes it has."""
    recent: list[Second] = field(default_factory=list)
    paused_until: dict[str, float] = field(default_factory=dict)
    overtakings: int = 0
    background_began: float = 0.0

    @classmethod
    def read(cls, uow: UnitOfWork, connection_id: UUID) -> Self:
        if not (memo := uow.memos.get(_name(connection_id))):
            return cls()
        kept = orjson.loads(memo)
        seats = {
            key: Seat(**seat | {"wishes": {run: Wish(**wish) for run, wish in seat["wishes"].items()}})
            for key, seat in kept["seats"].items()
        }
        return cls(**kept | {"seats": seats, "recent": [Second(**each) for each in kept["recent"]]})

    @classmethod
    def hold(cls, uow: UnitOfWork, connection_id: UUID) -> Self:
        """`read`, and keep other writers out until the transaction ends."""
        uow.memos.set(f"{_name(connection_id)}:turn", "")
        return cls.read(uow, connection_id)

    def save(self, uow: UnitOfWork, connection_id: UUID) -> None:
        uow.memos.set(_name(connection_id), orjson.dumps(self).decode())

    def forget(self, moment: float) -> None:
        """What is over, and what a clock that was far ahead has written."""
        self.recent = [each for each in self.recent if abs(moment - each.last_at) < MINUTE]
        self.paused_until = {key: at for key, at in self.paused_until.items() if 0 < at - moment < 2 * MINUTE}
        if self.background_began > moment + MINUTE:
            self.background_began = 0.0
        for key, seat in list(self.seats.items()):
            if abs(moment - seat.seen_at) > CALLS_KEPT_SECONDS:
                del self.seats[key]
            elif abs(moment - seat.seen_at) > PLACE_KEPT_SECONDS:
                seat.wishes = {}

    def seat(self, key: str, moment: float, under_way: int, wishes: Mapping[str, Wish]) -> None:
        self.seats[key] = Seat(seen_at=moment, under_way=under_way, wishes=dict(wishes))
        if not (under_way or wishes):
            del self.seats[key]
        waiting = self._wishes()
        self.line = [run for run in dict.fromkeys([*self.line, *waiting]) if run in waiting]

    def pause(self, model_id: str, until: float) -> None:
        self.paused_until[model_id] = max(until, self.paused_until.get(model_id, until))

    def correct(self, started_at: float, tokens: int) -> None:
        """Add what a call took beyond its estimate."""
        for second in self.recent:
            if int(second.last_at) == int(started_at):
                second.tokens += tokens

    def next_of(self, key: str) -> tuple[str, list[Wish]] | None:
        """This seat's foremost run, and the calls of other processes for which it must leave room."""
        own, wishes = self.seats[key].wishes if key in self.seats else {}, self._wishes()
        attended = [run for run in self.line if wishes[run].is_attended]
        background = [run for run in self.line if not wishes[run].is_attended]
        owed = int(self.overtakings >= MOST_OVERTAKINGS)
        ahead: list[Wish] = []
        for run in *background[:owed], *attended, *background[owed:]:
            if run in own:
                return run, ahead
            ahead.append(wishes[run])
        return None

    def has_room(self, limits: ConnectionLimits, ahead: Sequence[Wish]) -> bool:
        under_way = sum(seat.under_way for seat in self.seats.values())
        return under_way + len(ahead) < (limits.concurrent_calls or math.inf)

    def ready_at(self, limits: ConnectionLimits, wish: Wish, ahead: Sequence[Wish] = ()) -> float:
        """When the minute and the pauses allow it. Never, if the calls that are ahead must begin first."""
        # Providers limit each model apart, which is the point of falling back on another of the same one's.
        times = [at for key, at in self.paused_until.items() if key == wish.model_id or not wish.is_fallback]
        requests, tokens = [each.requests for each in self.recent], [each.tokens for each in self.recent]
        for most, used, cost, promised in (
            (limits.requests_per_minute, requests, 1, len(ahead)),
            (limits.tokens_per_minute, tokens, wish.tokens, sum(each.tokens for each in ahead)),
        ):
            if not most:
                continue
            if (excess := sum(used) + promised + cost - most) > 0:
                times.append(math.inf if ahead else self._freed_at(used, excess))
            is_paced = not wish.is_attended and self.overtakings < MOST_OVERTAKINGS
            if is_paced and sum(used) > most * UNPACED_SHARE:
                is_first = all(each.is_attended for each in ahead)
                times.append(self.background_began + MINUTE * min(cost / most, 1) if is_first else math.inf)
        return max(times, default=0.0)

    def start(self, run: str, wish: Wish, moment: float) -> None:
        """Count the call, and send its run to the back of the line."""
        if not (self.recent and int(self.recent[-1].last_at) >= int(moment)):
            self.recent.append(Second(moment))
        second = self.recent[-1]
        second.last_at = max(second.last_at, moment)
        second.requests += 1
        second.tokens += wish.tokens
        self.line.append(self.line.pop(self.line.index(run)))
        if not wish.is_attended:
            self.overtakings, self.background_began = 0, moment
        elif all(each.is_attended for each in self._wishes().values()):
            self.overtakings = 0
        else:
            self.overtakings += 1

    def _wishes(self) -> dict[str, Wish]:
        return {run: wish for seat in self.seats.values() for run, wish in seat.wishes.items()}

    def _freed_at(self, used: Sequence[int], excess: int) -> float:
        """A call that is larger than the whole limit has a minute to itself."""
        freed_at = 0.0
        for second, amount in zip(self.recent, used, strict=True):
            freed_at, excess = second.last_at + MINUTE, excess - amount
            if excess <= 0:
                break
        return freed_at


def _name(connection_id: UUID) -> str:
    return f"connection-ledger:{connection_id}"
