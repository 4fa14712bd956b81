"""Threads that are used again, since starting one is dear. The standard pool cannot leave one behind."""

import contextvars
import queue
import threading
from collections.abc import Callable

IDLE_SECONDS = 2

_Job = tuple[str, contextvars.Context, Callable[[], None]]
_jobs: queue.SimpleQueue[_Job] = queue.SimpleQueue()
_idle = threading.Semaphore(0)


def begin(name: str, work: Callable[[], None]) -> None:
    """At once, in a copy of the caller's context. It must not raise. If it hangs, the process still ends."""
    _jobs.put((name, contextvars.copy_context(), work))
    if not _idle.acquire(blocking=False):
        threading.Thread(target=_serve, daemon=True).start()


def _serve() -> None:
    while True:
        try:
            _do(*_jobs.get(timeout=IDLE_SECONDS))
        except queue.Empty:
            if _idle.acquire(blocking=False):  # Otherwise a caller is counting on this thread.
                return
        else:
            _idle.release()


def _do(name: str, context: contextvars.Context, work: Callable[[], None]) -> None:
    thread = threading.current_thread()
    thread.name = name
    context.run(work)
    thread.name = "spare"
