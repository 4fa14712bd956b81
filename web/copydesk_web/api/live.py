"""Carrying out a turn for as long as its client waits."""

import logging
import queue
import threading
from collections.abc import Callable, Iterator

from copydesk.accounts.actor import Actor
from copydesk.changesets.changes import SetStatus
from copydesk.changesets.service import ChangeSets
from copydesk.errors import NotFound
from copydesk.runs.journal import Audience
from copydesk.runs.run import Event, Failure, Run, RunStatus
from copydesk_web.api.streams import serving_check, stopping, take_place
from copydesk_web.attendance import Client, deserted
from copydesk_web.context import actor, site
from copydesk_web.documents import RunFailed

LOOK_SECONDS = 0.2

log = logging.getLogger(__name__)


class LiveTurn:
    """The turn has a thread of its own, because the request's must be free to write and to watch."""

    def __init__(self, begin: Callable[[], Run]) -> None:
        give_up_place = take_place()
        try:
            self.run = begin()
        except BaseException:
            give_up_place()
            raise
        self._events: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        self._audience = Audience(self._events.put)
        self._client = Client.of_request()
        self._is_serving = serving_check()
        turns, change_sets, caller = site().turns, site().change_sets, actor()
        self.warnings: list[str] = []
        self.change_set_status: SetStatus | None = None

        def carry_out() -> None:
            try:
                self.run = turns.carry_out(self.run, self._audience)
                self.change_set_status = set_status_of(self.run, change_sets, caller)
            except Exception:
                log.exception("The turn %s could not be recorded.", self.run.id)
            finally:
                give_up_place()
                self._events.put(None)

        threading.Thread(target=carry_out, name="turn", daemon=True).start()

    def batches(self) -> Iterator[list[Event]]:
        """Empty while nothing happens. After the last, `run` and its change set are as they ended."""
        while True:
            batch = self._gathered()
            events = [event for event in batch if event]
            self.warnings += [event.data["message"] for event in events if event.type == "warning"]
            yield events
            if batch and batch[-1] is None:
                return
            if deserted([self._client]):
                self.close()

    def wait(self) -> Run:
        """For a caller that takes only the end."""
        for _ in self.batches():
            pass
        return self.run

    def finish(self) -> Run:
        """Wait, and raise if the end is a failure."""
        self.wait()
        if not self._is_serving() and self.run.status is RunStatus.CANCELLED:
            raise stopping()
        if failure := failure_of(self.run):
            raise RunFailed(failure.message, code=failure.code)
        return self.run

    def close(self) -> None:
        """Cancel the turn, if it has not ended."""
        self._audience.cancellation.request()

    def _gathered(self) -> list[Event | None]:
        try:
            batch = [self._events.get(timeout=LOOK_SECONDS)]
        except queue.Empty:
            return []
        while batch[-1] is not None and not self._events.empty():
            batch.append(self._events.get())
        return batch


def set_status_of(run: Run, change_sets: ChangeSets, caller: Actor) -> SetStatus | None:
    try:
        return change_sets.get(caller, run.change_set_id).status if run.change_set_id else None
    except NotFound:  # It holds a page that the caller no longer reaches.
        return None


def failure_of(run: Run) -> Failure | None:
    if run.status is RunStatus.CANCELLED:
        return Failure("cancelled", "The run was cancelled.")
    if run.status.is_under_way:
        return Failure("error", "The run's end could not be recorded. The site's log has the details.")
    return run.error
