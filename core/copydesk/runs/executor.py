"""Carrying out one attempt at a run, and recording truthfully how it ended."""

import contextlib
import dataclasses
import logging
import math
import threading
import time
from collections.abc import Iterator
from typing import Any
from uuid import UUID

from copydesk.agents.standard import run_standard_agent
from copydesk.belongings.lockers import Lockers
from copydesk.cancellation import Cancelled
from copydesk.crew.membership import Membership
from copydesk.errors import CopydeskError, DatabaseDown
from copydesk.media.blobs import Blobs
from copydesk.monitoring import observing
from copydesk.mounts.service import Mounts
from copydesk.ocr.pictures import TRANSCRIPTION, transcribe_pages
from copydesk.plugins.registry import Registry
from copydesk.providers.link import Models
from copydesk.runs.applying import applies_at_once, apply_own_changes
from copydesk.runs.context import RunContext
from copydesk.runs.current import current_run
from copydesk.runs.flow import Flow, as_json, describe
from copydesk.runs.holding import attach_made_files
from copydesk.runs.journal import Audience, Journal, Seat
from copydesk.runs.run import Failure, Run, RunStatus, Waiting
from copydesk.runs.scribe import Scribe
from copydesk.runs.transitions import transition
from copydesk.search.service import Search
from copydesk.storage import Database

MAX_CRASHES = 5

log = logging.getLogger(__name__)


