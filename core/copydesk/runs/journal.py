"""Everything that one attempt at a run writes down."""

import contextlib
import logging
import threading
from collections.abc import Iterator, Sequence
from typing import Any, Self

from copydesk import schemas
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.changesets.changes import ChangeSet
from copydesk.changesets.draft import Revision
from copydesk.changesets.staging import stage
from copydesk.providers.chat import Usage
from copydesk.runs.run import Counts, Event, Run, RunStatus, StepRecord
from copydesk.runs.transitions import transition
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

FLUSH_SECONDS = 0.1
log = logging.getLogger(__name__)


class Journal:
    """Batches events and usage, and commits each step together with its edits.

    Every write first checks that this attempt still owns the run. So after a cancel, or once another
    process has taken the run over, nothing more is staged.
    """

    def __init__(self, database: Database, run: Run) -> None:
        self.cancellation = Cancellation()
        self._database = database
        self._run = run
        self._lock = threading.Lock()
        self._events: list[Event] = []
        self._usage = Usage()
        self._warnings: set[str] = set()
        self._closed = threading.Event()
        self._ticker = threading.Thread(target=self._tick, name="run-journal", daemon=True)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._ticker.join()

    def emit(self, event_type: str, /, **data: Any) -> None:
        with self._lock:
            last = self._events[-1] if self._events else None
            if last and last.type == event_type == "text" and last.data.get("step") == data.get("step"):
                last.data["text"] += data["text"]
            else:
                if (
                    last
                    and last.type == event_type == "progress"
                    and last.data.get("what") == data.get("what")
                ):
                    self._events.pop()
                self._events.append(Event(event_type, data))

    def warn(self, message: str) -> None:
        """Log a warning, once however many steps meet it."""
        if message not in self._warnings:
            self._warnings.add(message)
            self.emit("warning", message=message)

    def spend(self, usage: Usage) -> None:
        with self._lock:
            self._usage += usage

    def commit(
        self,
        step: StepRecord,
        revisions: Sequence[Revision] = (),
        *,
        total: int = 0,
        event: Event | None = None,
    ) -> None:
        """Record a step. `total` adds to the items that the run has to do."""
        items = Counts(total=total) if step.item is None else Counts(**{step.status.value: 1})
        if step.item is not None:
            event = Event(f"item.{step.status}", schemas.dump(step))
        with self._writing(items, event) as uow:
            if revisions:
                run = self._run
                stage(
                    uow,
                    ChangeSet(
                        run_id=run.id,
                        conversation_id=run.id,
                        user_id=run.user_id,
                        title=run.title,
                        created_at=now(),
                    ),
                    revisions,
                )
            uow.runs.add_step(self._run.id, step)

    def end(self, status: RunStatus, **outcome: Any) -> None:
        with contextlib.suppress(Cancelled), self._writing(None, None) as uow:
            self._drain(uow, None, None)
            run = uow.runs.get(self._run.id)
            assert run is not None
            transition(uow, run, status, **outcome)
        if self._usage != Usage():  # Tokens are paid for, whoever owns the run by now.
            with self._database.write() as uow:
                uow.runs.advance(self._run.id, None, self._usage)

    @contextlib.contextmanager
    def _writing(self, items: Counts | None, event: Event | None) -> Iterator[UnitOfWork]:
        with self._database.write() as uow:
            self._require_ownership(uow)
            yield uow
            self._drain(uow, items, event)

    def _require_ownership(self, uow: UnitOfWork) -> None:
        if uow.runs.state(self._run.id) != (RunStatus.RUNNING, self._run.claims):
            self.cancellation.request()
            raise Cancelled

    def _drain(self, uow: UnitOfWork, items: Counts | None, event: Event | None) -> None:
        with self._lock:
            events, self._events = self._events, []
            usage, self._usage = self._usage, Usage()
        uow.runs.add_events(self._run.id, [*events, event] if event else events)
        if items or usage != Usage():
            uow.runs.advance(self._run.id, items, usage)

    def _tick(self) -> None:
        """Flush what has gathered, and notice a cancel that another process wrote."""
        while not self._closed.wait(FLUSH_SECONDS):
            try:
                with self._writing(None, None) if self._events else self._database.read() as uow:
                    self._require_ownership(uow)
            except Cancelled:
                return
            except Exception:
                log.exception("The events of the run %s could not be written.", self._run.id)
