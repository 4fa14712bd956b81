"""Doing the items of one map, several at a time."""

import collections
import json
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from copydesk.cancellation import Cancelled
from copydesk.errors import CopydeskError, DatabaseDown
from copydesk.runs.context import RunContext
from copydesk.runs.run import RETRY, Failure, StepRecord, Waiting
from copydesk.runs.trays import OwnTray, SharedTray, Tray

# When these follow one another the fault is the server's, and every other item would fail too.
OUTAGE_CODES = frozenset({"unreachable", "timeout", "unauthorized", "unavailable", "rate_limited"})
OUTAGE_LENGTH = 5


def item_key(map_name: str, item: str) -> str:
    return f"item:{json.dumps([map_name, item], ensure_ascii=False)}"


class Sweep:
    def __init__(self, context: RunContext, name: str, perform: Callable[[str, Tray], StepRecord]) -> None:
        self._context = context
        self._journal = context.journal
        self._name = name
        self._perform = perform
        self._lock = threading.Lock()
        self._latest: collections.deque[Failure | None] = collections.deque(maxlen=OUTAGE_LENGTH)
        self._approvals: dict[str, Waiting] = {}
        self._is_cut_off = False

    def lead(self, keys: dict[str, str], *, spreads: bool) -> None:
        """Return once each of these items is recorded, under its key."""
        context, seat = self._context, self._journal.seat
        items = self._in_order(keys)
        if seat and spreads and len(items) > context.concurrency:
            shared = SharedTray(context, seat, self._name, self._key_of)
            shared.fill(items)
            errors = self._work(shared, context.concurrency)
            self._read_the_others_work(keys)
        else:
            errors = self._work(OwnTray(items), min(context.concurrency, len(items)))
        if any(isinstance(error, Cancelled) for error in errors):
            raise Cancelled
        if any(key not in context.recorded for key in keys.values()):
            if self._journal.is_winding_down:
                raise Cancelled
            raise self._approvals[min(self._approvals)] if self._approvals else errors[0]

    def help(self) -> None:
        assert self._journal.seat
        tray = SharedTray(self._context, self._journal.seat, self._name, self._key_of)
        if errors := self._work(tray, self._context.concurrency):
            raise errors[0]

    def _key_of(self, item: str) -> str:
        return item_key(self._name, item)

    def _in_order(self, keys: dict[str, str]) -> list[str]:
        """Those that failed before go last, or a few that always time out would look like an outage."""
        recorded = dict(self._context.recorded)  # A copy, since other threads may be adding to it.
        retries = (step.output for name, step in recorded.items() if name.startswith(RETRY))
        failures = collections.Counter(name for names in retries for name in names)
        return sorted(keys, key=lambda item: failures[keys[item]])

    def _work(self, tray: Tray, threads: int) -> list[BaseException]:
        with ThreadPoolExecutor(max(threads, 1), "run-item") as pool:
            outcomes = [pool.submit(self._take_items, tray) for _ in range(threads)]
        tray.clear_up()
        return [error for outcome in outcomes if (error := outcome.exception())]

    def _take_items(self, tray: Tray) -> None:
        try:
            self._do_items(tray)
        except DatabaseDown:
            self._is_cut_off = True  # A new attempt will have all its threads.
            raise

    def _do_items(self, tray: Tray) -> None:
        while True:
            self._journal.cancellation.check()
            if self._journal.is_winding_down or self._is_cut_off or (item := tray.take()) is None:
                return
            with self._lock:
                if failure := _outage(self._latest):
                    raise CopydeskError(f"{failure.message} Then retry the run.", code=failure.code)
            try:
                error = self._perform(item, tray).error
            except Waiting as pause:
                if pause.question.reason != "approval":
                    raise
                self._approvals[item] = pause  # The other items need not wait for it.
                tray.put_aside(item)
                continue
            with self._lock:
                self._latest.append(error)

    def _read_the_others_work(self, keys: dict[str, str]) -> None:
        context = self._context
        if theirs := [key for key in keys.values() if key not in context.recorded]:
            with context.database.read() as uow:
                context.recorded.update(uow.runs.steps(context.run.id, theirs))


def _outage(latest: Sequence[Failure | None]) -> Failure | None:
    is_unbroken = all(failure and failure.code in OUTAGE_CODES for failure in latest)
    return latest[-1] if len(latest) == OUTAGE_LENGTH and is_unbroken else None
