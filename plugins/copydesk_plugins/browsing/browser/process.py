"""Running a browser in processes that end with the call, one for each profile and a few in all."""

import contextlib
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from copydesk import Cancellation, CopydeskError

from ..transfer import Deadline

AT_ONCE = 2
QUEUE_SECONDS = 100
SECONDS = 90

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
# The browser runs strangers' code, so it gets none of the site's keys, under whatever name.
_VARIABLES = ("PATH", "HOME", "LANG", "TZ", "LD_LIBRARY_PATH", "PYTHONPATH", "XDG_CACHE_HOME")
_VARIABLES_OF_PLAYWRIGHT = ("PLAYWRIGHT_BROWSERS_PATH", "PLAYWRIGHT_NODEJS_PATH")
_places = threading.BoundedSemaphore(AT_ONCE)


def require_playwright() -> None:
    if sys.platform == "win32":  # It has no process groups, by which a browser is ended.
        raise CopydeskError("The browser needs a server on Linux or macOS. Try fetch_page.")
    if importlib.util.find_spec("playwright") is None:
        raise CopydeskError(
            "The browser needs the extra `browser`: pip install 'copydesk[browser]'. Try fetch_page.",
            code="missing_extra",
        )


def drive(folder: Path, order: dict[str, Any], cancellation: Cancellation) -> dict[str, Any]:
    """Have `driver` carry out an order with the profile in a folder, and return its report."""
    profile = folder / "profile"
    with turn(folder, cancellation), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        (profile / "SingletonLock").unlink(missing_ok=True)  # A crash leaves it, perhaps on another machine.
        program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
        order = order | {"profile": str(profile), "program": program, "seconds": SECONDS}
        names = (*_VARIABLES, *_VARIABLES_OF_PLAYWRIGHT)
        deadline = Deadline(SECONDS, cancellation)
        with subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("driver.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in names if name in os.environ} | {"TMPDIR": scratch},
            start_new_session=True,
        ) as process:
            try:
                with deadline.enforced(lambda: _end_group(process.pid)):
                    output, _ = process.communicate(json.dumps(order).encode())
            finally:
                if process.poll() is None:
                    _end_group(process.pid)
                _end_chromium(profile)
    if process.returncode:
        deadline.left()
        raise CopydeskError("The browser ended before it was done.")
    report: dict[str, Any] = json.loads(output)
    return report


@contextlib.contextmanager
def turn(folder: Path, cancellation: Cancellation) -> Iterator[None]:
    lock = FileLock(folder / "lock")
    for _ in range(int(QUEUE_SECONDS * 10)):
        with contextlib.ExitStack() as held:
            with contextlib.suppress(Timeout):
                held.enter_context(lock.acquire(blocking=False))
            if lock.is_locked and _places.acquire(blocking=False):
                held.callback(_places.release)
                yield
                return
        cancellation.sleep(0.1)
    raise CopydeskError("The browser is busy with other pages. Try again later, or use fetch_page.")


def _end_chromium(profile: Path) -> None:
    """It leads a group of its own, and names itself in this link until it has closed."""
    with contextlib.suppress(OSError, ValueError):
        _end_group(int((profile / "SingletonLock").readlink().name.rpartition("-")[2]))


def _end_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
