"""What the caller is to hear next."""

import asyncio
import contextlib
from collections.abc import Iterator

import numpy as np

from copydesk_plugins.telephone.media.frames import FRAME_BYTES, FRAME_SECONDS, RATE, SILENCE, frames_in

WAITING_FRAMES = frames_in(3)


def _chime() -> bytes:
    """Two soft notes, and a rest."""
    time = np.arange(RATE // 4) / RATE
    notes = [1500 * np.hanning(len(time)) * np.sin(2 * np.pi * pitch * time) for pitch in (440, 554)]
    return np.concatenate([*notes, np.zeros(3 * RATE // 2)]).astype("<i2").tobytes()


_WAITING_SOUND = _chime()


class Player:
    def __init__(self) -> None:
        self._queued = bytearray()
        self._is_waiting = False
        self._idle_frames = 0

    def play(self, samples: bytes) -> None:
        self._queued += samples

    def stop(self) -> None:
        self._queued.clear()

    async def played(self, but_seconds: float = 0) -> None:
        while len(self._queued) > but_seconds * 2 * RATE:
            await asyncio.sleep(FRAME_SECONDS)

    @contextlib.contextmanager
    def waiting(self) -> Iterator[None]:
        """Within it, a silence of three seconds brings the waiting sound."""
        self._is_waiting, self._idle_frames = True, 0
        try:
            yield
        finally:
            self._is_waiting = False

    def next_frame(self) -> bytes:
        if self._queued:
            frame, self._idle_frames = bytes(self._queued[:FRAME_BYTES]), 0
            del self._queued[:FRAME_BYTES]
            return frame.ljust(FRAME_BYTES, b"\0")
        overdue, self._idle_frames = self._idle_frames - WAITING_FRAMES, self._idle_frames + 1
        if not self._is_waiting or overdue < 0:
            return SILENCE
        start = overdue * FRAME_BYTES % len(_WAITING_SOUND)
        return _WAITING_SOUND[start : start + FRAME_BYTES]
