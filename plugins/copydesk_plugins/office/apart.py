"""Working on a document in a child process, so that none can take the server's memory or time."""

import os
import pickle
import signal
import subprocess
import sys
import threading
from typing import Any

from copydesk import Cancellation, CopydeskError, InvalidInput

MAX_MEMORY_BYTES = 1_500_000_000
MAX_CPU_SECONDS = 60
TOOL_SECONDS = 600
"""A tool's own limit: its process ends long before, unless it has had to wait for its turn."""

_TURNS = threading.BoundedSemaphore(2)


def apart(cancellation: Cancellation, function: str, *arguments: Any) -> Any:
    """Call `package.module:name` of this plugin there. So the server imports no library for documents.

    Its arguments and its result are pickled. It may raise `InvalidInput`.
    """
    if sys.platform == "win32":  # It has no limits to set on the child.
        raise CopydeskError("Office files need a server on Linux or macOS. Write text or Markdown.")
    # It needs none of the site's keys. Each of NumPy's threads would count against its memory.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("COPYDESK_")}
    limits = map(str, (MAX_MEMORY_BYTES, MAX_CPU_SECONDS))
    with _TURNS:
        cancellation.check()
        try:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.child", function, *limits],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=variables | {"OPENBLAS_NUM_THREADS": "1"},
            )
        except OSError as error:
            raise CopydeskError(f"No process can be started for documents: {error.strerror}.") from error
        with process, cancellation.interrupting(process.kill):
            answer = process.communicate(pickle.dumps(arguments))[0]
    cancellation.check()
    if process.returncode:
        raise _why_it_ended(process.returncode)
    fault, result = pickle.loads(answer)
    if fault:
        raise InvalidInput(fault)
    return result


def _why_it_ended(status: int) -> InvalidInput:
    if -status in (signal.SIGPROF, signal.SIGALRM):
        return InvalidInput(
            f"That takes more than {MAX_CPU_SECONDS} seconds, so nothing was changed. Split it."
        )
    return InvalidInput("The file is damaged, or needs too much memory, so nothing was changed.")
