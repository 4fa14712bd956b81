"""Changes a sound's rate and speed, with FFmpeg's filters. It runs in a child process."""

import contextlib
from fractions import Fraction

import av
import av.filter
import numpy as np

from copydesk import Sound


def frame_of(sound: Sound) -> av.AudioFrame:
    samples = np.frombuffer(sound.samples, "<i2", len(sound.samples) // 2)[np.newaxis]
    frame = av.AudioFrame.from_ndarray(samples, format="s16", layout="mono")
    frame.sample_rate, frame.time_base, frame.pts = sound.rate, Fraction(1, sound.rate), 0
    return frame


def reshaped(sound: Sound, rate: int, speed: float = 1) -> Sound:
    """The pitch stays as it is."""
    if len(sound.samples) < 2:
        return Sound(b"", rate)
    tempos = (
        [] if speed == 1 else [speed] if 0.5 <= speed <= 2 else [speed**0.5] * 2
    )  # Each is best in that range.
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=sound.rate, format="s16", layout="mono", time_base=Fraction(1, sound.rate)
        ),
        *(graph.add("atempo", str(tempo)) for tempo in tempos),
        graph.add("aformat", f"sample_fmts=s16:sample_rates={rate}"),
        graph.add("abuffersink"),
    ).configure()
    graph.push(frame_of(sound))
    graph.push(None)
    pieces = []
    with contextlib.suppress(av.EOFError):
        while True:
            pieces.append(graph.pull().to_ndarray().tobytes())
    return Sound(b"".join(pieces), rate)