class Executor:
    def __init__(
        self,
        database: Database,
        registry: Registry,
        models: Models,
        search: Search,
        blobs: Blobs,
        mounts: Mounts,
        lockers: Lockers,
    ) -> None:
        self._database = database
        self._registry = registry
        self.models = models
        self._search = search
        self._blobs = blobs
        self._mounts = mounts
        self._lockers = lockers
        self._scribe = Scribe(database)
        self._active: set[Journal] = set()
        self._changed = threading.Condition()
        self._cut_off: dict[tuple[UUID, int], Failure] = {}
        self._crew: Membership | None = None
        self._grace_ends = math.inf
        """Set once the process is winding down."""

    def open(self, crew: Membership | None) -> None:
        """With a crew, sweeps are shared with its other members."""
        self._crew, self._grace_ends = crew, math.inf

    def execute(self, run_id: UUID, attempt: int, audience: Audience | None = None) -> None:
        """Safe to repeat: an attempt that is over or superseded does nothing."""
        with self._noting_outage(run_id, attempt):
            run = self._claim(run_id, attempt)
        if run:
            self.execute_claimed(run, audience)

    def execute_claimed(self, run: Run, audience: Audience | None = None) -> Run | None:
        """Return the run as this attempt left it, unless something else ended it first."""
        seat = None if run.attended_until else self._seat(leads=True)
        journal = Journal(self._database, run, audience or Audience(), seat)
        with (
            self._at_work(journal),
            observing.attempt(run, lambda: journal.ended_as),
            self._noting_outage(run.id, run.attempt),
        ):
            self._settle(run, journal)
        return journal.ended_as

    def end_cut_off_turns(self) -> None:
        """Say how the turns ended whose end the database could not take at the time."""
        for (run_id, attempt), failure in list(self._cut_off.items()):
            with self._database.write() as uow:
                run = uow.runs.get(run_id)
                if run and run.attended_until and run.attempt == attempt:
                    uow.audit.abandon(run_id)
                    transition(uow, run, RunStatus.FAILED, error=failure)
            del self._cut_off[run_id, attempt]

    def help_with(self, run_id: UUID) -> bool:
        """Enter another worker's run, and do items of its open map. False if this worker lost its seat."""
        with self._database.read() as uow:
            run = uow.runs.get(run_id, outcome=False)
        seat = self._seat(leads=False)
        if run is None or run.status is not RunStatus.RUNNING or seat is None:
            return True
        journal = Journal(self._database, run, Audience(), seat)
        with self._at_work(journal):
            try:
                self._enter(self._context(run, journal))
            except (DatabaseDown, KeyboardInterrupt):
                raise
            except (Cancelled, Waiting):
                pass
            except BaseException as error:
                log.warning("This worker cannot help with the run. %s", describe(error).message)
            journal.leave()
        return not journal.cancellation.requested

    def is_at_work_on(self, run_id: UUID) -> bool:
        with self._changed:
            return any(journal.run.id == run_id for journal in self._active)

    def interrupt(self, run_id: UUID) -> None:
        with self._changed:
            for journal in self._active:
                if journal.run.id == run_id:
                    journal.cancellation.request()

    def wind_down(self, grace_seconds: float) -> None:
        """No background run begins another step here. Each goes back in the queue, for another process."""
        with self._changed:
            self._grace_ends = min(self._grace_ends, time.monotonic() + grace_seconds)
            for journal in self._active:
                journal.wind_down()
            self._changed.notify_all()

    def drain(self, timeout: float) -> None:
        """Wait out the grace. Then interrupt what is left, and wait that long for it to stop."""
        with self._changed:
            while self._active and (left := self._grace_ends - time.monotonic()) > 0:
                self._changed.wait(min(left, 1))
            for journal in self._active:
                journal.cancellation.request()
            self._changed.wait_for(lambda: not self._active, timeout)

    @contextlib.contextmanager
    def _noting_outage(self, run_id: UUID, attempt: int) -> Iterator[None]:
        try:
            yield
        except DatabaseDown as error:
            self._cut_off[run_id, attempt] = describe(error)
            raise

    def _seat(self, *, leads: bool) -> Seat | None:
        crew = self._crew
        return Seat(crew.id, leads, lambda: crew.crew_size) if crew and crew.id else None

    @contextlib.contextmanager
    def _at_work(self, journal: Journal) -> Iterator[None]:
        with self._changed:
            self._active.add(journal)
            if self._grace_ends < math.inf:
                journal.wind_down()
            if self._grace_ends <= time.monotonic():
                journal.cancellation.request()
        before = current_run.set(journal.run.id)
        try:
            with self._scribe.keeping(journal):
                yield
        finally:
            current_run.reset(before)
            with self._changed:
                self._active.remove(journal)
                self._changed.notify_all()

    def _claim(self, run_id: UUID, attempt: int) -> Run | None:
        with self._database.write() as uow:
            run = uow.runs.get(run_id)
            if run is None or run.attempt != attempt or not run.status.is_under_way:
                return None
            crashed = run.status is RunStatus.RUNNING
            run = dataclasses.replace(run, claims=run.claims + 1, crashes=run.crashes + crashed)
            if crashed:
                uow.audit.abandon(run_id)
            if run.crashes < MAX_CRASHES:
                return transition(uow, run, RunStatus.RUNNING)
            # The run itself may be what kills the process, by running out of memory, say.
            message = (
                f"The process died, or the database failed, {MAX_CRASHES} times in one step of this run."
                " Read the log, then retry."
            )
            transition(uow, run, RunStatus.FAILED, error=Failure("crashed", message))
            return None

    def _settle(self, run: Run, journal: Journal) -> None:
        try:
            output = as_json(self._perform(run, journal))
        except Waiting as pause:
            if run.turn and pause.question.reason == "budget":  # Nobody would come back to a chat turn.
                journal.end(RunStatus.FAILED, error=Failure("budget", pause.question.text))
            else:
                journal.end(RunStatus.WAITING, waiting=pause.question)
        except Cancelled:
            # Does nothing if a user cancelled: that status stands.
            journal.end(RunStatus.CANCELLED if run.attended_until else RunStatus.QUEUED)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # A plugin may call `exit`, or let asyncio's CancelledError out.
            if isinstance(error, DatabaseDown) and not run.attended_until:
                journal.leave()
                raise  # It is no fault of the run's, which will be rescued.
            journal.end(RunStatus.FAILED, error=describe(error))
        else:
            self._complete(run, journal, output)

    def _complete(self, run: Run, journal: Journal, output: Any) -> None:
        if applies_at_once(run):
            try:
                # One transaction, so that neither a crash nor a cancel can come between the two.
                journal.end(RunStatus.COMPLETED, lambda uow: apply_own_changes(uow, run), output=output)
                return
            except DatabaseDown:
                raise
            except Exception as error:
                journal.warn(f"The changes were not applied, and wait for review. {describe(error).message}")
        journal.end(RunStatus.COMPLETED, output=output)

    def _perform(self, run: Run, journal: Journal) -> Any:
        context = self._context(run, journal)
        if run.feature.type == TRANSCRIPTION:
            return transcribe_pages(Flow(context), context)
        try:
            output = self._enter(context)
        except DatabaseDown:
            raise
        except (CopydeskError, Waiting):
            attach_made_files(context)
            raise
        attach_made_files(context)
        return output

    def _enter(self, context: RunContext) -> Any:
        flow, workflow = Flow(context), context.plan.workflow
        try:
            output = workflow.run(flow) if workflow else run_standard_agent(flow, context)
        except Exception:
            if context.outage is None:
                raise
        if context.outage:
            raise context.outage
        return output

    def _context(self, run: Run, journal: Journal) -> RunContext:
        self._registry.catch_up()
        return RunContext(
            self._database,
            self._registry,
            self.models,
            self._search,
            self._blobs,
            self._mounts,
            self._lockers,
            run,
            journal,
        )
