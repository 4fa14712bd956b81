"""How fast a server speaks and recognises speech, and how many words it gets wrong.

python benchmarks/speech.py [SPEECH_MODEL]
"""

import re
import sys
import time
from collections.abc import Callable
from typing import TypeVar

import openai
import psutil
from rapidfuzz.distance import Levenshtein

from copydesk import Sound
from copydesk.speech import wav
from copydesk_plugins.speech.filters import reshaped
from measuring import new_site, report

T = TypeVar("T")

VOICES = ("en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high")
SENTENCES = (
    "Please rename the product on every page.",
    "Which articles mention the travel policy?",
    "Shorten the description of the winter sale.",
    "The ferry leaves the island before sunrise.",
    "Draft a friendly reply about the late delivery.",
    "Fix the spelling in the last paragraph.",
    "Who approved those changes yesterday?",
    "Translate the welcome page into Spanish.",
    "What time does the library open on Monday?",
    "Find the pictures that have no caption.",
)


def timed(action: Callable[..., T], *arguments: object) -> tuple[T, float]:
    start = time.perf_counter()
    return action(*arguments), time.perf_counter() - start


def wrong_words(said: str, heard: str) -> float:
    """In percent."""
    wanted, found = (re.findall(r"\w+", text.lower()) for text in (said, heard))
    return 100 * Levenshtein.distance(wanted, found) / len(wanted)


class Server:
    def __init__(self, port: int, token: str) -> None:
        self._audio = openai.OpenAI(base_url=f"http://127.0.0.1:{port}/v1", api_key=token).audio

    def speak(self, text: str, voice: str = VOICES[0]) -> Sound:
        answer = self._audio.speech.create(model="tts-1", voice=voice, input=text, response_format="pcm")
        return Sound(answer.content, 24_000)

    def hear(self, sound: Sound) -> str:
        return self._audio.transcriptions.create(
            model="whisper-1", file=wav.write(sound.samples, sound.rate)
        ).text


def measure_speaking(server: Server, voice: str) -> tuple[list[Sound], bool]:
    server.speak("Hello.", voice)
    made = [timed(server.speak, sentence, voice) for sentence in SENTENCES]
    shares = [seconds / sound.seconds for sound, seconds in made]
    return [sound for sound, _ in made], report(f"A second of {voice}", shares, "s", 1)


def measure_hearing(server: Server, sounds: list[Sound], rate: int) -> bool:
    heard = [timed(server.hear, reshaped(sound, rate)) for sound in sounds]
    met = report(f"Recognising a sentence at {rate // 1000} kHz", [seconds for _, seconds in heard], "s", 1)
    wrong = wrong_words(" ".join(SENTENCES * len(VOICES)), " ".join(text for text, _ in heard))
    print(f"  {wrong:.1f}% of the words were wrong")
    return met


def main(model: str) -> bool:
    with new_site(COPYDESK_EMBEDDINGS="off", COPYDESK_SPEECH_MODEL=model) as site:
        with site.serving():  # It downloads what it lacks.
            server = Server(site.port, site.token)
            server.hear(server.speak("Hello."))
        with site.serving() as process:
            server = Server(site.port, site.token)
            sound, speaking = timed(server.speak, SENTENCES[0])
            print(f"With loading, the first sentence takes {speaking:.2f} s to speak", end="")
            print(f" and {timed(server.hear, sound)[1]:.2f} s to recognise")
            children = [
                each
                for each in psutil.Process(process.pid).children(recursive=True)
                if "speech" in each.cmdline()[-1]
            ]
            print(f"The models' processes hold {sum(one.memory_info().rss for one in children) / 1e6:.0f} MB")
            spoken = [measure_speaking(server, voice) for voice in VOICES]
            sounds = [sound for made, _ in spoken for sound in made]
            met = [is_met for _, is_met in spoken] + [
                measure_hearing(server, sounds, rate) for rate in (24_000, 8000)
            ]
            whole = Sound(b"".join(sound.samples for sound in sounds), 24_000)
            text, seconds = timed(server.hear, whole)
            met.append(
                report(f"Recognising a second of {whole.seconds:.0f}", [seconds / whole.seconds], "s", 1)
            )
            print(f"  {wrong_words(' '.join(SENTENCES * len(VOICES)), text):.1f}% of the words were wrong")
    return all(met)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1] if sys.argv[1:] else ""))
