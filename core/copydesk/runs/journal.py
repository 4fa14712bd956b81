"""Everything that one attempt at a run writes down."""

import contextlib
import dataclasses
import math
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.audit.entries import AuditEntry
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.changesets.changes import ChangeSet
from copydesk.changesets.draft import Revision
from copydesk.changesets.staging import stage
from copydesk.monitoring import observing
from copydesk.runs.applying import claim_revision
from copydesk.runs.batches import Batch, write_batch
from copydesk.runs.orders import Order, orders_after
from copydesk.runs.run import Counts, Event, Run, RunStatus, StepRecord
from copydesk.runs.transitions import transition
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

ATTENDANCE = timedelta(seconds=90)
MAX_LOGGED_CHARACTERS = 2000
RELAYED_TEXT_SECONDS = 1


@dataclass(frozen=True)
class Audience:
    """A caller who follows a run from its own process."""

    listen: Callable[[Event], None] | None = None
    """Gets each event whole and at once, perhaps on another thread."""
    cancellation: Cancellation = field(default_factory=Cancellation)
    last_deed: Callable[[UnitOfWork, Run], None] | None = None
    """Commits together with the attempt's end, given the run as it ends. Not if another process ended it."""


@dataclass(frozen=True)
class Seat:
    """A worker's part in an attempt that others may share."""

    member_id: UUID
    leads: bool
    """The leader enters the whole workflow and ends the run. The others only do items."""
    crew_size: Callable[[], int]


