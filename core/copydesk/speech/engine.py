"""What a plugin provides so that the site can speak and listen."""

import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from copydesk.cancellation import Cancellation
from copydesk.errors import Unavailable
from copydesk.speech import wav


@dataclass(frozen=True)
class Sound:
    samples: bytes = field(repr=False)
    """One channel, in signed 16 bits, little-endian."""
    rate: int
    """Samples a second."""

    @property
    def seconds(self) -> float:
        return len(self.samples) / 2 / self.rate


@dataclass(frozen=True, kw_only=True)
class Speaking:
    """What to say, and how. Whatever is empty is the engine's choice."""

    text: str
    voice: str = ""
    language: str = ""
    """It beats the voice's own."""
    speed: float = 1
    rate: int = 24_000
    cancellation: Cancellation = field(default_factory=Cancellation)


@dataclass(frozen=True, kw_only=True)
class Hearing:
    sound: Sound
    """At any rate."""
    language: str = ""
    """Empty means that the engine tells which it is."""
    prompt: str = ""
    """Text that came before, or names to spell as it does."""
    into_english: bool = False
    cancellation: Cancellation = field(default_factory=Cancellation)


@dataclass(frozen=True)
class Phrase:
    text: str
    start: float
    """In seconds, as is `end`."""
    end: float


@dataclass(frozen=True)
class Heard:
    text: str
    """Empty if nobody spoke."""
    language: str
    phrases: Sequence[Phrase] = ()
    """The same text with its times, if the engine knows them."""


@dataclass(frozen=True)
class Voice:
    id: str
    language: str
    """Such as `en-GB`."""


class Speech(abc.ABC):
    """Any thread may call it. It fetches and loads a model when that is first needed."""

    @abc.abstractmethod
    def speak(self, request: Speaking) -> Sound: ...

    @abc.abstractmethod
    def hear(self, request: Hearing) -> Heard: ...

    def voices(self) -> Sequence[Voice]:
        return ()

    def encode(self, sound: Sound, kind: str, cancellation: Cancellation) -> bytes:
        """`kind` is `wav` or `pcm`, which every engine writes, or `mp3`, `opus`, `aac` or `flac`."""
        if kind not in ("wav", "pcm"):
            raise Unavailable(f"This server's speech engine cannot write {kind}. Ask for wav.")
        return wav.write(sound.samples, sound.rate) if kind == "wav" else sound.samples

    def decode(self, file: bytes, most_seconds: float, cancellation: Cancellation) -> Sound:
        """Raises `InvalidInput` for a file that it cannot read, or that plays for longer."""
        return Sound(*wav.read(file, most_seconds))

    def record(self, wait_seconds: float, cancellation: Cancellation) -> Sound:
        """One utterance from this machine's microphone. It is empty if none began in time."""
        raise Unavailable("This server's speech engine cannot record. Send a file to be transcribed.")

    def close(self) -> None:  # noqa: B027
        """The site is closing."""


@dataclass(frozen=True, kw_only=True)
class SpeechSetup:
    cache: Path
    """Where models are kept."""
    model: str = ""
    """The site's `speech_model`."""
    voice: str = ""
    """The site's `speech_voice`."""


@dataclass(frozen=True, kw_only=True)
class SpeechEngine:
    id: str
    open: Callable[[SpeechSetup], Speech]
    """It raises `Unavailable`, with the cure, if something must be installed first. It loads no model."""
