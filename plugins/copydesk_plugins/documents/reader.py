"""Converting in a child process, so that no document can take the server's memory or time."""

import atexit
import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
from typing import Any

from copydesk import CopydeskError, DocumentPage, Image, InvalidInput

from . import limits

IDLE_SECONDS = 20


class Reader:
    """Converts one document at a time. Its process stays for the next, and ends when none comes."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._process: subprocess.Popen[bytes] | None = None
        self._idle: threading.Timer | None = None

    def convert(self, kind: str, data: bytes) -> str:
        text: str = self._answer(kind, data)["text"]
        return text

    def paginate(self, kind: str, data: bytes, pictures: int) -> list[DocumentPage]:
        return [
            DocumentPage(text=text, is_scan=is_scan, image=Image(url) if url else None)
            for text, is_scan, url in self._answer(f"{kind}:{pictures}", data)["pages"]
        ]

    def _answer(self, kind: str, data: bytes) -> dict[str, Any]:
        limits.check_size(len(data))
        with self._lock:
            try:
                answer = self._ask(kind, data)
            except BaseException:
                self.close()  # Its answer would be taken for the next document's.
                raise
            self._close_when_idle()
        if "fault" in answer:
            error = InvalidInput(answer["fault"])
            error.code = answer.get("code", error.code)
            raise error
        return answer

    def close(self) -> None:
        with self._lock:
            if self._process:
                with contextlib.suppress(BrokenPipeError), self._process as process:
                    process.kill()
            self._process = None

    def _ask(self, kind: str, data: bytes) -> dict[str, Any]:
        process = self._running()
        assert process.stdin
        assert process.stdout
        with contextlib.suppress(BrokenPipeError):
            process.stdin.write(f"{kind} {len(data)} {limits.MAX_CPU_SECONDS}\n".encode())
            process.stdin.write(data)
            process.stdin.flush()
        line = process.stdout.readline()
        if not line.endswith(b"\n"):
            raise _why_it_ended(process.wait())
        answer: dict[str, Any] = json.loads(line)
        return answer

    def _running(self) -> subprocess.Popen[bytes]:
        if sys.platform == "win32":  # It has no limits to set on the child.
            raise InvalidInput("Reading such a document needs Linux or macOS. Send its text.")
        if self._process and self._process.poll() is None:
            return self._process
        self.close()
        # It needs none of the site's keys. Each of NumPy's threads would count against its memory.
        variables = {name: value for name, value in os.environ.items() if not name.startswith("COPYDESK_")}
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.reader_process", str(limits.MAX_MEMORY_BYTES)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=variables | {"OPENBLAS_NUM_THREADS": "1"},
            )
        except OSError as error:
            raise CopydeskError(f"No process can be started to read documents: {error.strerror}.") from error
        return self._process

    def _close_when_idle(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._idle = threading.Timer(IDLE_SECONDS, self.close)
        self._idle.daemon = True
        self._idle.start()

    def abandon(self) -> None:
        """At exit, without waiting for a thread that is in the middle of a document."""
        if process := self._process:
            process.kill()


def _why_it_ended(status: int) -> CopydeskError:
    if -status in (signal.SIGPROF, signal.SIGALRM):
        return InvalidInput(
            f"Reading it takes more than {limits.MAX_CPU_SECONDS:g} seconds. Split it, or save it again."
        )
    if -status in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        return CopydeskError("The process that reads documents was stopped. Try again.")
    return InvalidInput("It is damaged, or needs too much memory to read. Split it, or save it again.")


READER = Reader()
atexit.register(READER.abandon)
