"""Records one utterance from this machine's microphone. It runs in a child process."""

import itertools
from collections.abc import Iterator

import numpy as np

from copydesk import Sound, Unavailable

_BLOCKS_A_SECOND = 20
_MOST_SECONDS = 60
_PAUSE = 24  # Blocks of quiet that end an utterance.
_LEAD = 10  # Blocks that are kept from before it.
_LEAST_LOUD_BLOCKS = 3  # A click is shorter.
_LEAST_LEVEL = 150


def record(wait_seconds: float) -> Sound:
    try:
        import sounddevice
    except (ImportError, OSError) as error:
        raise Unavailable(
            "The microphone needs PortAudio. Run: pip install 'copydesk[speech]'."
            " On Debian or Ubuntu, also run: apt install libportaudio2"
        ) from error
    try:
        with sounddevice.RawInputStream(channels=1, dtype="int16") as stream:
            rate = round(stream.samplerate)
            blocks = (bytes(stream.read(rate // _BLOCKS_A_SECOND)[0]) for _ in itertools.count())
            return Sound(_utterance(blocks, wait_seconds), rate)
    except sounddevice.PortAudioError as error:
        raise Unavailable(
            f"The server has no microphone that works ({error}). Connect one, and make it the default input."
        ) from error


def _utterance(blocks: Iterator[bytes], wait_seconds: float) -> bytes:
    kept: list[bytes] = []
    levels: list[float] = []
    for block in blocks:
        kept.append(block)
        levels.append(float(np.frombuffer(block, np.int16).std()))
        # Judged anew each time, since the room's own level shows only at the first gap between words.
        threshold = max(_LEAST_LEVEL, 3 * np.percentile(levels, 10))
        is_loud = np.array(levels) > threshold
        runs = np.flatnonzero(np.convolve(is_loud, np.ones(_LEAST_LOUD_BLOCKS)) == _LEAST_LOUD_BLOCKS)
        if not runs.size:
            if len(kept) >= wait_seconds * _BLOCKS_A_SECOND:
                break
        elif not is_loud[-_PAUSE:].any() or len(kept) - runs[0] >= _MOST_SECONDS * _BLOCKS_A_SECOND:
            return b"".join(kept[max(0, runs[0] - _LEAD) :])
    return b""
