"""The keys that a caller presses, whichever ways they arrive."""

import asyncio
import collections
import contextlib
import time
from typing import Literal

Way = Literal["event", "info", "tone"]

KEYS = "0123456789*#ABCD"
"""In the order of their codes in RFC 4733."""
SAME_PRESS_SECONDS = 2
_KEPT = 64


class Keypad:
    """Gateways send one press in two ways. It counts once, while a key pressed twice counts twice."""

    def __init__(self) -> None:
        self.pressed: asyncio.Queue[str] = asyncio.Queue(_KEPT)
        self._recent: collections.deque[tuple[float, str, set[Way]]] = collections.deque(maxlen=_KEPT)

    def press(self, key: str, way: Way) -> None:
        now = time.monotonic()
        for when, earlier, ways in self._recent:
            if earlier == key and way not in ways and now - when < SAME_PRESS_SECONDS:
                ways.add(way)
                return
        self._recent.append((now, key, {way}))
        with contextlib.suppress(asyncio.QueueFull):
            self.pressed.put_nowait(key)
