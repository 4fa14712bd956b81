"""Remembering which models are out of order, so that not every call has to find it out again."""

import threading
import time
from collections.abc import Hashable
from dataclasses import dataclass

from copydesk.errors import ModelError

REST_SECONDS = 30.0
LONGEST_REST_SECONDS = 600.0

_TROUBLES = {
    "unreachable": "could not be reached",
    "timeout": "took too long",
    "rate_limited": "was rate limited",
    "unavailable": "was not available",
    "interrupted": "broke off",
}


def trouble_in(error: ModelError) -> str | None:
    """What befell the model, if another might do better. A wrong key or request is for someone to mend."""
    return _TROUBLES.get(error.code) or ("had a fault on its server" if error.retryable else None)


@dataclass
class _Outage:
    trouble: str
    until: float


class Outages:
    """It keeps no provider's words, which could quote one user's request to another."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._known: dict[Hashable, _Outage] = {}

    def report(self, key: Hashable, trouble: str, retry_after: float | None) -> None:
        seconds = min(retry_after or REST_SECONDS, LONGEST_REST_SECONDS)
        with self._lock:
            self._known[key] = _Outage(trouble, time.monotonic() + seconds)

    def end(self, key: Hashable) -> None:
        with self._lock:
            self._known.pop(key, None)

    def trouble(self, key: Hashable, *, would_try: bool) -> str | None:
        """None if it is worth trying. After a rest one caller tries it, and the others still keep away."""
        with self._lock:
            outage = self._known.get(key)
            if outage is None or outage.until > time.monotonic():
                return outage.trouble if outage else None
            if would_try:
                outage.until = time.monotonic() + REST_SECONDS
            return None
