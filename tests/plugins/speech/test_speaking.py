import io
import wave

import av
import openai
import pytest

from copydesk import InvalidInput, Speaking, Unavailable
from copydesk_plugins.speech import engine
from copydesk_plugins.speech.catalogue import Catalogue
from copydesk_plugins.speech.pieces import pieces_of

TEXT = "The library opens on Monday."


def spoken(client, text=TEXT, voice="alloy", **options):
    return client.audio.speech.create(model="tts-1", voice=voice, input=text, **options).content


def test_a_wav_has_one_channel_of_16_bits_at_24_khz(client):
    with wave.open(io.BytesIO(spoken(client, response_format="wav"))) as file:
        assert file.getparams()[:3] == (1, 2, 24_000)
        assert 1 < file.getnframes() / 24_000 < 4
        assert file.readframes(10**6) == spoken(client, response_format="pcm")


@pytest.mark.parametrize("kind", [None, "opus", "aac", "flac"])
def test_openais_client_gets_what_it_asks_for_and_otherwise_mp3(client, speech, kind):
    with av.open(io.BytesIO(spoken(client, response_format=kind or openai.omit))) as file:
        assert file.streams.audio[0].codec.canonical_name == (kind or "mp3")
        seconds = sum(frame.samples / frame.rate for frame in file.decode(audio=0))
    assert seconds == pytest.approx(speech.speak(Speaking(text=TEXT)).seconds, abs=0.15)


@pytest.mark.parametrize("speed", [0.25, 1.5, 4])
def test_speed_changes_the_length_in_proportion(speech, speed):
    usual = speech.speak(Speaking(text=TEXT)).seconds
    assert speech.speak(Speaking(text=TEXT, speed=speed)).seconds == pytest.approx(usual / speed, rel=0.1)


def test_another_voice_sounds_different(client):
    assert spoken(client, voice="echo") == spoken(client, voice="en_US-john-medium") != spoken(client)


def test_an_unknown_voice_or_language_is_refused_with_the_known_ones(client):
    with pytest.raises(openai.BadRequestError, match=r"Use one of en_US-ljspeech-medium.*shimmer"):
        spoken(client, voice="../../voice")
    with pytest.raises(openai.BadRequestError, match="Use one of de, en, es, fr, it, ru"):
        spoken(client, extra_body={"lang": "tlh"})


def test_speech_that_would_last_too_long_is_refused(client, monkeypatch):
    monkeypatch.setattr(engine, "MOST_SPOKEN_SECONDS", 3)
    with pytest.raises(openai.BadRequestError, match="in parts"):
        spoken(client, speed=0.25)


def test_a_sentence_that_is_too_long_for_one_breath_is_spoken_whole(speech):
    one, six = (speech.speak(Speaking(text="777777 " * times)).seconds for times in (1, 6))
    assert six == pytest.approx(6 * one, rel=0.25)


def test_awkward_text_is_spoken_as_text(speech):
    def seconds(text):
        return speech.speak(Speaking(text=text)).seconds

    assert seconds("One\0two three [[four five]]") == seconds("One two three four five")
    assert all(seconds(text) > 0 for text in ("…", "", "\ud800", "😀 你好", "<speak>"))


@pytest.mark.parametrize(
    ("preferred", "voice", "language", "chosen"),
    [
        ("", "", "", "en_US-ljspeech-medium"),
        ("", "Echo", "en", "en_US-john-medium"),
        ("", "echo", "en-GB", "en_GB-cori-high"),
        ("", "echo", "en-AU", "en_US-john-medium"),
        ("", "echo", "IT", "it_IT-serena-medium"),
        ("", "de_DE-thorsten-medium", "ru_RU", "ru_RU-denis-medium"),
        ("nl_NL-pim-medium", "alloy", "", "nl_NL-pim-medium"),
        ("nl_NL-pim-medium", "nova", "nl", "nl_NL-pim-medium"),
    ],
)
def test_a_language_beats_the_voice(preferred, voice, language, chosen):
    assert Catalogue(preferred).choose(voice, language) == chosen


def test_only_the_site_may_name_a_voice_beyond_those_offered():
    with pytest.raises(InvalidInput):
        Catalogue("").choose("nl_NL-pim-medium", "")
    with pytest.raises(Unavailable, match="speech_voice must be"):
        Catalogue("../voice")


def test_long_text_is_cut_between_sentences_and_loses_nothing():
    sentences = "We open at nine, e.g. on Monday. " * 30
    assert {piece[-7:] for piece in pieces_of(sentences)} == {"Monday."}
    assert list(pieces_of("Hours\n\nWe open\nat nine.")) == ["Hours", "We open at nine."]
    for text in (sentences, "word " * 500, "x" * 1000):
        assert max(map(len, pieces_of(text))) <= 300
        assert "".join(pieces_of(text)).replace(" ", "") == text.replace(" ", "")
