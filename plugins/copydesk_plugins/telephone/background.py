"""One event loop carries the packets, so whatever blocks must happen elsewhere."""

import asyncio
import contextlib
import logging
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

from copydesk import Cancelled, Conflict

P = ParamSpec("P")
T = TypeVar("T")

log = logging.getLogger(__name__)


def in_thread(work: Callable[P, T], *arguments: P.args, **options: P.kwargs) -> asyncio.Future[T]:
    """Unlike `asyncio.to_thread`, it lets the server stop in the middle of a model's download."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work(*arguments, **options))
        except Cancelled:
            outcome.set_exception(Conflict("The work was stopped.", code="cancelled"))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="sip-work", daemon=True).start()
    return asyncio.wrap_future(outcome)


async def within(seconds: float, event: asyncio.Event) -> bool:
    """Whether it is set by then."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


class Errands:
    """Tasks that nobody waits for. The loop would let them be collected, and their failures go unseen."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[Any]] = set()

    def __len__(self) -> int:
        return len(self._tasks)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._ended)
        return task

    async def finish(self, seconds: float) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=seconds)

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.error("The telephone failed at a task.", exc_info=error)
