"""Reports of unexpected errors that are safe to pass on. Nothing here sends one."""

import contextlib
import json
import logging
import traceback
from pathlib import Path
from typing import Any

from copydesk.errors import CopydeskError

FOLDER = "crashes"
MAX_REPORTS = 20
MAX_CAUSES = 10
MAX_FRAMES = 100
_ENDINGS = ("", "_deploy", "_migrations", "_persistence", "_plugins", "_postgres", "_sqlite", "_web")
_OUR_PACKAGES = {f"copydesk{ending}" for ending in _ENDINGS}


class Reporter(logging.Handler):
    """Whatever catches an unexpected error logs it, so this hears of all of them."""

    def __init__(self, home: Path) -> None:
        super().__init__(logging.ERROR)
        self._folder = home / FOLDER

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        if error and not isinstance(error, CopydeskError):
            with contextlib.suppress(OSError):  # Such as a full disk, which may be what went wrong.
                self._keep(json.dumps(report_of(error), indent=2).encode() + b"\n")

    def _keep(self, report: bytes) -> None:
        """Named for what it holds, so that an error which repeats cannot crowd out the others."""
        import hashlib

        self._folder.mkdir(exist_ok=True)
        file = self._folder / f"{hashlib.sha256(report).hexdigest()[:12]}.json"
        file.write_bytes(report)
        others = sorted(set(self._folder.glob("*.json")) - {file}, key=lambda each: -each.stat().st_mtime)
        for old in others[MAX_REPORTS - 1 :]:
            old.unlink(missing_ok=True)


def report_of(error: BaseException) -> dict[str, Any]:
    import importlib.metadata

    exceptions = [{"type": type(each).__name__, "frames": _our_frames(each)} for each in chain_of(error)]
    return {"version": importlib.metadata.version("copydesk"), "exceptions": exceptions}


def chain_of(error: BaseException) -> list[BaseException]:
    """The first cause first, as in a traceback."""
    chain = [error]
    while len(chain) < MAX_CAUSES and (cause := _cause_of(chain[0])) and cause not in chain:
        chain.insert(0, cause)
    return chain


def _cause_of(error: BaseException) -> BaseException | None:
    if isinstance(error, BaseExceptionGroup):
        first: BaseException = error.exceptions[0]
        return first
    return error.__cause__ if error.__suppress_context__ else error.__context__


def _our_frames(error: BaseException) -> list[str]:
    return [
        f"{module}:{line} in {frame.f_code.co_qualname}"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (module := str(frame.f_globals.get("__name__"))).partition(".")[0] in _OUR_PACKAGES
    ][-MAX_FRAMES:]
