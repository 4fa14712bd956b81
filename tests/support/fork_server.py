"""A Python that has imported one program's modules, and forks whenever `forking` asks for that program.

Its standard input is a socket. Each message is a start, as JSON, with three files for the standard streams.
"""

import atexit
import gc
import importlib
import io
import json
import os
import pkgutil
import runpy
import signal
import socket
import sys
import tempfile
import threading
import time
import traceback
from pathlib import Path

MAX_MESSAGE_BYTES = 200_000


def import_all(*names):
    """A name that ends in `.*` is a package with all its modules."""
    for name in names:
        module = importlib.import_module(name.removesuffix(".*"))
        for each in pkgutil.iter_modules(module.__path__) if name.endswith(".*") else ():
            importlib.import_module(f"{module.__name__}.{each.name}")


def open_a_site():
    from copydesk.config import Config
    from copydesk.site import Site
    from copydesk_web.app import create_app
    from support import warmth

    warmth.share_statements()
    warmth.share_templates()
    with tempfile.TemporaryDirectory() as folder, Site(Config(home=Path(folder)), create=True) as site:
        create_app(site)


def wait_for_a_start(line):
    """Returns only in a new process. Its parent has ended by then, so the test's process adopts it."""
    while True:
        message, streams, _, _ = socket.recv_fds(line, MAX_MESSAGE_BYTES, 3)
        if not message:
            os._exit(0)
        start = json.loads(message)
        told, telling = os.pipe()
        if not (parent := os.fork()):
            if os.fork():
                os._exit(0)
            if start["is_leader"]:
                os.setsid()
            else:
                os.setpgid(0, start["group"])
            os.write(telling, str(os.getpid()).encode())
            for number, stream in enumerate(streams):
                os.dup2(stream, number)
            for each in (*streams, told, telling):
                os.close(each)
            line.close()
            return start
        for each in (*streams, telling):
            os.close(each)
        os.waitpid(parent, 0)
        line.send(os.read(told, 100) or b"0")
        os.close(told)


def settle_in(start):
    os.chdir(start["folder"])
    os.environ.clear()
    os.environ.update(start["variables"])
    time.tzset()
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.argv = start["arguments"]
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        old = getattr(sys, name)
        is_direct = number > 0 and old.write_through
        file = io.FileIO(number, "wb" if number else "rb", closefd=False)
        file.name = f"<{name}>"
        stream = io.TextIOWrapper(
            file if is_direct else (io.BufferedWriter if number else io.BufferedReader)(file),
            encoding=old.encoding,
            errors=old.errors,
            newline="\n",
            line_buffering=number == 2 or os.isatty(number),
            write_through=is_direct,
        )
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def run(module):
    """Returns the exit status."""
    try:
        runpy.run_module(module, run_name="__main__")
    except SystemExit as leaving:
        if isinstance(leaving.code, int | None):
            return leaving.code or 0
        print(leaving.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    else:
        return 0
    return 1


def main(module, *imports):
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    line = socket.socket(fileno=os.dup(0))
    import_all(*imports)
    if module == "copydesk_web":
        sys.path.append(str(Path(__file__).parents[1]))
        open_a_site()
        sys.path.pop()
    assert threading.active_count() == 1, threading.enumerate()
    gc.freeze()
    gc.enable()
    settle_in(wait_for_a_start(line))
    status = run(module)
    # As Python ends, but for taking the modules apart.
    threading._shutdown()
    atexit._run_exitfuncs()
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
