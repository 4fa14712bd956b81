"""The script behind `apart`: one call, within limits."""

import contextlib
import importlib
import os
import pickle
import resource
import signal
import sys
from typing import Any

from copydesk import CopydeskError

_WAITING_ALLOWED = 4  # Times its processor time, for a busy machine.


def main(function: str, memory: str, seconds: str) -> None:
    for limit, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_AS, int(memory))):
        with contextlib.suppress(ValueError, OSError):  # macOS has no limit on memory.
            resource.setrlimit(limit, (most, most))
    signal.setitimer(signal.ITIMER_PROF, float(seconds))
    signal.setitimer(signal.ITIMER_REAL, float(seconds) * _WAITING_ALLOWED)
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(2, 1)  # What a library prints must not be taken for the answer.
        pickle.dump(_outcome(function), answers)


def _outcome(function: str) -> tuple[str | None, Any]:
    module, _, name = function.partition(":")
    try:
        arguments = pickle.load(sys.stdin.buffer)
        return None, getattr(importlib.import_module(f"{__package__}.{module}"), name)(*arguments)
    except CopydeskError as error:
        return error.message, None
    except ModuleNotFoundError as error:
        return f"This needs {error.name}. An admin can run: pip install 'copydesk[office]'", None
    except MemoryError:
        return "The file needs too much memory, so nothing was changed. Split it.", None
    except (OSError, ImportError) as error:  # Their messages name files of the machine.
        return f"Nothing was changed. The server could not do it ({type(error).__name__}).", None
    except Exception as error:  # The libraries raise all kinds at a file that is not as they expect.
        return (
            f"Nothing was changed. The file may be damaged ({type(error).__name__}: {str(error)[:200]}).",
            None,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
