"""Speaks with a Piper voice. It runs in a child process."""

import functools
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnxruntime
from piper import PiperConfig, PiperVoice, SynthesisConfig

from copydesk import Sound
from copydesk_plugins.speech.child import threads
from copydesk_plugins.speech.filters import reshaped

_PAUSE_SECONDS = 0.15
_PEAK = 29_000  # A little below the most, for what resampling adds.
_MOST_PHONEMES = 300  # Memory grows with a sentence's length, and numbers make long ones.
# Without its noise a voice is easier to understand, and says the same text the same way.
_MANNER = SynthesisConfig(noise_scale=0, noise_w_scale=0)


@functools.lru_cache(maxsize=3)
def _loaded(folder: Path) -> PiperVoice:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    options.enable_cpu_mem_arena = False  # It would keep gigabytes after a few long sentences.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(folder / "voice.onnx", options, providers=["CPUExecutionProvider"])
    return PiperVoice(session, PiperConfig.from_dict(json.loads((folder / "voice.json").read_bytes())))


def speak(folder: Path, text: str, rate: int, speed: float) -> Sound:
    voice = _loaded(folder)
    own_rate = voice.config.sample_rate
    pause = bytes(2 * round(own_rate * _PAUSE_SECONDS))
    # Piper takes what is in double brackets for phonemes, and a NUL for the end.
    plain = "".join(each if each.isprintable() and each not in "[]" else " " for each in text)
    parts = [
        _sound_of(voice, breath) + pause
        for sentence in voice.phonemize(plain)
        for breath in _breaths(sentence)
    ]
    return reshaped(Sound(b"".join(parts) or pause, own_rate), rate, speed)


def _breaths(phonemes: list[str]) -> Iterator[list[str]]:
    while len(phonemes) > _MOST_PHONEMES:
        end = max((n for n in range(1, _MOST_PHONEMES) if phonemes[n] == " "), default=_MOST_PHONEMES)
        yield phonemes[:end]
        phonemes = phonemes[end:]
    if phonemes:
        yield phonemes


def _sound_of(voice: PiperVoice, phonemes: list[str]) -> bytes:
    wave = np.asarray(voice.phoneme_ids_to_audio(voice.phonemes_to_ids(phonemes), _MANNER))
    return bytes((wave * (_PEAK / max(np.abs(wave).max(), 0.1))).astype("<i2"))
