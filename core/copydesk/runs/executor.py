"""Carrying out one attempt at a run, and recording truthfully how it ended."""

import dataclasses
import threading
from typing import Any
from uuid import UUID

from copydesk.agents.standard import run_standard_agent
from copydesk.belongings.lockers import Lockers
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.errors import CopydeskError
from copydesk.media.blobs import Blobs
from copydesk.mounts.service import Mounts
from copydesk.ocr.pictures import TRANSCRIPTION, transcribe_pages
from copydesk.plugins.registry import Registry
from copydesk.providers.link import Models
from copydesk.runs.applying import applies_at_once, apply_own_changes
from copydesk.runs.context import RunContext
from copydesk.runs.flow import Flow, as_json, describe
from copydesk.runs.holding import attach_made_files
from copydesk.runs.journal import Audience, Journal
from copydesk.runs.run import Failure, Run, RunStatus, Waiting
from copydesk.runs.scribe import Scribe
from copydesk.runs.transitions import transition
from copydesk.search.service import Search
from copydesk.storage import Database

MAX_CRASHES = 5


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
        self._active: dict[tuple[UUID, int], Cancellation] = {}
        self._changed = threading.Condition()
        self._draining = False

    def execute(self, run_id: UUID, attempt: int, audience: Audience | None = None) -> None:
        """Safe to repeat: an attempt that is over or superseded does nothing."""
        if run := self._claim(run_id, attempt):
            self.execute_claimed(run, audience)

    def execute_claimed(self, run: Run, audience: Audience | None = None) -> Run | None:
        """Return the run as this attempt left it, unless something else ended it first."""
        journal = Journal(self._database, run, audience or Audience())
        with self._changed:
            self._active[run.id, run.claims] = journal.cancellation
            if self._draining:
                journal.cancellation.request()
        try:
            with self._scribe.keeping(journal):
                self._settle(run, journal)
        finally:
            with self._changed:
                del self._active[run.id, run.claims]
                self._changed.notify_all()
        return journal.ended_as

    def interrupt(self, run_id: UUID) -> None:
        with self._changed:
            for (active_id, _), cancellation in self._active.items():
                if active_id == run_id:
                    cancellation.request()

    def drain(self, timeout: float) -> None:
        """Interrupt every attempt. Each goes back in the queue, for the next process to finish."""
        with self._changed:
            self._draining = True
            for cancellation in self._active.values():
                cancellation.request()
            self._changed.wait_for(lambda: not self._active, timeout)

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
                f"The process died {MAX_CRASHES} times in one step of this run. Read its log, then retry."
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
            journal.end(RunStatus.FAILED, error=describe(error))
        else:
            self._complete(run, journal, output)

    def _complete(self, run: Run, journal: Journal, output: Any) -> None:
        if applies_at_once(run):
            try:
                # One transaction, so that neither a crash nor a cancel can come between the two.
                journal.end(RunStatus.COMPLETED, lambda uow: apply_own_changes(uow, run), output=output)
                return
            except Exception as error:
                journal.warn(f"The changes were not applied, and wait for review. {describe(error).message}")
        journal.end(RunStatus.COMPLETED, output=output)

    def _perform(self, run: Run, journal: Journal) -> Any:
        self._registry.catch_up()
        context = RunContext(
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
        flow, workflow = Flow(context), context.plan.workflow
        if run.feature.type == TRANSCRIPTION:
            return transcribe_pages(flow, context)
        try:
            output = workflow.run(flow) if workflow else run_standard_agent(flow, context)
        except (CopydeskError, Waiting):
            attach_made_files(context)
            raise
        attach_made_files(context)
        return output
