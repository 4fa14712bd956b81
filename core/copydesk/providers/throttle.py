"""Keeping all the calls that a site makes on one connection within its limits, whatever process makes them.

Each process queues its own calls, and lets them through as the connection's `Ledger` allows.
"""

import collections
import contextlib
import logging
import math
import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from copydesk.cancellation import Cancellation
from copydesk.definitions.store import Record
from copydesk.errors import CopydeskError, ModelError
from copydesk.providers.connections import CONNECTION
from copydesk.providers.ledger import Ledger, Wish
from copydesk.providers.limits import ConnectionLimits
from copydesk.storage import Database, UnitOfWork

LONGEST_PAUSE_SECONDS = 60.0
BEAT_SECONDS = 1.0
"""How often a process with calls says that it lives, and how old its news of limits and pauses may be."""
LOOK_SECONDS = 0.04
"""How often it looks for its turn while another process is in the way."""

_NO_LIMITS = ConnectionLimits()

log = logging.getLogger(__name__)


class Crowded(ModelError):
    """The caller's patience ran out before its turn came. Nothing was sent."""

    code = "rate_limited"


@dataclass(eq=False, kw_only=True)
class Ticket:
    cancellation: Cancellation
    model_id: str
    tokens: int
    """An estimate, until the caller sets what the call took."""
    run_id: UUID | None = None
    """Without one, the cancellation tells one caller from another."""
    patience: float | None = None
    """The seconds that it may wait, if a person is waiting too."""
    is_fallback: bool = False


@dataclass(eq=False, kw_only=True)
class _Call:
    run: str
    wish: Wish
    give_up_at: float
    woken: threading.Event = field(default_factory=threading.Event)
    counted_at: float | None = None
    """Set once it may be made."""
    refusal: Crowded | None = None


@dataclass
class _Verdicts:
    started: dict[_Call, float] = field(default_factory=dict)
    refused: dict[_Call, Crowded] = field(default_factory=dict)
    look_at: float = math.inf


