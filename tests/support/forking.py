"""Starting our own programs by forking a Python that has their modules already.

Imports take most of the time of most commands. The process is as real as any: the test's own child, with its
own streams, variables and signals. `subprocess` starts it as ever if the test has the mark `cold`, if it has
a variable that Python reads while starting, or on any system but Linux.
"""

import contextlib
import ctypes
import inspect
import json
import os
import re
import socket
import subprocess
import sys
import threading
from pathlib import Path

COPYDESK = Path(sys.executable).with_name("copydesk")
IMPORTS = {
    "copydesk_web": (
        *(
            "copydesk_web.cli.*",
            "copydesk_web.server",
            "copydesk_web.serving.*",
            "copydesk_postgres.database",
        ),
        *("argon2", "cryptography.fernet", "dbos", "filelock", "markdown_it", "psycopg", "rich.table"),
        *("anyio._backends._asyncio", "httpcore2", "httpx2", "sqlalchemy.dialects.postgresql.psycopg"),
    ),
    "copydesk_plugins.office.child": ("copydesk", "docx", "openpyxl", "pptx", "reportlab.platypus"),
}
"""By the module that is run."""

_READ_AT_START = re.compile("PYTHON.*|LANG|LC_.*|LD_.*")
_UNSUPPORTED = ("executable", "preexec_fn", "pass_fds", "shell", "uid", "gid", "gids")
_PR_SET_CHILD_SUBREAPER = 36
_start_afresh = subprocess.Popen._execute_child
_parameters = inspect.signature(_start_afresh)


class Forker:
    def __init__(self):
        self.is_on = True
        self._usual = _read_at_start(os.environ)
        self._servers = {}
        self._turn = threading.Lock()

    def __enter__(self):
        if sys.platform == "linux":
            subprocess.Popen._execute_child = lambda *given: self._start(*given)
        return self

    def __exit__(self, *_):
        subprocess.Popen._execute_child = _start_afresh
        for server, line in self._servers.values():
            line.close()
            server.wait()

    def _start(self, process, *rest):
        given = _parameters.bind(process, *rest).arguments
        module, arguments = _program_of(given["args"])
        variables = os.environ if given["env"] is None else given["env"]
        is_usual = _read_at_start(variables) == self._usual and not any(map(given.get, _UNSUPPORTED))
        if not (self.is_on and module in IMPORTS and is_usual):
            _start_afresh(process, *rest)
            return
        start = {
            "arguments": arguments,
            "variables": {name: os.fspath(value) for name, value in variables.items()},
            "folder": str(Path(given["cwd"] or ".").absolute()),
            "is_leader": given["start_new_session"],
            "group": os.getpgrp() if given["process_group"] == -1 else given["process_group"],
        }
        ends = [given[name] for name in ("p2cread", "p2cwrite", "c2pread", "c2pwrite", "errread", "errwrite")]
        streams = [number if end == -1 else end for number, end in enumerate((ends[0], ends[3], ends[5]))]
        with self._turn:
            process.pid = _fork(self._line_to(module, variables), start, streams)
        process._child_created = True
        process._close_pipe_fds(*ends)

    def _line_to(self, module, variables):
        if module not in self._servers:
            ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
            with theirs:
                server = subprocess.Popen(
                    [
                        sys.executable,
                        "-P",
                        Path(__file__).with_name("fork_server.py"),
                        module,
                        *IMPORTS[module],
                    ],
                    stdin=theirs,
                    stdout=subprocess.DEVNULL,
                    env={
                        name: value for name, value in variables.items() if not name.startswith("COPYDESK_")
                    },
                )
            ours.settimeout(300)
            self._servers[module] = server, ours
        return self._servers[module][1]


def _read_at_start(variables):
    return {name: value for name, value in variables.items() if _READ_AT_START.fullmatch(name)}


def _program_of(command):
    """The module that a command runs, and its `sys.argv`."""
    words = [] if isinstance(command, str | bytes | os.PathLike) else list(map(os.fsdecode, command))
    if words[:1] == [str(COPYDESK)]:
        return "copydesk_web", words
    if words[:3] == [sys.executable, "-P", "-m"]:
        return words[3], words[3:]
    return None, words


def _fork(line, start, streams):
    with _adopting():
        socket.send_fds(line, [json.dumps(start).encode()], streams)
        pid = int(line.recv(100) or 0)
    assert pid, "The fork server has failed."
    return pid


@contextlib.contextmanager
def _adopting():
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
