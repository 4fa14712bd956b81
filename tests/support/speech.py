"""Sounds and sound files for tests, and an engine that needs no model."""

import array
import io
import math
import re

from copydesk import Heard, Phrase, Sound, Speech, SpeechEngine, Voice, hookimpl


def tone(seconds, rate=24_000, hertz=440):
    wave = (round(9000 * math.sin(2 * math.pi * hertz * n / rate)) for n in range(round(seconds * rate)))
    return Sound(array.array("h", wave).tobytes(), rate)


def silence(seconds, rate=24_000):
    return Sound(bytes(2 * round(seconds * rate)), rate)


def joined(*sounds):
    return Sound(b"".join(each.samples for each in sounds), sounds[0].rate)


def file_of(sound, container="wav", codec="pcm_s16le", rate=None, layout="mono", **options):
    import av

    from copydesk_plugins.speech.filters import frame_of

    file = io.BytesIO()
    with av.open(file, "w", container, options=options) as output:
        stream = output.add_stream(codec, rate or sound.rate, layout=layout)
        stream.codec_context.options = {"strict": "experimental"}
        for frame in (frame_of(sound), None):
            output.mux(stream.encode(frame))
    return file.getvalue()


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


class ScriptedSpeech(Speech):
    """A plugin and its engine. It keeps what it is asked, and calls `meanwhile` before it answers."""

    def __init__(self):
        self.requests, self.meanwhile, self.seconds = [], lambda request: None, 0.1
        self.heard = Heard(
            "Fish & <chips>. Later.",
            "en",
            [Phrase("Fish & <chips>.", 0, 1.5), Phrase("Later.", 3661.25, 3662)],
        )

    @hookimpl
    def register_speech(self):
        return [SpeechEngine(id="scripted", open=lambda setup: self)]

    def voices(self):
        return [Voice("plain", "en")]

    def speak(self, request):
        self.requests.append(request)
        self.meanwhile(request)
        return tone(self.seconds, request.rate)

    def hear(self, request):
        self.requests.append(request)
        self.meanwhile(request)
        return self.heard
