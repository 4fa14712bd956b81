"""Telling where a caller begins and stops speaking."""

import asyncio
import collections
import contextlib

import numpy as np

from copydesk_plugins.telephone.media.frames import SILENCE, frames_in, values_of

PAUSE_FRAMES = frames_in(0.5)
LONGEST_FRAMES = frames_in(30)
_LEAD_FRAMES = frames_in(0.3)
"""Kept from before the first loud frame, since words begin softly."""
_LEAST_LOUD_FRAMES = frames_in(0.1)
_NOISE_FRAMES = frames_in(5)
_ABOVE_NOISE = 2.5
_LOWEST_THRESHOLD, _HIGHEST_THRESHOLD = 150, 2000


class Utterances:
    """Speech is what is well above the line's noise, which is its quietest moment of late."""

    def __init__(self) -> None:
        self.heard: asyncio.Queue[bytes] = asyncio.Queue(2)
        self._is_listening = False
        self._levels: collections.deque[float] = collections.deque(maxlen=_NOISE_FRAMES)
        self._frames: list[bytes] = []
        self._loud = self._quiet = 0

    @property
    def is_under_way(self) -> bool:
        return self._loud > 0

    def listen(self) -> None:
        self._is_listening = True

    def pause(self) -> None:
        """What was heard and not yet taken is forgotten."""
        self._is_listening = False
        self.finish()
        while not self.heard.empty():
            self.heard.get_nowait()

    def feed(self, frame: bytes) -> None:
        level = float(np.sqrt(np.square(values_of(frame)).mean()))
        self._levels.append(level)
        threshold = min(max(_ABOVE_NOISE * min(self._levels), _LOWEST_THRESHOLD), _HIGHEST_THRESHOLD)
        self._add(frame, is_loud=level > threshold)

    def skip(self) -> None:
        """A frame that never came. If it counted as the quietest, the line's noise would pass for speech."""
        self._add(SILENCE, is_loud=False)

    def _add(self, frame: bytes, *, is_loud: bool) -> None:
        if not self._is_listening:
            return
        self._frames.append(frame)
        if is_loud:
            self._loud, self._quiet = self._loud + 1, 0
        elif self._loud:
            self._quiet += 1
        else:
            del self._frames[:-_LEAD_FRAMES]
        if self._quiet >= PAUSE_FRAMES or len(self._frames) >= LONGEST_FRAMES:
            self.finish()

    def finish(self) -> None:
        if self._loud >= _LEAST_LOUD_FRAMES:
            with contextlib.suppress(asyncio.QueueFull):
                self.heard.put_nowait(b"".join(self._frames))
        self._frames, self._loud, self._quiet = [], 0, 0
