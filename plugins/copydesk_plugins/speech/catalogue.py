"""The voices on offer, and which one a request means."""

import re

from copydesk import InvalidInput, Unavailable, Voice

# Piper lists each as fit for commercial use. The first of a language is its usual one.
_OFFERED = (
    "en_US-ljspeech-medium",
    "en_US-john-medium",
    "en_US-kristin-medium",
    "en_US-norman-medium",
    "en_GB-cori-high",
    "de_DE-thorsten-medium",
    "es_ES-davefx-medium",
    "fr_FR-siwis-medium",
    "it_IT-serena-medium",
    "ru_RU-denis-medium",
)
_OF_OPENAI = {
    "alloy": "",  # Clients send it when their user chose nothing.
    **dict.fromkeys(("coral", "nova", "marin"), "en_US-ljspeech-medium"),
    **dict.fromkeys(("echo", "cedar"), "en_US-john-medium"),
    **dict.fromkeys(("sage", "shimmer"), "en_US-kristin-medium"),
    **dict.fromkeys(("ash", "onyx", "verse"), "en_US-norman-medium"),
    **dict.fromkeys(("ballad", "fable"), "en_GB-cori-high"),
}
_PIPER_ID = re.compile(r"[a-z]{2,3}_[A-Z]{2}-\w+-(x_low|low|medium|high)")


class Catalogue:
    def __init__(self, preferred: str) -> None:
        if preferred and not _PIPER_ID.fullmatch(preferred):
            raise Unavailable(f"speech_voice must be the id of a Piper voice, such as {_OFFERED[0]}.")
        self._ids = list(dict.fromkeys(filter(None, (preferred, *_OFFERED))))

    def voices(self) -> list[Voice]:
        return [Voice(each, each.partition("-")[0].replace("_", "-")) for each in self._ids]

    def choose(self, voice: str, language: str) -> str:
        chosen = _OF_OPENAI.get(voice.lower(), voice) or self._ids[0]
        if chosen not in self._ids:
            names = ", ".join([*self._ids, *sorted(_OF_OPENAI)])
            raise _unknown("voice", f"There is no voice {voice[:60]!r}. Use one of {names}.")
        if not language:
            return chosen
        speakers = [each for each in (chosen, *self._ids) if primary(each) == primary(language)]
        if not speakers:
            known = ", ".join(sorted(set(map(primary, self._ids))))
            raise _unknown("language", f"No voice speaks {language[:60]!r}. Use one of {known}.")
        region = language.lower().replace("-", "_")
        return next((each for each in speakers if each.lower().startswith(region)), speakers[0])


def primary(language: str) -> str:
    """`en` of `en-GB`."""
    return re.split("[-_]", language.strip().lower())[0]


def _unknown(field: str, message: str) -> InvalidInput:
    return InvalidInput(message, errors={field: [message]})
