"""The server's side of Piper and Whisper. It imports neither."""

import contextlib
import hashlib
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from copydesk import (
    Cancellation,
    Conflict,
    Heard,
    Hearing,
    InvalidInput,
    ModelError,
    Sound,
    Speaking,
    Speech,
    SpeechSetup,
    Unavailable,
    Voice,
)
from copydesk_plugins.speech.catalogue import Catalogue, primary
from copydesk_plugins.speech.child import Child
from copydesk_plugins.speech.pieces import pieces_of
from copydesk_plugins.speech.windows import WINDOW_SECONDS, hear_by_windows

DEFAULT_MODEL = "openai/whisper-base"
MODEL_IDLE_SECONDS = 900
MOST_SPOKEN_SECONDS = 1800
_MOST_CODEC_SECONDS = 60
_MOST_RECORDING_SECONDS = 150  # For a device that hangs.
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class _Model:
    name: str
    folder: Path
    fetch: str


class LocalSpeech(Speech):
    """Long work goes to a model in pieces, and short requests go first, so a caller waits for one at most."""

    def __init__(self, setup: SpeechSetup) -> None:
        self._cache = setup.cache / "speech"
        self._catalogue = Catalogue(setup.voice)
        self._whisper = self._whisper_called(setup.model or DEFAULT_MODEL)
        self._speaker = Child(idle_seconds=MODEL_IDLE_SECONDS)
        self._listener = Child(idle_seconds=MODEL_IDLE_SECONDS)
        self._codecs = Child(idle_seconds=MODEL_IDLE_SECONDS, most_seconds=_MOST_CODEC_SECONDS)
        self._fetcher = Child(idle_seconds=1)
        self._recording = threading.Lock()

    def voices(self) -> Sequence[Voice]:
        return self._catalogue.voices()

    def speak(self, request: Speaking) -> Sound:
        folder = self._fetched(self._voice(request.voice, request.language), request.cancellation)
        manner, samples = (request.rate, request.speed), bytearray()
        for text in pieces_of(request.text):
            samples += self._speaker.ask(
                request.cancellation, "synthesis.speak", folder, text, *manner, gives_way=bool(samples)
            ).samples
            if len(samples) > 2 * request.rate * MOST_SPOKEN_SECONDS:
                raise InvalidInput("The speech would last more than half an hour. Send the text in parts.")
        return Sound(bytes(samples), request.rate)

    def hear(self, request: Hearing) -> Heard:
        folder = self._fetched(self._whisper, request.cancellation)
        is_long = request.sound.seconds > WINDOW_SECONDS
        return hear_by_windows(
            request,
            primary(request.language),
            lambda window: self._listener.ask(
                request.cancellation, "whisper.hear", folder, window, gives_way=is_long
            ),
        )

    def encode(self, sound: Sound, kind: str, cancellation: Cancellation) -> bytes:
        if kind in ("wav", "pcm"):
            return super().encode(sound, kind, cancellation)
        return bytes(self._codecs.ask(cancellation, "files.encode", sound, kind))

    def decode(self, file: bytes, most_seconds: float, cancellation: Cancellation) -> Sound:
        return cast(Sound, self._codecs.ask(cancellation, "files.decode", file, most_seconds))

    def record(self, wait_seconds: float, cancellation: Cancellation) -> Sound:
        if not self._recording.acquire(blocking=False):
            raise Conflict("The microphone is in use by another request. Try again when that has ended.")
        try:
            # A new process sees a microphone that was just plugged in, and its end lets go of it for certain.
            with contextlib.closing(Child(idle_seconds=1, most_seconds=_MOST_RECORDING_SECONDS)) as recorder:
                return cast(Sound, recorder.ask(cancellation, "microphone.record", wait_seconds))
        except ModelError as error:
            raise Unavailable(
                "The server's microphone failed. Check the machine's settings for sound."
            ) from error
        finally:
            self._recording.release()

    def close(self) -> None:
        for child in (self._speaker, self._listener, self._codecs, self._fetcher):
            child.close()

    def _fetched(self, model: _Model, cancellation: Cancellation) -> Path:
        if not model.folder.exists():
            self._fetcher.ask(cancellation, model.fetch, model.name, model.folder)
        return model.folder

    def _voice(self, voice: str, language: str) -> _Model:
        chosen = self._catalogue.choose(voice, language)
        return _Model(chosen, self._cache / chosen, "hub.fetch_voice")

    def _whisper_called(self, name: str) -> _Model:
        if (weights := Path(name).expanduser().absolute() / "model.safetensors").is_file():
            version = hashlib.sha256(ascii((weights, weights.stat().st_mtime_ns)).encode()).hexdigest()[:12]
            return _Model(str(weights.parent), self._cache / f"whisper-{version}", "hub.fetch_whisper")
        if not _HUB_NAME.fullmatch(name):
            raise Unavailable(
                f"speech_model must be a Whisper repository, such as {DEFAULT_MODEL},"
                " or a folder that holds one's model.safetensors."
            )
        return _Model(name, self._cache / name.replace("/", "--"), "hub.fetch_whisper")
