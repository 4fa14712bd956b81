"""A pull or push that outlasts the request for it. One that a restart cuts short can simply be repeated."""

import json
import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal
from uuid import UUID

from copydesk import schemas
from copydesk.errors import Conflict
from copydesk.sources.report import SyncReport
from copydesk.storage import Database
from copydesk.values import now

Direction = Literal["pull", "push"]

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Task:
    direction: Direction
    user_name: str
    started_at: datetime = field(default_factory=now)


def start_task(
    database: Database, source_id: UUID, task: Task, sync: Callable[[], SyncReport]
) -> Future[SyncReport]:
    """A memo says what is under way, and a lock that it still is: the lock ends with its process."""
    name, outcome = _name(source_id), Future[SyncReport]()
    release = database.try_lock(name)
    if release is None:
        raise Conflict("A pull or push of this source is under way. Wait for its end.")

    def work() -> None:
        try:
            try:
                report = sync()
            finally:
                release()
        except Exception as error:
            log.exception("A %s failed.", task.direction)
            outcome.set_exception(error)
        else:
            outcome.set_result(report)

    try:
        with database.write() as uow:
            uow.memos.set(name, json.dumps(schemas.dump(task)))
        threading.Thread(target=work, name=name, daemon=True).start()
    except BaseException:
        release()
        raise
    return outcome


def running_task(database: Database, source_id: UUID) -> Task | None:
    name = _name(source_id)
    with database.read() as uow:
        noted = uow.memos.get(name)
    if not noted:
        return None
    release = database.try_lock(name)
    if release is None:
        return schemas.load(Task, json.loads(noted), "The source's task")
    try:
        with database.write() as uow:
            uow.memos.set(name, "")
    finally:
        release()
    return None


def _name(source_id: UUID) -> str:
    return f"source-task-{source_id}"
