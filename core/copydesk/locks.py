"""Keeping one of the site's locks for long. On PostgreSQL it ends with its connection, unasked."""

import contextlib
import threading
from collections.abc import Iterator

from copydesk.cancellation import Cancellation, Cancelled
from copydesk.errors import CopydeskError
from copydesk.storage import Database, Lock

CHECK_SECONDS = 1.0
_RETRY_SECONDS = 0.05


class LockLost(CopydeskError):
    code = "database"


def wait_for_lock(database: Database, name: str, cancellation: Cancellation) -> Lock:
    while not (lock := database.try_lock(name)):
        cancellation.sleep(_RETRY_SECONDS)
    return lock


@contextlib.contextmanager
def while_held(lock: Lock, cancellation: Cancellation) -> Iterator[Cancellation]:
    """Yield a cancellation that follows the given one, and that the lock's loss requests too.

    Work that unwinds from that loss raises `LockLost`. The lock is released at the end.
    """
    own, is_over = Cancellation(), threading.Event()

    def watch() -> None:
        while not is_over.wait(CHECK_SECONDS):
            if not lock.is_held():
                own.request()
                return

    watcher = threading.Thread(target=watch, name="lock", daemon=True)
    with contextlib.ExitStack() as stack:
        stack.callback(lock.release)
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(is_over.set)
        stack.enter_context(cancellation.interrupting(own.request))
        try:
            yield own
        except Cancelled:
            if cancellation.requested or not own.requested:
                raise
            raise LockLost("The connection to the database broke, so this was stopped. Try again.") from None
