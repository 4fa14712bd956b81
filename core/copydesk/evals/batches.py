"""Running tests on a thread, for a caller who does not stay. One batch goes at a time, on the whole site."""

import contextlib
import dataclasses
import json
import logging
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal
from uuid import UUID, uuid4

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.definitions.definition import Definition
from copydesk.errors import Conflict
from copydesk.evals.cases import EvalOptions
from copydesk.evals.definition import Eval
from copydesk.evals.metrics import Execution
from copydesk.evals.runner import Watcher
from copydesk.runs.flow import describe
from copydesk.runs.worker import DRAIN_SECONDS
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

BEAT_SECONDS = 1
SILENCE = timedelta(seconds=60)
"""A batch that has not been heard of for this long has died with its process."""

_MEMO, _LOCK = "eval-batch", "eval-batch-lock"
_CUT_OFF = "The server stopped while they ran."

log = logging.getLogger(__name__)

Running = Callable[[Actor, Sequence[Definition[Eval]], EvalOptions, Watcher], Generator[Execution]]


@dataclass(frozen=True, kw_only=True)
class Progress:
    id: UUID
    state: Literal["running", "stopping", "stopped", "done", "failed"] = "running"
    test_ids: list[UUID]
    tests_done: int = 0
    runs: int
    runs_done: int = 0
    error: str | None = None
    heard_at: datetime

    @property
    def is_under_way(self) -> bool:
        return self.state in ("running", "stopping")

    @property
    def unfinished(self) -> list[UUID]:
        return self.test_ids[self.tests_done :] if self.is_under_way else []


class Batches:
    """Progress is kept in the database, so that any process can show it or stop the batch."""

    def __init__(self, database: Database, run: Running) -> None:
        self._database = database
        self._run = run
        self._own: tuple[threading.Thread, Cancellation] | None = None

    def start(self, actor: Actor, tests: Sequence[Definition[Eval]]) -> Progress:
        actor.require(Right.ADMINISTER)
        actor.require(Right.RUN)
        runs = sum(test.body.total_runs for test in tests)
        batch = Progress(id=uuid4(), test_ids=[test.id for test in tests], runs=runs, heard_at=now())
        with self._locked() as (uow, latest):
            if latest and latest.is_under_way:
                raise Conflict("Tests are running already. Wait for them, or stop them.")
            _save(uow, batch)
        cancellation = Cancellation()
        thread = threading.Thread(
            target=self._carry_out,
            name="eval-batch",
            args=(actor, tests, batch.id, cancellation),
            daemon=True,
        )
        thread.start()
        self._own = thread, cancellation
        return batch

    def latest(self, actor: Actor) -> Progress | None:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return _latest(uow)

    def stop(self, actor: Actor) -> None:
        """The results of the tests that have finished are kept."""
        actor.require(Right.ADMINISTER)
        with self._locked() as (uow, latest):
            if latest and latest.is_under_way:
                _save(uow, dataclasses.replace(latest, state="stopping"))

    def close(self) -> None:
        if self._own:
            thread, cancellation = self._own
            cancellation.request()
            thread.join(DRAIN_SECONDS)

    def _carry_out(
        self, actor: Actor, tests: Sequence[Definition[Eval]], batch_id: UUID, cancellation: Cancellation
    ) -> None:
        ending: dict[str, Any] = {"state": "done"}
        watcher = Watcher(cancellation, lambda done: self._note(batch_id, runs_done=done))
        try:
            with (
                self._beating(batch_id, cancellation),
                contextlib.closing(self._run(actor, tests, EvalOptions(), watcher)) as executions,
            ):
                for done, _ in enumerate(executions, 1):
                    self._note(batch_id, tests_done=done)
        except Cancelled:
            ending = {"state": "stopped"}
        except Exception as error:
            ending = {"state": "failed", "error": describe(error).message}
        self._note(batch_id, **ending)

    @contextlib.contextmanager
    def _beating(self, batch_id: UUID, cancellation: Cancellation) -> Iterator[None]:
        """Say that the batch lives, and notice a stop that any process wrote."""
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(BEAT_SECONDS):
                try:
                    if not self._note(batch_id):
                        cancellation.request()
                except Exception:
                    log.exception("The progress of the tests could not be written.")

        heart = threading.Thread(target=beat, name="eval-beat", daemon=True)
        heart.start()
        try:
            yield
        finally:
            ended.set()
            heart.join()

    def _note(self, batch_id: UUID, **news: Any) -> bool:
        """Return whether the batch is still wanted."""
        with self._locked() as (uow, latest):
            if not (latest and latest.id == batch_id and latest.is_under_way):
                return False
            _save(uow, dataclasses.replace(latest, heard_at=now(), **news))
            return latest.state == "running"

    @contextlib.contextmanager
    def _locked(self) -> Iterator[tuple[UnitOfWork, Progress | None]]:
        with self._database.write() as uow:
            uow.memos.set(_LOCK, "")
            yield uow, _latest(uow)


def _latest(uow: UnitOfWork) -> Progress | None:
    if not (stored := uow.memos.get(_MEMO)):
        return None
    batch = schemas.load(Progress, json.loads(stored), "The stored progress")
    has_died = batch.is_under_way and abs(now() - batch.heard_at) > SILENCE
    return dataclasses.replace(batch, state="failed", error=_CUT_OFF) if has_died else batch


def _save(uow: UnitOfWork, batch: Progress) -> None:
    uow.memos.set(_MEMO, json.dumps(schemas.dump(batch)))
