"""Where a process's log goes."""

import contextlib
import logging
import os
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from copydesk.config import Config
from copydesk.monitoring import crashes, tally
from copydesk.monitoring.log_lines import Lines

FILE_NAME = "copydesk.log"
MAX_FILE_BYTES = 5_000_000
CONSOLE_ONLY = "copydesk.console"
"""The logger whose lines stay out of the home."""
_OUR_LOGGERS = ("copydesk", "copydesk_deploy", "copydesk_persistence", "copydesk_plugins", "copydesk_web")

log = logging.getLogger(__name__)


@contextlib.contextmanager
def logging_for(config: Config, *, to_console: bool) -> Iterator[None]:
    file = _SharedFile(config.home / FILE_NAME)
    file.setFormatter(Lines(config, quotes_errors=True))
    file.addFilter(lambda record: record.name != CONSOLE_ONLY)
    outlets: list[logging.Handler] = [file]
    if to_console:
        outlets.append(logging.StreamHandler(sys.stderr))
        outlets[-1].setFormatter(Lines(config, quotes_errors=config.log_level == "debug"))
    with contextlib.ExitStack() as undo:
        for outlet in outlets:
            outlet.setLevel(config.log_level.upper())
        reporters = [crashes.Reporter(config.home)] if config.crash_reports else []
        for handler in (*outlets, *reporters, _Counting(logging.WARNING)):
            logging.root.addHandler(handler)
            undo.callback(logging.root.removeHandler, handler)
        # Libraries stay at warnings: below that, they log addresses, statements and bodies.
        for logger in map(logging.getLogger, _OUR_LOGGERS):
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(config.log_level.upper())
        undo.callback(setattr, threading, "excepthook", threading.excepthook)
        threading.excepthook = _thread_failed if to_console else _thread_failed_aloud
        yield


class _SharedFile(logging.Handler):
    """Opened for each line, so that no process goes on writing to a file that another has moved aside."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    def emit(self, record: logging.LogRecord) -> None:
        try:
            line = f"{self.format(record)}\n".encode()
            number = os.open(self._path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
            try:
                os.write(number, line)
                size = os.lseek(number, 0, os.SEEK_CUR)
            finally:
                os.close(number)
            if size > MAX_FILE_BYTES:
                self._move_aside()
        except OSError:  # There is no home yet, or no room in it. Readiness reports that.
            pass
        except Exception:
            self.handleError(record)

    def _move_aside(self) -> None:
        import filelock

        with filelock.FileLock(f"{self._path}.lock", blocking=False):
            if self._path.stat().st_size > MAX_FILE_BYTES:
                self._path.replace(f"{self._path}.1")


class _Counting(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tally.count("logged", "error" if record.levelno >= logging.ERROR else "warning")


def _thread_failed(failure: "threading.ExceptHookArgs") -> None:
    if failure.exc_type is not SystemExit:
        name = failure.thread.name if failure.thread else "unnamed"
        log.error("The thread %s has died.", name, exc_info=failure.exc_value)


def _thread_failed_aloud(failure: "threading.ExceptHookArgs") -> None:
    _thread_failed(failure)
    threading.__excepthook__(failure)
