"""A model's download to a connection's server. It lasts as long as someone follows it."""

import dataclasses
import logging
import threading
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Annotated, Literal

from marshmallow.validate import Length, Regexp

from copydesk.audit.entries import AuditEntry, AuditStatus
from copydesk.cancellation import Cancellation, Cancelled
from copydesk.errors import CopydeskError
from copydesk.providers.chat import ModelCall
from copydesk.storage import Database
from copydesk.values import now

REPORT_SECONDS = 0.25
MAX_PULLS = 4

_places = threading.Semaphore(MAX_PULLS)
_log = logging.getLogger(__name__)
_NAME = Regexp(
    r"(?a)\w[\w.:@-]*(/\w[\w.:@-]*)*\Z", error="Must be a model's name, such as qwen3:4b, and not an address."
)


@dataclass(frozen=True, kw_only=True)
class PullRequest:
    model: Annotated[str, Length(1, 500), _NAME, "As its registry names it."]

    @property
    def names_a_registry(self) -> bool:
        """As in `host/owner/model`."""
        return self.model.count("/") > 1


@dataclass(frozen=True, kw_only=True)
class PullReport:
    type: Literal["progress", "done", "error"] = "progress"
    message: str
    done: Annotated[int, "In bytes."] = 0
    total: Annotated[int | None, "In bytes, while they are being counted."] = None


class Pull:
    def __init__(self, work: Callable[[ModelCall], None], entry: AuditEntry, database: Database) -> None:
        self._work = work
        self._entry = entry
        self._database = database
        self._latest = PullReport(message="Starting")

    def follow(self) -> Generator[PullReport, None, None]:
        """Yield how it stands four times a second, and last how it ended. Closing this cancels the pull."""
        if not _places.acquire(blocking=False):
            yield PullReport(
                type="error", message=f"{MAX_PULLS} models are being pulled. Wait for one to end."
            )
            return
        cancellation = Cancellation()
        # On a thread of its own, so that a silent server keeps nobody from noticing that the follower left.
        worker = threading.Thread(target=self._run, args=[cancellation], name="model pull", daemon=True)
        try:
            worker.start()
            while worker.is_alive() and (report := self._latest).type == "progress":
                yield report
                worker.join(REPORT_SECONDS)
        finally:
            cancellation.request()
            _places.release()
            worker.join()
        yield self._latest

    def _run(self, cancellation: Cancellation) -> None:
        status, fault = AuditStatus.FAILED, None
        try:
            self._work(ModelCall(cancellation=cancellation, progress=self._note))
            status = AuditStatus.SUCCEEDED
        except Cancelled:
            status, fault = AuditStatus.CANCELLED, "The pull was stopped."
        except CopydeskError as error:
            fault = error.message
        except Exception:
            _log.exception("A provider failed to pull a model")
            fault = "The provider's plugin failed. Read copydesk.log."
        ready = PullReport(type="done", message=f"{self._entry.details['model']} is ready.")
        self._latest = PullReport(type="error", message=fault) if fault else ready
        spent = int((now() - self._entry.start_time).total_seconds() * 1000)
        entry = dataclasses.replace(self._entry, status=status, error_message=fault, duration_ms=spent)
        with self._database.write() as uow:
            uow.audit.save([entry])

    def _note(self, what: str, done: int, total: int | None) -> None:
        self._latest = PullReport(message=what, done=done, total=total)
