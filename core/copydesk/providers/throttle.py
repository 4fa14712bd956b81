"""Keeping all the calls that a process makes on one connection within its limits."""

import collections
import contextlib
import math
import threading
import time
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from uuid import UUID

from copydesk.cancellation import Cancellation
from copydesk.definitions.store import Record
from copydesk.errors import ModelError
from copydesk.providers.connections import CONNECTION
from copydesk.providers.limits import ConnectionLimits

MINUTE = 60.0
LONGEST_PAUSE_SECONDS = 60.0
MOST_OVERTAKINGS = 3
"""How many attended calls may go first while background work waits."""
UNPACED_SHARE = 0.25
"""Beyond this share of a minute's limit, background calls are spread out, so that room keeps coming free."""

_NO_LIMITS = ConnectionLimits()


class Crowded(ModelError):
    """The caller's patience ran out before its turn came. Nothing was sent."""

    code = "rate_limited"


@dataclass(eq=False, kw_only=True)
class Ticket:
    cancellation: Cancellation
    """It also tells one run from another."""
    model_id: str
    tokens: int
    """An estimate, until the caller sets what the call took."""
    patience: float | None = None
    """The seconds that it may wait, if a person is waiting too."""
    is_fallback: bool = False


@dataclass(eq=False)
class _Call:
    ticket: Ticket
    woken: threading.Event = field(default_factory=threading.Event)
    started_at: float = 0.0
    counted_tokens: int | None = None
    """Set while it is among those of the last minute."""


class _Lane:
    """Runs take turns, so that a sweep's many items count as one caller."""

    def __init__(self) -> None:
        self._runs: dict[Hashable, collections.deque[_Call]] = {}

    def first(self) -> _Call | None:
        return next((calls[0] for calls in self._runs.values()), None)

    def join(self, call: _Call) -> None:
        self._runs.setdefault(call.ticket.cancellation, collections.deque()).append(call)

    def leave(self, call: _Call) -> None:
        calls = self._runs.pop(call.ticket.cancellation)
        calls.remove(call)
        if calls:
            self._runs[call.ticket.cancellation] = calls


