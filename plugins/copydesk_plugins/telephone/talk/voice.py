"""The site's speech engine, as a call uses it."""

import asyncio
import dataclasses
import time

from copydesk import Cancellation, Hearing, Sound, Speaking, Speech
from copydesk_plugins.telephone.background import in_thread
from copydesk_plugins.telephone.media.frames import RATE
from copydesk_plugins.telephone.media.player import Player
from copydesk_plugins.telephone.settings import Language
from copydesk_plugins.telephone.talk.prompts import PROMPTS

_AHEAD_SECONDS = 10
"""No more is made in advance, since the caller may hang up."""
_COOLING_SECONDS = 60


class Voice:
    """One language, with its prompts kept once they are made."""

    def __init__(self, speech: Speech, language: Language) -> None:
        self.prompts = PROMPTS[language]
        self._speech = speech
        self._language = language
        self._kept: dict[str, bytes] = {}
        self._warmed_at = 0.0

    @property
    def may_be_cold(self) -> bool:
        """An engine unloads its models when they are idle."""
        return time.monotonic() - self._warmed_at > _COOLING_SECONDS

    def warm_up(self, cancellation: Cancellation) -> None:
        """It blocks while both models are fetched and loaded."""
        self._warmed_at = time.monotonic()
        self._kept.pop(self.prompts.goodbye, None)
        self.speak(self.prompts.pin, cancellation)
        self.speak(self.prompts.greeting, cancellation)
        self.hear(self.speak(self.prompts.goodbye, cancellation), cancellation)
        self._warmed_at = time.monotonic()

    def speak(self, text: str, cancellation: Cancellation) -> bytes:
        if text in self._kept:
            return self._kept[text]
        request = Speaking(text=text, language=self._language, rate=RATE, cancellation=cancellation)
        samples = self._speech.speak(request).samples
        if text in dataclasses.astuple(self.prompts):
            self._kept[text] = samples
        return samples

    def hear(self, samples: bytes, cancellation: Cancellation) -> str:
        request = Hearing(sound=Sound(samples, RATE), language=self._language, cancellation=cancellation)
        return self._speech.hear(request).text.strip()


@dataclasses.dataclass(frozen=True)
class Mouthpiece:
    """A voice in one call."""

    voice: Voice
    player: Player
    hung_up: Cancellation

    async def queue(self, text: str) -> None:
        await self.player.played(but_seconds=_AHEAD_SECONDS)
        self.player.play(await in_thread(self.voice.speak, text, self.hung_up))

    async def say(self, text: str) -> None:
        await self.queue(text)
        await self.player.played()

    async def say_last(self, text: str) -> None:
        await self.say(text)
        await asyncio.sleep(0.3)  # A BYE would overtake the sound in the other side's jitter buffer.
