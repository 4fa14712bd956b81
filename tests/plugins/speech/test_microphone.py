"""Through real PortAudio, whose default device is an ALSA file."""

import ctypes.util

import openai
import pytest

from copydesk import Cancellation, Conflict, Speaking
from support.services import missing
from support.speech import joined, silence, tone, words

RATE = 44_100


@pytest.fixture
def devices(tmp_path, monkeypatch):
    if not (ctypes.util.find_library("portaudio") and ctypes.util.find_library("asound")):
        missing("PortAudio with ALSA")
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    return tmp_path / "alsa.conf"


@pytest.fixture
def room(devices, tmp_path):
    def play(*sounds):
        (tmp_path / "room.raw").write_bytes(joined(*sounds, silence(30, RATE)).samples)
        devices.write_text(
            f'pcm.default {{ type file slave.pcm {{ type null }} file "/dev/null"'
            f' infile "{tmp_path}/room.raw" }}'
        )

    return play


def listen(client, **body):
    return client.post("/voice/listen", body=body, cast_to=object)


def test_one_utterance_is_written_down(client, speech, room):
    first, second = (
        speech.speak(Speaking(text=each, rate=RATE)) for each in ("Open the door, please.", "Good night.")
    )
    room(silence(1, RATE), tone(0.04, RATE), silence(2, RATE), first, silence(3, RATE), second)
    heard = listen(client, lang="en")
    assert (words(heard["text"]), heard["lang"], heard["provider"]) == (
        "open the door please",
        "en",
        "piper-whisper",
    )


def test_whoever_speaks_too_late_gets_a_408(client, speech, room):
    room(silence(3, RATE), speech.speak(Speaking(text="Good night.", rate=RATE)))
    with pytest.raises(openai.APIStatusError) as refusal:
        listen(client, timeout_seconds=2)
    assert refusal.value.status_code == 408


@pytest.mark.parametrize("settings", ["pcm.default { type hw card 99 }", ""], ids=["unplugged", "broken"])
def test_without_a_device_it_is_a_501(client, devices, settings):
    devices.write_text(settings)
    with pytest.raises(openai.APIStatusError, match="microphone") as refusal:
        listen(client)
    assert (refusal.value.status_code, refusal.value.code) == (501, "voice_unavailable")


def test_only_one_request_has_the_microphone(speech, room):
    class Rival(Cancellation):
        def check(self):
            with pytest.raises(Conflict):
                speech.record(1, Cancellation())
            self.has_tried = True

    room()
    assert speech.record(1, rival := Rival()).samples == b""
    assert rival.has_tried
