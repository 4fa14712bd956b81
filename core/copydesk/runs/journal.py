"""Everything that one attempt at a run writes down."""

import contextlib
import dataclasses
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, Self
from uuid import UUID

from copydesk import schemas
from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.changesets.changes import ChangeSet
from copydesk.changesets.draft import Revision
from copydesk.changesets.staging import stage
from copydesk.providers.chat import Usage
from copydesk.runs.applying import claim_revision
from copydesk.runs.run import Counts, Event, Run, RunStatus, StepRecord
from copydesk.runs.transitions import transition
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

FLUSH_SECONDS = 0.1
ATTENDANCE = timedelta(seconds=90)
MAX_LOGGED_CHARACTERS = 2000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Audience:
    """A caller who follows a run from its own process."""

    listen: Callable[[Event], None] = lambda event: None
    """Gets each event whole and at once, perhaps on another thread."""
    cancellation: Cancellation = field(default_factory=Cancellation)


class Journal:
    """Batches events and audit entries, and commits each step together with its edits.

    Every write first checks that this attempt still owns the run. So after a cancel, or once another
    process has taken the run over, nothing more is staged.
    """

    def __init__(self, database: Database, run: Run, audience: Audience) -> None:
        self.cancellation = audience.cancellation
        self._listen = audience.listen
        self._database = database
        self._run = run
        self._lock = threading.Lock()
        self._events: list[Event] = []
        self._entries: dict[UUID, AuditEntry] = {}
        self._written: list[AuditEntry] = []
        self._turn_to_write = threading.Lock()
        self._warnings: set[str] = set()
        self._has_staged = False
        self._closed = threading.Event()
        self._ticker = threading.Thread(target=self._tick, name="run-journal", daemon=True)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._ticker.join()

    def emit(self, event_type: str, /, **data: Any) -> None:
        event = Event(event_type, data)
        self._listen(event)
        with self._lock:
            last = self._events[-1] if self._events and self._events[-1].type == event_type else None
            if last and event_type == "text" and last.data.get("step") == data.get("step"):
                last.data["text"] += data["text"]
            elif last and event_type == "progress" and last.data.get("what") == data.get("what"):
                self._events[-1] = event
            else:
                self._events.append(_for_the_log(event))

    def warn(self, message: str) -> None:
        """Log a warning, once however many steps meet it."""
        if message not in self._warnings:
            self._warnings.add(message)
            self.emit("warning", message=message)

    def record(self, entry: AuditEntry) -> None:
        """Add to the audit log, or end an entry that was added as running. That also spends its tokens."""
        with self._lock:
            self._entries[entry.id] = entry

    def commit(
        self,
        step: StepRecord,
        revisions: Sequence[Revision] = (),
        *,
        total: int = 0,
        event: Event | None = None,
        replaces: str | None = None,
    ) -> None:
        """Record a step. `total` adds to the items that the run has to do."""
        items = Counts(total=total) if step.item is None else Counts(**{step.status.value: 1})
        if step.item is not None:
            event = Event(f"item.{step.status}", schemas.dump(step))
        with self._writing() as uow:
            self._require_ownership(uow)
            if revisions:
                self._stage(uow, revisions, step.item)
            uow.runs.add_step(self._run.id, step)
            if replaces:
                uow.runs.remove_step(self._run.id, replaces)
            self._drain(uow, items, event)
        self._has_staged |= bool(revisions)
        if event:
            self._listen(event)

    def flush(self) -> None:
        """Once this returns, the database holds all that has been recorded."""
        with self._writing() as uow:
            self._require_ownership(uow)
            self._drain(uow)

    def widen(self, roots: Sequence[str]) -> None:
        """Record that the run can now read these subtrees too."""
        with self._writing() as uow:
            run = self._owned(uow)
            uow.runs.save(dataclasses.replace(run, roots=tuple(sorted({*run.roots, *roots}))))

    def end(
        self, status: RunStatus, last_deed: Callable[[UnitOfWork], None] | None = None, **outcome: Any
    ) -> None:
        """`last_deed` commits together with the status. If it raises, the run has not ended."""
        with contextlib.suppress(Cancelled), self._writing() as uow:
            self._require_ownership(uow)
            if last_deed:
                last_deed(uow)
            self._drain(uow)
            transition(uow, self._owned(uow), status, **outcome)
        if self._entries:  # Calls were made and paid for, whoever owns the run by now.
            with self._writing() as uow:
                self._account(uow, None)

    def _stage(self, uow: UnitOfWork, revisions: Sequence[Revision], item: str | None) -> None:
        run = self._run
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
        self._require_ownership(uow)
        run = uow.runs.get(self._run.id)
        assert run is not None
        return run

    def _require_ownership(self, uow: UnitOfWork) -> None:
        if uow.runs.state(self._run.id) != (RunStatus.RUNNING, self._run.claims):
            self.cancellation.request()
            raise Cancelled

    @contextlib.contextmanager
    def _writing(self) -> Iterator[UnitOfWork]:
        """Audit entries stay in hand until they are committed, so that a database's hiccup loses no bill."""
        with self._turn_to_write:
            self._written = []
            with self._database.write() as uow:
                yield uow
            with self._lock:
                for entry in self._written:
                    if self._entries[entry.id] is entry:
                        del self._entries[entry.id]

    def _drain(self, uow: UnitOfWork, items: Counts | None = None, event: Event | None = None) -> None:
        with self._lock:
            events, self._events = self._events, []
        uow.runs.add_events(self._run.id, [*events, event] if event else events)
        self._account(uow, items)

    def _account(self, uow: UnitOfWork, items: Counts | None) -> None:
        with self._lock:
            entries = self._written = list(self._entries.values())
        calls = [each for each in entries if each.kind == "model" and each.status is not AuditStatus.RUNNING]
        if items or calls:
            usage = sum((Usage(call.input_tokens, call.output_tokens) for call in calls), Usage())
            uow.runs.advance(self._run.id, items, usage, sum(call.cost for call in calls))
        uow.audit.save(entries)
        uow.usage.add(calls)

    def _tick(self) -> None:
        """Flush what has gathered, and notice a cancel that another process wrote."""
        until = self._run.attended_until
        while not self._closed.wait(FLUSH_SECONDS):
            try:
                if until and until - now() < ATTENDANCE * 0.8:
                    with self._database.write() as uow:
                        self._require_ownership(uow)
                        uow.runs.attend(self._run.id, renewed := now() + ATTENDANCE)
                    until = renewed
                elif self._events or self._entries:
                    self.flush()
                else:
                    with self._database.read() as uow:
                        self._require_ownership(uow)
            except Cancelled:
                return
            except Exception:
                log.exception("The events of the run %s could not be written.", self._run.id)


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
