"""Carrying out queued runs as DBOS workflows.

Each attempt at a run is one workflow of one step. DBOS starts it once, and starts it again after a crash.
The run's own steps are recorded in our tables, where a result and its edits can commit together.
"""

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from uuid import UUID

from copydesk.runs.transitions import QUEUED_RUNS

if TYPE_CHECKING:
    from copydesk_persistence.database import Release, SqlDatabase

QUEUE = "runs"
RUNS_AT_ONCE = 64
OUTBOX_POLL_SECONDS = 0.2
log = logging.getLogger(__name__)


class DbosEngine:
    """DBOS is a singleton, so a process can run one of these at a time."""

    def __init__(self, database: "SqlDatabase", execute: Callable[[UUID, int], None]) -> None:
        self._database = database
        self._execute = execute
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

        self._workflow = run
        DBOS.launch()
        DBOS.register_queue(QUEUE, worker_concurrency=RUNS_AT_ONCE, polling_interval_sec=1)

    def _empty_outbox(self) -> None:
        from dbos import DBOS, SetWorkflowID

        with self._database.read() as uow:
            waiting = uow.outbox.waiting(QUEUED_RUNS)
        for number, payload in waiting.items():
            # With this id, enqueueing again after a crash between the two writes does nothing.
            with SetWorkflowID(f"{payload['runId']}:{payload['attempt']}"):
                DBOS.enqueue_workflow(QUEUE, self._workflow, payload["runId"], payload["attempt"])
            DBOS.wake_queue(QUEUE)
            with self._database.write() as uow:
                uow.outbox.remove(number)