class Throttle:
    def __init__(self) -> None:
        self._alias, self._limits = "", _NO_LIMITS
        self._version: tuple[int, datetime] | None = None
        self._lock = threading.Lock()
        self._attended, self._background = _Lane(), _Lane()
        self._overtakings = self._under_way = self._recent_tokens = 0
        self._recent: collections.deque[_Call] = collections.deque()
        self._background_began = -math.inf
        self._paused_until: dict[str, float] = {}

    def follow(self, connection: Record) -> None:
        """Take the limits as they now are. They hold for the runs that are under way too."""
        if (version := (connection.version, connection.modified_at)) != self._version:
            limits = CONNECTION.definition(connection).body.limits
            with self._lock:
                self._alias, self._version = connection.alias, version
                self._limits = limits if limits and limits != _NO_LIMITS else _NO_LIMITS
                self._wake()

    @contextlib.contextmanager
    def turn(self, ticket: Ticket) -> Iterator[None]:
        """Wait until the call may be made, or raise `Crowded` or `Cancelled`."""
        is_free = self._limits is _NO_LIMITS and not self._paused_until
        call = None if is_free else self._wait(ticket)
        try:
            yield
        except ModelError as error:
            if error.code == "rate_limited" and error.retry_after:
                self._pause(ticket.model_id, error.retry_after)
            raise
        finally:
            if call:
                self._finish(call)

    def _wait(self, ticket: Ticket) -> _Call:
        call, lane = _Call(ticket), self._background if ticket.patience is None else self._attended
        give_up_at = time.monotonic() + (math.inf if ticket.patience is None else ticket.patience)
        with self._lock:
            lane.join(call)
        try:
            with ticket.cancellation.interrupting(call.woken.set):
                while True:
                    with self._lock:
                        call.woken.clear()
                        ticket.cancellation.check()
                        moment = time.monotonic()
                        ready_at = self._ready_at(ticket, moment)
                        has_room = self._under_way < (self._limits.concurrent_calls or math.inf)
                        if ready_at <= moment and has_room and call is self._next():
                            self._start(call, moment)
                            return call
                    if max(ready_at, moment) >= give_up_at:
                        raise self._crowded(ready_at - moment)
                    call.woken.wait(
                        ready_at - moment if ready_at > moment else min(give_up_at - moment, MINUTE)
                    )
        finally:
            with self._lock:
                lane.leave(call)
                self._wake()

    def _next(self) -> _Call | None:
        attended, background = self._attended.first(), self._background.first()
        return background if background and self._overtakings >= MOST_OVERTAKINGS else attended or background

    def _wake(self) -> None:
        if call := self._next():
            call.woken.set()

    def _ready_at(self, ticket: Ticket, moment: float) -> float:
        self._forget(moment)
        # Providers limit each model apart, which is the point of falling back on another of the same one's.
        times = [
            until
            for model_id, until in self._paused_until.items()
            if model_id == ticket.model_id or not ticket.is_fallback
        ]
        requests, tokens = self._limits.requests_per_minute, self._limits.tokens_per_minute
        if requests and len(self._recent) >= requests:
            times.append(self._recent[-requests].started_at + MINUTE)
        if tokens and (excess := self._recent_tokens + ticket.tokens - tokens) > 0:
            times.append(self._freed_at(excess))
        if ticket.patience is None and self._overtakings < MOST_OVERTAKINGS:
            for most, used, cost in (
                (requests, len(self._recent), 1),
                (tokens, self._recent_tokens, ticket.tokens),
            ):
                if most and used > most * UNPACED_SHARE:
                    times.append(self._background_began + MINUTE * min(cost / most, 1))
        return max(times, default=moment)

    def _freed_at(self, tokens: int) -> float:
        """A call that is larger than the whole limit has a minute to itself."""
        freed_at = -math.inf
        for call in self._recent:
            freed_at, tokens = call.started_at + MINUTE, tokens - (call.counted_tokens or 0)
            if tokens <= 0:
                break
        return freed_at

    def _forget(self, moment: float) -> None:
        while self._recent and self._recent[0].started_at + MINUTE <= moment:
            call = self._recent.popleft()
            self._recent_tokens -= call.counted_tokens or 0
            call.counted_tokens = None
        self._paused_until = {key: until for key, until in self._paused_until.items() if until > moment}

    def _start(self, call: _Call, moment: float) -> None:
        call.started_at, call.counted_tokens = moment, call.ticket.tokens
        self._recent.append(call)
        self._recent_tokens += call.ticket.tokens
        self._under_way += 1
        if call.ticket.patience is None:
            self._overtakings, self._background_began = 0, moment
        else:
            self._overtakings = self._overtakings + 1 if self._background.first() else 0

    def _finish(self, call: _Call) -> None:
        with self._lock:
            self._under_way -= 1
            if call.counted_tokens is not None:
                self._recent_tokens += call.ticket.tokens - call.counted_tokens
                call.counted_tokens = call.ticket.tokens
            self._wake()

    def _pause(self, model_id: str, seconds: float) -> None:
        until = time.monotonic() + min(seconds, LONGEST_PAUSE_SECONDS)
        with self._lock:
            self._paused_until[model_id] = max(until, self._paused_until.get(model_id, until))

    def _crowded(self, seconds: float) -> Crowded:
        seconds = math.ceil(max(seconds, 1))
        cause = "has been told by its server to wait" if self._paused_until else "is at its limits"
        return Crowded(
            f"The connection {self._alias!r} {cause}. Try again in {seconds} s.", retry_after=seconds
        )


# A built-in connection has the same id on every site, and one process may open several.
_throttles: dict[tuple[UUID, datetime], Throttle] = {}


def throttle_of(connection: Record) -> Throttle:
    key = connection.id, connection.created_at
    throttle = _throttles.get(key) or _throttles.setdefault(key, Throttle())
    throttle.follow(connection)
    return throttle
