"""Where the threads of a map get their next item: from this process, or from a list that workers share."""

import collections
import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from copydesk.cancellation import Cancelled
from copydesk.crew.store import OpenMap
from copydesk.errors import Conflict, DatabaseDown
from copydesk.runs.context import RunContext
from copydesk.runs.journal import Seat
from copydesk.runs.run import PAUSED
from copydesk.storage import UnitOfWork

POLL_SECONDS = 0.1


class Tray(Protocol):
    def take(self) -> str | None:
        """None once there is nothing more for this process."""

    def close(self, uow: UnitOfWork, item: str) -> None:
        """In the transaction that records the item. Raises `Cancelled` if another worker has it by now."""

    def put_aside(self, item: str) -> None:
        """It has met something that only the leader can act on."""

    def clear_up(self) -> None:
        """Once this process's threads have stopped."""


class OwnTray:
    def __init__(self, items: Sequence[str]) -> None:
        self._items = collections.deque(items)

    def take(self) -> str | None:
        try:
            return self._items.popleft()
        except IndexError:
            return None

    def close(self, uow: UnitOfWork, item: str) -> None:
        pass

    def put_aside(self, item: str) -> None:
        pass

    def clear_up(self) -> None:
        pass


class SharedTray:
    """A worker takes only as many items as it has idle threads, so none waits behind a busy one."""

    def __init__(self, context: RunContext, seat: Seat, name: str, key_of: Callable[[str], str]) -> None:
        self._context = context
        self._seat = seat
        self._where = OpenMap(context.run.id, f"{context.run.claims}:{name}")
        self._key_of = key_of
        self._taking = threading.Lock()
        self._idle: set[int] = set()
        self._in_hand: collections.deque[str] = collections.deque()
        self._places: dict[str, int] = {}
        self._is_spent = False

    def fill(self, items: Sequence[str]) -> None:
        with self._context.journal.as_owner() as uow:
            uow.crew.offer(self._where, items)

    def take(self) -> str | None:
        self._idle.add(threading.get_ident())
        with self._taking:
            try:
                while not (self._in_hand or self._is_spent or self._context.journal.is_winding_down):
                    self._fetch()
                return self._in_hand.popleft() if self._in_hand else None
            finally:
                self._idle.remove(threading.get_ident())

    def close(self, uow: UnitOfWork, item: str) -> None:
        if not uow.crew.close(self._where, self._seat.member_id, self._places[item]):
            raise Cancelled

    def put_aside(self, item: str) -> None:
        if not self._seat.leads:
            with self._context.database.write() as uow:
                uow.crew.give_back(self._where, self._seat.member_id, self._places[item])

    def clear_up(self) -> None:
        if self._seat.leads:
            self._wait_for_the_others()
        else:
            self._give_back_the_rest()

    def _fetch(self) -> None:
        context, seat = self._context, self._seat
        context.journal.cancellation.check()
        try:
            # Not `jot`: if a crash of the database forgot this, two workers could begin one outside effect.
            with context.database.write() as uow:
                taken = uow.crew.take(self._where, seat.member_id, len(self._idle), leads=seat.leads)
                # Another worker may have begun them.
                paused = uow.runs.steps(context.run.id, [PAUSED + self._key_of(i) for i in taken.values()])
                # The leader stays to the end, for what the others give back or die holding.
                self._is_spent = not taken and not (
                    seat.leads and uow.crew.is_open_to_others(self._where, seat.member_id)
                )
        except Conflict:  # This worker is no longer a member.
            context.journal.cancellation.request()
            raise Cancelled from None
        context.recorded.update(paused)
        self._places |= {item: place for place, item in taken.items()}
        self._in_hand += taken.values()
        if not (taken or self._is_spent):
            context.journal.cancellation.sleep(POLL_SECONDS)

    def _wait_for_the_others(self) -> None:
        """They are offered no more, and finish what they have."""
        while True:
            self._context.journal.cancellation.check()
            with self._context.database.write() as uow:
                uow.crew.withdraw_free(self._where)
                if not uow.crew.is_open_to_others(self._where, self._seat.member_id):
                    return
            self._context.journal.cancellation.sleep(POLL_SECONDS)

    def _give_back_the_rest(self) -> None:
        """The leader waits for them, so this must outlast a database that is away."""
        while True:
            with contextlib.suppress(DatabaseDown):
                with self._context.database.write() as uow:
                    uow.crew.give_back(self._where, self._seat.member_id, None)
                return
            if self._context.journal.is_winding_down:
                return  # Leaving the crew frees them.
            time.sleep(1)
