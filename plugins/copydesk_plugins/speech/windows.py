"""Whisper hears 30 seconds at a time. This takes it through a sound of any length."""

from collections.abc import Callable
from dataclasses import dataclass

from copydesk import Heard, Hearing, Phrase, Sound

WINDOW_SECONDS = 30


@dataclass(frozen=True)
class Window:
    sound: Sound
    language: str
    prompt: str
    into_english: bool
    is_last: bool


@dataclass(frozen=True)
class Findings:
    phrases: list[Phrase]
    """Each begins with a space if its language puts one there."""
    language: str
    seconds: float
    """How much of the window is done. A phrase that its end cut off is heard again in the next."""


def hear_by_windows(request: Hearing, language: str, hear: Callable[[Window], Findings]) -> Heard:
    samples, rate = request.sound.samples, request.sound.rate
    phrases: list[Phrase] = []
    position = 0
    while position < len(samples) // 2:
        end = position + WINDOW_SECONDS * rate
        is_last = end >= len(samples) // 2
        sound = Sound(samples[2 * position : 2 * end], rate)
        found = hear(Window(sound, language, request.prompt, request.into_english, is_last))
        offset = position / rate
        phrases += [Phrase(each.text, offset + each.start, offset + each.end) for each in found.phrases]
        position, language = position + round(found.seconds * rate), found.language
    timed = [Phrase(each.text.strip(), round(each.start, 2), round(each.end, 2)) for each in phrases]
    return Heard("".join(each.text for each in phrases).strip(), language, timed)
