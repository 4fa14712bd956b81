"""Models and codecs run in child processes, so that their memory comes back and their crashes stay there."""

import contextlib
import importlib
import itertools
import os
import pickle
import queue
import subprocess
import sys
import threading
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from copydesk import Cancellation, CopydeskError, ModelError

_ENVIRONMENT = {
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
    "OMP_WAIT_POLICY": "PASSIVE",  # Threads that spin starve each other on a busy machine.
    "OPENBLAS_NUM_THREADS": "1",
}


@dataclass(order=True)
class _Job:
    gives_way: bool
    number: int
    function: str
    arguments: tuple[Any, ...]
    answer: Future[Any]


class Child:
    """Calls this package's functions, one at a time. It starts on demand, and ends when idle."""

    def __init__(self, *, idle_seconds: float, most_seconds: float = threading.TIMEOUT_MAX) -> None:
        self._idle_seconds, self._most_seconds = idle_seconds, most_seconds
        self._jobs: queue.PriorityQueue[_Job] = queue.PriorityQueue()
        self._numbers = itertools.count()
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._is_served = self._is_closed = False

    def ask(self, cancellation: Cancellation, function: str, *arguments: Any, gives_way: bool = False) -> Any:
        """`function` is `module.name`. A call that has begun goes on unheeded, so the model stays loaded."""
        cancellation.check()
        answer = self.send(function, *arguments, gives_way=gives_way)
        try:
            while not wait([answer], timeout=0.05).done:
                cancellation.check()
        finally:
            answer.cancel()
        return answer.result()

    def send(self, function: str, *arguments: Any, gives_way: bool = False) -> Future[Any]:
        """A call that `gives_way` waits for all that do not."""
        answer: Future[Any] = Future()
        with self._lock:
            self._jobs.put(_Job(gives_way, next(self._numbers), function, arguments, answer))
            if not self._is_served:
                self._is_served = True
                threading.Thread(target=self._serve, name="speech", daemon=True).start()
        return answer

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            if process := self._process:
                process.kill()
        self.send("")  # It wakes the thread, which then ends.

    def _serve(self) -> None:
        while self._serve_one():  # A call of its own, so that an idle thread holds no sound.
            pass

    def _serve_one(self) -> bool:
        try:
            job = self._jobs.get(timeout=0 if self._is_closed else self._idle_seconds)
        except queue.Empty:
            self._end()
            with self._lock:
                self._is_served = not self._jobs.empty()
                return self._is_served
        if job.answer.set_running_or_notify_cancel():
            try:
                job.answer.set_result(self._exchange(job.function, job.arguments))
            except Exception as error:
                job.answer.set_exception(error)
        return True

    def _exchange(self, function: str, arguments: tuple[Any, ...]) -> Any:
        process = self._running()
        assert process.stdin
        assert process.stdout
        deadline = threading.Timer(self._most_seconds, process.kill)
        deadline.daemon = True
        deadline.start()
        try:
            pickle.dump((function, arguments), process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._end()
            message = "The process for speech stopped. Try again, and free some memory if it recurs."
            raise ModelError(message, code="interrupted", retryable=True) from error
        finally:
            deadline.cancel()
        if isinstance(result, CopydeskError):
            raise result
        return result

    def _running(self) -> subprocess.Popen[bytes]:
        if self._process and self._process.poll() is not None:
            self._end()
        with self._lock:
            if self._is_closed:
                raise ModelError("The server is stopping. Try again when it is back.", code="interrupted")
            self._process = self._process or subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=os.environ | _ENVIRONMENT,
                start_new_session=True,  # Ctrl-C is for the parent to handle.
            )
            return self._process

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


def threads() -> int:
    """For one model. Beyond four, such small ones gain little."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 4)


def _outcome(function: str, arguments: tuple[Any, ...]) -> Any:
    module, _, name = function.partition(".")
    try:
        return getattr(importlib.import_module(f"{__package__}.{module}"), name)(*arguments)
    except CopydeskError as error:
        return error
    except Exception as error:
        return ModelError(f"Speech failed: {' '.join(str(error).split())[:300] or type(error).__name__}")


def _answer_until_the_parent_leaves() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for an answer.
    with contextlib.suppress(EOFError):
        while True:
            pickle.dump(_outcome(*pickle.load(sys.stdin.buffer)), answers)
            answers.flush()


if __name__ == "__main__":
    _answer_until_the_parent_leaves()
