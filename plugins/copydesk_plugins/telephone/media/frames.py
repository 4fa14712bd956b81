"""The unit in which sound is sent and judged."""

import numpy as np
from numpy.typing import NDArray

RATE = 8000
FRAME_SECONDS = 0.02
FRAME_SAMPLES = 160
FRAME_BYTES = 2 * FRAME_SAMPLES
SILENCE = bytes(FRAME_BYTES)


def frames_in(seconds: float) -> int:
    return round(seconds / FRAME_SECONDS)


def values_of(samples: bytes) -> NDArray[np.float64]:
    return np.frombuffer(samples, "<i2").astype(np.float64)
