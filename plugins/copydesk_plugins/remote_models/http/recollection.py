"""Remembering for a moment what a server said about a model, so that not every run has to ask."""

import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Facts = TypeVar("Facts")
_MOST_KEPT = 256


class Recollection(Generic[Facts]):
    def __init__(self, seconds: Callable[[Facts], float]) -> None:
        """`seconds` says how long an answer is kept."""
        self._seconds = seconds
        self._kept: dict[Hashable, tuple[float, Facts]] = {}

    def recall(self, key: Hashable, ask: Callable[[], Facts]) -> Facts:
        """Threads that miss at the same moment each ask, so that none waits where it cannot be cancelled."""
        kept = self._kept.get(key)
        if kept and time.monotonic() < kept[0]:
            return kept[1]
        facts = ask()
        if len(self._kept) >= _MOST_KEPT:
            self.forget()
        self._kept[key] = time.monotonic() + self._seconds(facts), facts
        return facts

    def forget(self) -> None:
        self._kept.clear()
