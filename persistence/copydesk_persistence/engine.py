"""Carrying out queued runs as DBOS workflows.

Each attempt at a run is one workflow of one step. DBOS starts it once, and starts it again after a crash.
The run's own steps are recorded in our tables, where a result and its edits can commit together.
A schedule's next time is a delayed workflow, which outlasts a restart.
"""

import logging
import threading
from collections.abc import Callable
from datetime import datetime
from typing import TYPE_CHECKING, Any
from uuid import UUID

from copydesk.runs.transitions import QUEUED_RUNS
from copydesk.storage import Ring
from copydesk.values import now

if TYPE_CHECKING:
    from copydesk_persistence.database import Release, SqlDatabase

QUEUE = "runs"
RUNS_AT_ONCE = 64
OUTBOX_POLL_SECONDS = 0.2
log = logging.getLogger(__name__)


class DbosEngine:
    """DBOS is a singleton, so a process can run one of these at a time."""

    def __init__(self, database: "SqlDatabase", execute: Callable[[UUID, int], None], ring: Ring) -> None:
        self._database = database
        self._execute = execute
        self._ring = ring
        self._timer: Any = None
        self._release: Release | None = None
        self._workflow: Any = None
        self._woken = threading.Event()
        self._stopping = False
        self._relay = threading.Thread(target=self._keep_relaying, name="run-relay", daemon=True)

    def start(self) -> None:
        self._take_over()
        self._relay.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, drain: Callable[[], None]) -> None:
        self._stopping = True
        self.wake()
        if self._relay.is_alive():
            self._relay.join()
        drain()
        self._hand_over()

    def _keep_relaying(self) -> None:
        while not self._stopping:
            self._woken.clear()
            pause = OUTBOX_POLL_SECONDS
            try:
                if self._release or self._take_over():
                    self._empty_outbox()
            except Exception:
                log.exception("Queued runs could not be started. Trying again shortly.")
                pause *= 25
            self._woken.wait(pause)

    def _take_over(self) -> bool:
        self._release = self._database.try_lock("engine")
        if self._release:
            try:
                with self._database.explaining_errors():
                    self._launch()
            except BaseException:
                self._hand_over()
                raise
        return self._release is not None

    def _hand_over(self) -> None:
        if self._release:
            from dbos import DBOS

            DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=1)
            self._release()
            self._release = None

    def _launch(self) -> None:
        from dbos import DBOS, DBOSPortableJSONSerializer

        config: Any = {
            "name": "copydesk",
            # DBOS recovers only what the same version and executor began. The lock makes us that executor.
            "application_version": "1",
            "executor_id": "copydesk",
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
            **self._database.dbos_config(),
        }
        DBOS(config=config)

        # The executor records a run's own failures. What reaches here is the database's, and may pass.
        @DBOS.step(
            name="execute", retries_allowed=True, interval_seconds=1, backoff_rate=1.5, max_attempts=30
        )
        def execute(run_id: str, attempt: int) -> None:
            self._execute(UUID(run_id), attempt)

        @DBOS.workflow(name="run", max_recovery_attempts=None)  # The executor counts crashes, and says so.
        def run(run_id: str, attempt: int) -> None:
            execute(run_id, attempt)

        @DBOS.step(name="ring", retries_allowed=True, interval_seconds=1, max_attempts=5)
        def ring(schedule_id: str, due: str) -> None:
            self._ring(UUID(schedule_id), datetime.fromisoformat(due))

        @DBOS.workflow(name="timer")
        def timer(schedule_id: str, due: str) -> None:
            ring(schedule_id, due)

        self._workflow, self._timer = run, timer
        DBOS.launch()
        DBOS.register_queue(QUEUE, worker_concurrency=RUNS_AT_ONCE, polling_interval_sec=1)

    def _empty_outbox(self) -> None:
        from dbos import DBOS

        with self._database.read() as uow:
            waiting = uow.outbox.waiting(QUEUED_RUNS)
        for number, payload in waiting.items():
            self._enqueue(payload)
            DBOS.wake_queue(QUEUE)
            with self._database.write() as uow:
                uow.outbox.remove(number)

    def _enqueue(self, payload: dict[str, Any]) -> None:
        """With these ids, doing it again after a crash before the outbox was written does nothing."""
        from dbos import DBOS, SetEnqueueOptions, SetWorkflowID

        if "runId" in payload:
            with SetWorkflowID(f"{payload['runId']}:{payload['attempt']}"):
                DBOS.enqueue_workflow(QUEUE, self._workflow, payload["runId"], payload["attempt"])
            return
        schedule_id, due = payload["scheduleId"], payload["at"]
        delay = max((datetime.fromisoformat(due) - now()).total_seconds(), 0)
        with SetWorkflowID(f"{schedule_id}:{due}"), SetEnqueueOptions(delay_seconds=delay):
            DBOS.enqueue_workflow(QUEUE, self._timer, schedule_id, due)
