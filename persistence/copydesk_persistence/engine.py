"""The queue, as DBOS workflows.

Each attempt at a run is one workflow, which DBOS gives to one worker. The run's own steps are recorded in our
tables, where a result and its edits can commit together. An attempt that is lost is followed by a new one
rather than recovered, so a worker that was only paused cannot end the workflow under its successor.
A schedule's next time is a delayed workflow, which outlasts a restart.
"""

import math
import time
from collections.abc import Callable, Collection
from datetime import datetime
from typing import TYPE_CHECKING, Any
from uuid import UUID

from copydesk.storage import Ring
from copydesk.values import now

if TYPE_CHECKING:
    from dbos import WorkflowStatus

    from copydesk_persistence.database import SqlDatabase

QUEUE = "runs"
RUNS_AT_ONCE = 64
IDLE_SECONDS = 3
_FORGOTTEN_AT_ONCE = 1000


class DbosEngine:
    """DBOS is a singleton, so a process can run one of these at a time. It is slow to import."""

    def __init__(self, database: "SqlDatabase", execute: Callable[[UUID, int], None], ring: Ring) -> None:
        self._database = database
        self._execute = execute
        self._ring = ring
        self._timer: Any = None
        self._workflow: Any = None
        self._at_work: set[tuple[UUID, Any]] = set()
        self._idle_since: dict[tuple[UUID, int], float] = {}
        self._last_ending = -math.inf

    def start(self) -> None:
        from dbos import DBOS, DBOSPortableJSONSerializer

        config: Any = {
            "name": "copydesk",
            "application_version": "1",  # DBOS gives a worker only what the same version has queued.
            "executor_id": self._database.process,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
            **self._database.dbos_config(),
        }
        DBOS(config=config)

        @DBOS.workflow(name="run")
        def run(run_id: str, attempt: int) -> None:
            self._step(self._execute, UUID(run_id), attempt)

        @DBOS.workflow(name="timer")
        def timer(schedule_id: str, due: str) -> None:
            self._step(self._ring, UUID(schedule_id), datetime.fromisoformat(due))

        self._workflow, self._timer = run, timer
        with self._database.explaining_errors():
            DBOS.launch()
            DBOS.register_queue(QUEUE, worker_concurrency=RUNS_AT_ONCE, polling_interval_sec=1)

    def enqueue(self, payload: dict[str, Any]) -> None:
        from dbos import DBOS, SetEnqueueOptions, SetWorkflowID

        with self._database.explaining_errors():
            if "runId" in payload:
                with SetWorkflowID(f"{payload['runId']}:{payload['attempt']}"):
                    DBOS.enqueue_workflow(QUEUE, self._workflow, payload["runId"], payload["attempt"])
            else:
                schedule_id, due = payload["scheduleId"], payload["at"]
                delay = max((datetime.fromisoformat(due) - now()).total_seconds(), 0)
                with SetWorkflowID(f"{schedule_id}:{due}"), SetEnqueueOptions(delay_seconds=delay):
                    DBOS.enqueue_workflow(QUEUE, self._timer, schedule_id, due)
        DBOS.wake_queue(QUEUE)

    def attempts(self) -> dict[tuple[UUID, int], str | None]:
        found: dict[tuple[UUID, int], str | None] = {}
        for each in self._list(name="run", status=["ENQUEUED", "PENDING"]):
            run_id, attempt = each.workflow_id.split(":")
            found[UUID(run_id), int(attempt)] = each.executor_id if each.status == "PENDING" else None
        # On a full disk, DBOS can fail to begin a workflow that it has taken, or to record its end.
        moment, mine = time.monotonic(), (key for key in found if found[key] == self._database.process)
        self._idle_since = {
            key: self._idle_since.get(key, moment) for key in mine if key not in self._at_work
        }
        return {key: found[key] for key in found if moment - self._idle_since.get(key, moment) < IDLE_SECONDS}

    def tidy(self, living: Callable[[], Collection[str]]) -> None:
        from dbos import DBOS

        taken, alive = self._list(status="PENDING"), living()
        over = [each for each in taken if each.executor_id not in alive]
        over += self._list(status=["SUCCESS", "ERROR", "CANCELLED"], limit=_FORGOTTEN_AT_ONCE)
        if over:
            with self._database.explaining_errors():
                DBOS.delete_workflows([each.workflow_id for each in over])

    def stop(self) -> None:
        from dbos import DBOS

        # DBOS waits in whole seconds, and only an ending that it has yet to record is worth one.
        is_recording = bool(self._at_work) or time.monotonic() - self._last_ending < 0.5
        DBOS.destroy(destroy_registry=True, workflow_completion_timeout_sec=int(is_recording))

    def _step(self, work: Callable[[UUID, Any], None], subject: UUID, detail: Any) -> None:
        from dbos import DBOS

        self._at_work.add((subject, detail))
        try:
            DBOS.run_step({"name": "work"}, work, subject, detail)
        finally:
            self._last_ending = time.monotonic()
            self._at_work.discard((subject, detail))

    def _list(self, **wanted: Any) -> "list[WorkflowStatus]":
        from dbos import DBOS

        with self._database.explaining_errors():
            return DBOS.list_workflows(load_input=False, load_output=False, **wanted)
