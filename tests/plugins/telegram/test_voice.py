import pytest
from telethon import types

from copydesk import Heard
from copydesk_plugins.telegram import voice, wording
from support.speech import ScriptedSpeech, file_of, tone

pytestmark = pytest.mark.usefixtures("bot")


@pytest.fixture
def speech(site):
    engine = ScriptedSpeech()
    site.core.registry.speech["scripted"] = engine.register_speech()[0]
    return engine


def spoken(telegram, data):
    return telegram.document("", data, types.DocumentAttributeAudio(1, voice=True), media_type="audio/ogg")


@pytest.mark.parametrize("written", ["4 7 1 1", "4, 7, 1, 1", "4,711"])
def test_its_words_are_the_message_less_the_pin(telegram, speech, desk, ann, written):
    desk.configure({"pin": "4711"})
    speech.heard = Heard(f"When do we open? My PIN is {written}.", "en")
    said = ann.asks("Listen:", media=spoken(telegram, file_of(tone(0.5))))
    assert said == "Re: Listen:\nWhen do we open? My PIN is [PIN]."
    assert speech.requests[0].sound.seconds == pytest.approx(0.5)


def test_the_sites_own_engine_reads_telegrams_format(site, telegram, ann, monkeypatch):
    monkeypatch.setattr(
        site.core.voices.open(), "hear", lambda asked: Heard(f"{asked.sound.seconds:.0f} s", "en")
    )
    assert ann.asks(media=spoken(telegram, file_of(tone(2), "ogg", "libopus", 48_000))) == "Re: 2 s"


def test_silence_noise_and_a_long_speech_reach_no_model(site, telegram, speech, ann, monkeypatch):
    monkeypatch.setattr(voice, "MAX_SECONDS", 1)
    speech.heard = Heard("", "en")
    told = [
        ann.asks(media=spoken(telegram, data)) for data in (file_of(tone(0.1)), b"noise", file_of(tone(2)))
    ]
    assert (told[0], len(speech.requests), site.model.requests) == (wording.NOTHING_HEARD, 1, [])
    assert wording.FAILED not in told


def test_without_an_engine_it_is_not_downloaded(site, telegram, ann):
    site.core.registry.speech.clear()
    assert (ann.asks(media=spoken(telegram, b"opus")), telegram.asked("GetFile")) == (wording.NO_VOICE, [])
