"""A script that converts documents until its standard input closes, as it does when its parent dies.

A request is a line with a kind, a size and the seconds allowed, and then the file. An answer is a line of
JSON.
"""

import contextlib
import json
import os
import resource
import signal
import sys

from .conversion import answer

_WAITING_ALLOWED = 10  # Times its processor time, for a busy machine.


def main() -> None:
    memory = int(sys.argv[1])
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError, OSError):  # macOS has no such limit, and a lower one may be set.
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints must not be taken for an answer.
    while request := sys.stdin.buffer.readline():
        kind, size, seconds = request.decode().split()
        data = sys.stdin.buffer.read(int(size))
        _allow(float(seconds))
        reply = answer(kind, data)
        _allow(0)
        print(json.dumps(reply), file=answers, flush=True)


def _allow(seconds: float) -> None:
    """Nothing handles these signals, so they end the process even inside a library's C code."""
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, seconds * _WAITING_ALLOWED)


if __name__ == "__main__":
    main()
