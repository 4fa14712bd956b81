import contextlib
import itertools
import os
import socket
import time

import pytest

_turns = itertools.count(os.getpid() * 37)  # Two runs at once begin apart.


def missing(what):
    """A developer may lack a service. CI may not."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")


def free_port():
    """It stays free: no other worker has this range, and the system hands out higher ports."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw9").removeprefix("gw")) % 10
    for turn in itertools.islice(_turns, 1000):
        port = 21_000 + worker * 1000 + turn % 1000
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.02)
    return value
