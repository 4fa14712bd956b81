"""Keeping glibc from holding more memory than the server uses. With another C library, this does nothing."""

import ctypes
import os
import platform
import threading
import time
from collections.abc import Callable

TRIM_SECONDS = 5
_M_ARENA_MAX = -8  # From malloc.h.
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share() -> None:
    """It gives threads heaps of their own, each with its slack. Ours mostly take turns, so two will do."""
    if _glibc and "MALLOC_ARENA_MAX" not in os.environ:
        _glibc.mallopt(_M_ARENA_MAX, 2)


def keep_trimming(is_quiet: Callable[[], bool]) -> None:
    """By itself it returns only a heap's end, so what a burst of work freed would stay for good."""

    def trim() -> None:
        while _glibc:
            time.sleep(TRIM_SECONDS)
            if is_quiet():
                _glibc.malloc_trim(0)

    threading.Thread(target=trim, name="heaps", daemon=True).start()
