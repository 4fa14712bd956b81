"""The server's side of Piper and Whisper. It imports neither."""

import hashlib
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from copydesk import Cancellation, Heard, Hearing, Sound, Speaking, Speech, SpeechSetup, Unavailable, Voice
from copydesk_plugins.speech.catalogue import Catalogue, primary
from copydesk_plugins.speech.child import Child
from copydesk_plugins.speech.windows import hear_by_windows

DEFAULT_MODEL = "openai/whisper-base"
MODEL_IDLE_SECONDS = 900
_PIECE_CHARACTERS = 300
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+(?![a-z])|\n\s*\n")
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


@dataclass(frozen=True)
class _Model:
    name: str
    folder: Path
    fetch: str


class LocalSpeech(Speech):
    """Long work goes to a model in pieces, so that a short request never waits for more than a few."""

    def __init__(self, setup: SpeechSetup) -> None:
        self._cache = setup.cache / "speech"
        self._catalogue = Catalogue(setup.voice)
        self._whisper = self._whisper_called(setup.model or DEFAULT_MODEL)
        self._speaker = Child(idle_seconds=MODEL_IDLE_SECONDS)
        self._listener = Child(idle_seconds=MODEL_IDLE_SECONDS)
        self._fetcher = Child(idle_seconds=1)

    def voices(self) -> Sequence[Voice]:
        return self._catalogue.voices()

    def speak(self, request: Speaking) -> Sound:
        folder = self._fetched(self._voice(request.voice, request.language), request.cancellation)
        sounds = (
            self._speaker.ask(
                request.cancellation, "synthesis.speak", folder, text, request.rate, request.speed
            )
            for text in _pieces(request.text)
        )
        return Sound(b"".join(sound.samples for sound in sounds), request.rate)

    def hear(self, request: Hearing) -> Heard:
        folder = self._fetched(self._whisper, request.cancellation)
        return hear_by_windows(
            request,
            primary(request.language),
            lambda window: self._listener.ask(request.cancellation, "whisper.hear", folder, window),
        )

    def warm_up(self) -> None:
        self._load_soon(self._voice("", ""), self._speaker, "synthesis.load")
        self._load_soon(self._whisper, self._listener, "whisper.load")

    def close(self) -> None:
        for child in (self._speaker, self._listener, self._fetcher):
            child.close()

    def _load_soon(self, model: _Model, child: Child, load: str) -> None:
        if model.folder.exists():
            child.send(load, model.folder)
        else:
            fetching = self._fetcher.send(model.fetch, model.name, model.folder)
            fetching.add_done_callback(lambda done: done.exception() or child.send(load, model.folder))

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


def _pieces(text: str) -> Iterator[str]:
    """Whole sentences together, as far as they fit."""
    piece = ""
    for sentence in _SENTENCE_END.split(text):
        for part in textwrap.wrap(sentence, _PIECE_CHARACTERS):
            if piece and (len(piece) + len(part) > _PIECE_CHARACTERS or piece[-1] not in ".!?…"):
                yield piece
                piece = ""
            piece = f"{piece} {part}".lstrip()
    yield piece
