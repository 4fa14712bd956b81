"""Recognising keys by their sound (ITU-T Q.23 and Q.24)."""

import numpy as np
from numpy.typing import NDArray

from copydesk_plugins.telephone.media.frames import FRAME_SAMPLES, RATE, values_of

_ROWS, _COLUMNS = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
_LAYOUT = ("123A", "456B", "789C", "*0#D")
_DRIFTS = (0.99, 1, 1.01)
_PITCHES = np.outer(_ROWS + _COLUMNS, _DRIFTS)
_PROBES = np.exp(-2j * np.pi * _PITCHES[..., None] * np.arange(FRAME_SAMPLES) / RATE)

_LEAST_POWER = 200**2
_LEAST_SHARE = 0.8
"""Of a window's energy, in the two pitches. A voice spreads its own."""
_GREATEST_TWIST = 10
_WINDOWS_TO_PRESS, _WINDOWS_TO_RELEASE = 2, 5
"""They begin 10 ms apart. So 40 ms make a press or a pause, and a short dropout makes neither."""


class ToneDetector:
    def __init__(self) -> None:
        self.held = ""
        self._last_half = np.zeros(FRAME_SAMPLES // 2)
        self._latest, self._streak, self._misses = "", 0, 0

    def feed(self, frame: bytes) -> str:
        """The key that goes down in this frame, if any."""
        values, half = values_of(frame), FRAME_SAMPLES // 2
        straddling, self._last_half = np.concatenate([self._last_half, values[:half]]), values[half:]
        return self._follow(_key_in(straddling)) + self._follow(_key_in(values))

    def _follow(self, key: str) -> str:
        self._latest, self._streak = key, self._streak + 1 if key == self._latest else 1
        self._misses = 0 if key == self.held else self._misses + 1
        if key and key != self.held and self._streak >= _WINDOWS_TO_PRESS:
            self.held, self._misses = key, 0
            return key
        if self._misses >= _WINDOWS_TO_RELEASE:
            self.held = ""
        return ""


def _key_in(window: NDArray[np.float64]) -> str:
    energy = float(np.square(window).sum())
    if energy < _LEAST_POWER * FRAME_SAMPLES:
        return ""
    shares = np.square(np.abs((_PROBES * window).sum(axis=2))).max(axis=1) * 2 / FRAME_SAMPLES / energy
    row, column = int(shares[:4].argmax()), int(shares[4:].argmax())
    weaker, stronger = sorted((shares[row], shares[4 + column]))
    is_key = weaker + stronger >= _LEAST_SHARE and stronger <= _GREATEST_TWIST * weaker
    return _LAYOUT[row][column] if is_key else ""