class Throttle:
    def __init__(self, database: Database, connection: Record) -> None:
        self._database = database
        self._seat = uuid4().hex
        self._connection, self._limits = connection, _limits_of(connection)
        self._heard_at = self._written_at = self._paused_until = self._look_at = 0.0
        self._lock, self._writing = threading.Lock(), threading.Lock()
        self._waiting: list[_Call] = []
        self._under_way = 0
        self._corrections: list[tuple[float, int]] = []
        self._pauses: list[tuple[str, float]] = []
        self._has_news = self._has_clerk = self._is_failing = False
        self._clerk_woken = threading.Event()

    def follow(self, uow: UnitOfWork, connection: Record) -> None:
        """Take the limits as they now are. They hold for the runs that are under way too."""
        self._take_limits(connection)
        if self._is_out_of_touch():
            self._note_pauses(Ledger.read(uow, connection.id))

    @contextlib.contextmanager
    def turn(self, ticket: Ticket) -> Iterator[None]:
        """Wait until the call may be made, or raise `Crowded` or `Cancelled`."""
        if self._is_out_of_touch():
            self._heard_at = time.time()  # The other threads need not ask as well.
            with contextlib.suppress(CopydeskError), self._database.read() as uow:
                self._reread_limits(uow)
                self._note_pauses(Ledger.read(uow, self._connection.id))
        is_free = self._limits is _NO_LIMITS and self._paused_until <= time.time()
        call = None if is_free else self._join(ticket)
        try:
            if call:
                _wait(call, ticket.cancellation)
            yield
        except Crowded:
            raise
        except ModelError as error:
            if error.code == "rate_limited" and error.retry_after:
                self._pause(ticket.model_id, error.retry_after)
            raise
        finally:
            if call:
                self._leave(call, ticket.tokens)

    def _is_out_of_touch(self) -> bool:
        return abs(time.time() - self._heard_at) >= BEAT_SECONDS

    def _reread_limits(self, uow: UnitOfWork) -> None:
        self._take_limits(uow.definitions.by_id(self._connection.id) or self._connection)

    def _take_limits(self, connection: Record) -> None:
        known = self._connection
        if (connection.version, connection.modified_at) != (known.version, known.modified_at):
            self._connection, self._limits = connection, _limits_of(connection)
            self._look_at = 0.0
            self._clerk_woken.set()

    def _note_pauses(self, ledger: Ledger) -> None:
        self._heard_at = time.time()
        ledger.forget(self._heard_at)
        with self._lock:
            untold = [until for _, until in self._pauses]
            self._paused_until = max([0.0, *untold, *ledger.paused_until.values()])

    def _join(self, ticket: Ticket) -> _Call:
        is_attended = ticket.patience is not None
        run = ticket.run_id or f"{self._seat}:{id(ticket.cancellation)}"
        call = _Call(
            run=f"{run}:{is_attended}",
            wish=Wish(
                model_id=ticket.model_id,
                tokens=ticket.tokens,
                is_attended=is_attended,
                is_fallback=ticket.is_fallback,
            ),
            give_up_at=time.time() + (math.inf if ticket.patience is None else ticket.patience),
        )
        with self._telling():
            self._waiting.append(call)
            if not self._has_clerk:
                threading.Thread(target=self._keep_seat, name="throttle", daemon=True).start()
                self._has_clerk, self._look_at = True, time.time() + BEAT_SECONDS
        return call

    def _leave(self, call: _Call, tokens: int) -> None:
        with self._telling():
            if call.counted_at is not None:
                self._under_way -= 1
                self._corrections.append((call.counted_at, tokens - call.wish.tokens))
            elif call.refusal is None:
                self._waiting.remove(call)

    def _pause(self, model_id: str, seconds: float) -> None:
        with self._telling():
            self._pauses.append((model_id, until := time.time() + min(seconds, LONGEST_PAUSE_SECONDS)))
            self._paused_until = max(self._paused_until, until)

    @contextlib.contextmanager
    def _telling(self) -> Iterator[None]:
        """Change this process's part, and write it down. Threads that come together share one write."""
        with self._lock:
            yield
            self._has_news = True
        with self._writing:
            if self._has_news:
                self._settle()
        if self._waiting:
            self._clerk_woken.set()

    def _keep_seat(self) -> None:
        while True:
            self._clerk_woken.clear()
            with self._lock:
                if not (self._waiting or self._under_way):
                    self._has_clerk = False
                    return
                seconds = min(self._look_at - time.time(), BEAT_SECONDS)
            is_due = seconds <= 0 or not self._clerk_woken.wait(seconds)
            if is_due and (self._waiting or self._under_way or self._has_news):
                with self._writing:
                    self._settle()

    def _settle(self) -> None:
        """Nothing is let through while the database is away, and only a person's call gives up."""
        with self._lock:
            waiting, under_way = list(self._waiting), self._under_way
            corrections, pauses = list(self._corrections), list(self._pauses)
            must_write = self._has_news or abs(time.time() - self._written_at) >= BEAT_SECONDS
            self._has_news = False
        try:
            if not must_write:
                with self._database.read() as uow:
                    verdicts = self._judge(Ledger.read(uow, self._connection.id), waiting, under_way)
                must_write = bool(verdicts.started or verdicts.refused)
            if must_write:
                verdicts = self._write(waiting, under_way, corrections, pauses)
            self._is_failing = False
        except Exception as error:
            if not self._is_failing:
                log.warning("Calls on the connection %r are held up. %s", self._connection.alias, error)
            self._has_news = self._is_failing = True
            moment = time.time()
            refused = {call: self._crowded(0) for call in waiting if call.give_up_at <= moment}
            verdicts = _Verdicts(refused=refused, look_at=moment + BEAT_SECONDS)
        self._announce(verdicts)

    def _write(
        self,
        waiting: Sequence[_Call],
        under_way: int,
        corrections: Sequence[tuple[float, int]],
        pauses: Sequence[tuple[str, float]],
    ) -> _Verdicts:
        if self._is_out_of_touch():
            with self._database.read() as uow:
                self._reread_limits(uow)
            self._heard_at = time.time()
        with self._database.jot() as uow:
            ledger = Ledger.hold(uow, self._connection.id)
            for correction in corrections:
                ledger.correct(*correction)
            for pause in pauses:
                ledger.pause(*pause)
            verdicts = self._judge(ledger, waiting, under_way)
            ledger.save(uow, self._connection.id)
        with self._lock:
            del self._corrections[: len(corrections)], self._pauses[: len(pauses)]
            self._paused_until = max([self._paused_until, *ledger.paused_until.values()])
            self._written_at = time.time()
        return verdicts

    def _judge(self, ledger: Ledger, waiting: Sequence[_Call], under_way: int) -> _Verdicts:
        """Start in the ledger those whose turn has come, and refuse those whose turn will come too late."""
        moment, limits, verdicts = time.time(), self._limits, _Verdicts()
        queues: dict[str, collections.deque[_Call]] = {}
        for call in waiting:
            queues.setdefault(call.run, collections.deque()).append(call)
        ledger.forget(moment)
        while True:
            wishes = {run: calls[0].wish for run, calls in queues.items() if calls}
            ledger.seat(self._seat, moment, under_way + len(verdicts.started), wishes)
            if (foremost := ledger.next_of(self._seat)) is None:
                return verdicts
            run, ahead = foremost
            ready_at = ledger.ready_at(limits, wishes[run], ahead)
            if ready_at <= moment and ledger.has_room(limits, ahead):
                ledger.start(run, wishes[run], moment)
                verdicts.started[queues[run].popleft()] = ledger.recent[-1].last_at
                continue
            left = [call for calls in queues.values() for call in calls]
            turns = {call: ledger.ready_at(limits, call.wish) for call in left if call.wish.is_attended}
            if late := [call for call, at in turns.items() if max(at, moment) >= call.give_up_at]:
                for call in late:
                    queues[call.run].remove(call)
                    verdicts.refused[call] = self._crowded(turns[call] - moment, bool(ledger.paused_until))
                continue
            verdicts.look_at = min(
                ready_at if ready_at > moment else math.inf,
                moment + LOOK_SECONDS if len(ledger.seats) > 1 else math.inf,
                *(call.give_up_at for call in left),
            )
            return verdicts

    def _announce(self, verdicts: _Verdicts) -> None:
        with self._lock:
            self._look_at = min(verdicts.look_at, time.time() + BEAT_SECONDS)
            # One that was cancelled meanwhile is about to write that down.
            for call in (verdicts.started.keys() | verdicts.refused.keys()).intersection(self._waiting):
                self._waiting.remove(call)
                call.counted_at, call.refusal = verdicts.started.get(call), verdicts.refused.get(call)
                self._under_way += call.refusal is None
                call.woken.set()

    def _crowded(self, seconds: float, is_paused: bool = False) -> Crowded:
        seconds = math.ceil(max(seconds, 1))
        cause = "has been told by its server to wait" if is_paused else "is at its limits"
        return Crowded(
            f"The connection {self._connection.alias!r} {cause}. Try again in {seconds} s.",
            retry_after=seconds,
        )


class Throttles:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._known: dict[UUID, Throttle] = {}

    def of(self, uow: UnitOfWork, connection: Record) -> Throttle:
        if connection.id not in self._known:
            self._known.setdefault(connection.id, Throttle(self._database, connection))
        throttle = self._known[connection.id]
        throttle.follow(uow, connection)
        return throttle


def turn_of(throttle: Throttle | None, ticket: Ticket) -> contextlib.AbstractContextManager[None]:
    """A model that has no connection has no limits."""
    return throttle.turn(ticket) if throttle else contextlib.nullcontext()


def _wait(call: _Call, cancellation: Cancellation) -> None:
    with cancellation.interrupting(call.woken.set):
        call.woken.wait()
    cancellation.check()
    if call.refusal:
        raise call.refusal


def _limits_of(connection: Record) -> ConnectionLimits:
    limits = CONNECTION.definition(connection).body.limits
    return limits if limits and limits != _NO_LIMITS else _NO_LIMITS
