"""A speech engine that writes text as levels which survive G.711, so that a test can read what is said.

It imports nothing of the tests, so its source is also a plugin for a real server's home.
"""

import struct

from copydesk import Heard, Sound, Speech, SpeechEngine, hookimpl

LOWEST, STEP, HUM, END = 6000, 1600, -8000, -24000


def sound_of(text):
    """A hum of 120 ms, which is long enough for an utterance, and a sample for each half of a byte."""
    levels = [LOWEST + STEP * int(digit, 16) for digit in text.encode().hex()]
    return struct.pack(f"<{960 + len(levels) + 1}h", *[HUM] * 960, *levels, END)


def texts_in(samples):
    texts, digits = [], ""
    for (level,) in struct.iter_unpack("<h", samples):
        if level < (HUM + END) / 2:
            texts.append(bytes.fromhex(digits[: len(digits) // 2 * 2]).decode(errors="replace"))
        if level < HUM / 2:
            digits = ""
        elif level > LOWEST - STEP / 2:
            digits += f"{round((level - LOWEST) / STEP):x}"
    return texts


class QuickSpeech(Speech):
    def __init__(self):
        self.requests = []
        self.before_speaking = lambda request: None

    def speak(self, request):
        self.requests.append(request)
        self.before_speaking(request)
        return Sound(sound_of(request.text), request.rate)

    def hear(self, request):
        self.requests.append(request)
        return Heard(" ".join(texts_in(request.sound.samples)), request.language)


@hookimpl
def register_speech():
    return [SpeechEngine(id="quick", open=lambda setup: QuickSpeech())]