class Journal:
    """Batches events and audit entries, and commits each step together with its edits.

    Every write first checks that this attempt still owns the run. So after a cancel, or once another
    process has taken the run over, nothing more is staged.
    """

    def __init__(self, database: Database, run: Run, audience: Audience, seat: Seat | None = None) -> None:
        self.seat = seat
        self.is_winding_down = False
        self.cancellation = audience.cancellation
        self.run = run
        self.ended_as: Run | None = None
        self._orders: dict[int, Order] | None = None
        """None until the workflow looks for any."""
        self._reading_orders = threading.Lock()
        self._audience = audience
        self._database = database
        self._lock = threading.Lock()
        self._events: list[Event] = []
        self._words: list[str] = []
        """They continue the last of the events."""
        self._entries: dict[UUID, AuditEntry] = {}
        self._steps: list[StepRecord] = []
        self._due_at = math.inf
        self._turn_to_write = threading.Lock()
        self._warnings: set[str] = set()
        self._has_staged = self._is_ending = False

    @property
    def is_due(self) -> bool:
        return self._due_at <= time.monotonic()

    def emit(self, event_type: str, /, **data: Any) -> None:
        event = Event(event_type, data)
        self._tell(event)
        with self._lock:
            last = self._events[-1] if self._events and self._events[-1].type == event_type else None
            if last and event_type == "text" and last.data.get("step") == data.get("step"):
                self._words.append(data["text"])
                return
            self._join_words()
            if last and event_type == "progress" and last.data.get("what") == data.get("what"):
                self._events.pop()
            self._events.append(_for_the_log(event))
            # Whoever waits for this text has it already, and a row for every few words is dear.
            is_relayed = event_type == "text" and self._audience.listen is not None
            self._due_at = min(self._due_at, time.monotonic() + RELAYED_TEXT_SECONDS * is_relayed)

    def warn(self, message: str) -> None:
        """Log a warning, once however many steps meet it."""
        if message not in self._warnings:
            self._warnings.add(message)
            self.emit("warning", message=message)

    def record(self, entry: AuditEntry) -> None:
        """Add to the audit log, or end an entry that was added as running. That also spends its tokens."""
        with self._lock:
            self._entries[entry.id] = entry
            self._due_at = 0

    def keep(self, step: StepRecord) -> None:
        """Record a step that staged nothing. A turn's waits for the next write, since no crash resumes it."""
        if not self.run.attended_until:
            self.commit(step)
            return
        with self._lock:
            self._steps.append(step)
            self._due_at = 0

    def commit(
        self,
        step: StepRecord,
        revisions: Sequence[Revision] = (),
        *,
        total: int = 0,
        event: Event | None = None,
        replaces: str | None = None,
        applying: Callable[[UnitOfWork], object] | None = None,
        closing: Callable[[UnitOfWork], None] | None = None,
    ) -> None:
        """Record a step. `total` adds to the items that the run has to do.

        `closing` commits with it, before anything is staged, and so does `applying`, afterwards.
        """
        items = Counts(total=total) if step.item is None else Counts(**{step.status.value: 1})
        if step.item is not None:
            event = Event(f"item.{step.status}", schemas.dump(step))
        with self._writing() as (uow, batch):
            if applying:  # A workbench locks the user first too, and then runs and pages in any order.
                uow.accounts.user_known_as(self.run.user_id)
            self._require_ownership(uow)
            if closing:
                closing(uow)
            if revisions:
                self._stage(uow, revisions, step.item)
            write_batch(uow, dataclasses.replace(batch, items=items))
            uow.runs.add_step(self.run.id, step)
            uow.runs.add_events(self.run.id, [event] if event else [])
            if replaces:
                uow.runs.remove_step(self.run.id, replaces)
            if applying:
                applying(uow)
        self._has_staged |= bool(revisions)
        if step.item is not None:
            observing.item_ended(step.status)
        if event:
            self._tell(event)

    def amend(self, name: str, change: Callable[[Any], Any]) -> StepRecord:
        """Change the output of a record that other workers may be changing too. A new one's is None."""
        with self.as_owner() as uow:
            known = uow.runs.steps(self.run.id, [name]).get(name)
            record = StepRecord(name=name, output=change(known and known.output))
            uow.runs.add_step(self.run.id, record)
        return record

    @contextlib.contextmanager
    def as_owner(self) -> Iterator[UnitOfWork]:
        with self._writing() as (uow, batch):
            self._require_ownership(uow)
            write_batch(uow, batch)
            yield uow

    def wind_down(self) -> None:
        """A turn cannot go on in another process, so it carries on here."""
        self.is_winding_down = not self.run.attended_until

    def orders(self) -> list[Order]:
        self.cancellation.check()
        with self._reading_orders, self._database.read() as uow:
            self._orders = (self._orders or {}) | self._unread(uow)
            return list(self._orders.values())

    def flush(self) -> None:
        """Once this returns, the database holds all that has been recorded."""
        if self._due_at < math.inf or self._turn_to_write.locked():
            with self.as_owner():
                pass

    def widen(self, roots: Sequence[str]) -> None:
        """Record that the run can now read these subtrees too."""
        with self._database.write() as uow:
            run = self._owned(uow)
            uow.runs.save(dataclasses.replace(run, roots=tuple(sorted({*run.roots, *roots}))))

    def end(
        self, status: RunStatus, last_deed: Callable[[UnitOfWork], None] | None = None, **outcome: Any
    ) -> None:
        """`last_deed` commits together with the status. If it raises, the run has not ended."""
        self._is_ending = True
        try:
            with self._writing() as (uow, batch):
                self._require_ownership(uow)
                if last_deed:
                    last_deed(uow)
                write_batch(uow, batch)
                if self.seat:
                    uow.audit.abandon(self.run.id)  # The calls of workers that died helping.
                if status is RunStatus.WAITING and self._has_more_to_do(uow):
                    status, outcome = RunStatus.QUEUED, {}
                ended = transition(uow, self._owned(uow), status, **outcome)
                if self._audience.last_deed:
                    self._audience.last_deed(uow, ended)
            self.ended_as = ended
        except Cancelled:
            self._pay()

    def leave(self) -> None:
        """Stop without ending the run."""
        try:
            self.flush()
        except Cancelled:
            self._pay()

    def is_owner(self, state: tuple[RunStatus, int] | None) -> bool:
        """Given the run's status and claims. If not, the attempt is cancelled."""
        if state == (RunStatus.RUNNING, self.run.claims):
            return True
        if not self._is_ending:  # Its own end is no reason: the caller may have more to do.
            self.cancellation.request()
        return False

    @contextlib.contextmanager
    def handing_over(self, *, waits: bool = True) -> Iterator[Batch | None]:
        """None if a write is under way. The batch is taken back if the block raises, so no bill is lost."""
        if not self._turn_to_write.acquire(blocking=waits):
            yield None
            return
        with self._lock:
            self._join_words()
            batch = Batch(self.run.id, self._events, list(self._entries.values()), self._steps)
            self._events, self._entries, self._steps, self._due_at = [], {}, [], math.inf
        try:
            yield batch
        except BaseException:
            with self._lock:
                self._events[:0], self._steps[:0], self._due_at = batch.events, batch.steps, 0
                self._entries = {entry.id: entry for entry in batch.entries} | self._entries
            raise
        finally:
            self._turn_to_write.release()

    def _pay(self) -> None:
        """Calls were made and paid for, whoever owns the run by now."""
        if self._entries:
            with self._writing() as (uow, batch):
                write_batch(uow, Batch(self.run.id, [], batch.entries, []))

    def _unread(self, uow: UnitOfWork) -> dict[int, Order]:
        return orders_after(uow, self.run.id, max(self._orders or (), default=0))

    def _has_more_to_do(self, uow: UnitOfWork) -> bool:
        """An order that came since the last look found the run at work, and so did not queue it."""
        return self._orders is not None and not self.run.attended_until and bool(self._unread(uow))

    def _tell(self, event: Event) -> None:
        if self._audience.listen:
            self._audience.listen(event)

    def _join_words(self) -> None:
        if self._words:
            self._events[-1].data["text"] += "".join(self._words)
            self._words.clear()

    def _stage(self, uow: UnitOfWork, revisions: Sequence[Revision], item: str | None) -> None:
        run = self.run
        fresh = ChangeSet(
            run_id=run.id,
            conversation_id=run.conversation_id,
            user_id=run.user_id,
            title=run.title,
            created_at=now(),
        )
        if run.conversation_id != run.id:
            uow.accounts.user_known_as(run.user_id)  # A lock, or two turns at once could each open a set.
        claim_revision(uow, run, stage(uow, fresh, revisions, item))
        if not self._has_staged:
            uow.runs.mark_staged(run.id)

    def _owned(self, uow: UnitOfWork) -> Run:
        run = uow.runs.get(self.run.id)
        if run is None or not self.is_owner((run.status, run.claims)):
            raise Cancelled
        return run

    def _require_ownership(self, uow: UnitOfWork) -> None:
        if not self.is_owner(uow.runs.state(self.run.id)):
            raise Cancelled
        if self.seat and not uow.crew.is_member(self.seat.member_id):
            self.cancellation.request()
            raise Cancelled

    @contextlib.contextmanager
    def _writing(self) -> Iterator[tuple[UnitOfWork, Batch]]:
        with self.handing_over() as batch, self._database.write() as uow:
            assert batch is not None
            yield uow, batch


def _for_the_log(event: Event) -> Event:
    """A copy, since texts are joined in place. A call that the client must make is kept whole."""
    clips = event.type in ("tool.call", "tool.result") and not event.data.get("client")
    return Event(
        event.type,
        {
            name: value[:MAX_LOGGED_CHARACTERS] if clips and isinstance(value, str) else value
            for name, value in event.data.items()
        },
    )
