"""Sound as Whisper takes it: a log-mel spectrogram of 30 seconds."""

import functools

import numpy as np
from numpy.typing import NDArray

RATE = 16_000
_FRAME, _STEP, _FRAMES = 400, 160, 3000


def spectrogram(samples: NDArray[np.float32], bands: int) -> NDArray[np.float32]:
    padded = np.zeros(_FRAMES * _STEP, np.float32)
    padded[: len(samples)] = samples[: len(padded)]
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(padded, _FRAME // 2, "reflect"), _FRAME)
    window = np.hanning(_FRAME + 1)[:-1].astype(np.float32)
    power = np.abs(np.fft.rfft(frames[::_STEP][:_FRAMES] * window)) ** 2
    levels = np.log10(np.maximum(_filters(bands) @ power.T, 1e-10))
    return np.ascontiguousarray((np.maximum(levels, levels.max() - 8) + 4) / 4, np.float32)


@functools.cache
def _filters(bands: int) -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's mel scale, which is linear up to 1 kHz and logarithmic above."""
    growth = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2 / 1000) / growth, bands + 2)
    corners = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(growth * (mels - 15)))
    hertz = np.fft.rfftfreq(_FRAME, 1 / RATE)
    triangles = np.lib.stride_tricks.sliding_window_view(corners, 3)
    return np.array(
        [np.interp(hertz, each, (0, 2 / (each[2] - each[0]), 0)) for each in triangles], np.float32
    )
