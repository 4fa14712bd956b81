import numpy as np
import openai
import pytest

from copydesk import Hearing, Sound, Speaking
from support.speech import file_of, joined, silence, tone, words

QUESTION = "What time does the library open on Monday?"
STORY = [
    "The old man walked down to the river every morning.",
    "His daughter stayed at home and worked in the garden.",
    "In the winter they sold bread to the people of the village.",
    "Nobody knew where the family had come from.",
]


def say(speech, text, **options):
    return speech.speak(Speaking(text=text, **options))


def test_it_understands_itself_at_the_rate_of_a_telephone(speech):
    heard = speech.hear(Hearing(sound=say(speech, QUESTION, rate=8000)))
    assert (words(heard.text), heard.language) == (words(QUESTION), "en")


def test_openais_client_transcribes_what_it_had_spoken(client):
    mp3 = client.audio.speech.create(model="tts-1", voice="alloy", input=QUESTION).content
    heard = client.audio.transcriptions.create(model="whisper-1", file=mp3, language="en-US")
    assert words(heard.text) == words(QUESTION)
    with pytest.raises(openai.BadRequestError, match="does not know 'tlh'"):
        client.audio.transcriptions.create(model="whisper-1", file=mp3, language="tlh")


def test_a_long_recording_is_heard_whole_with_its_times(client, speech):
    first, second, third, last = (say(speech, each) for each in STORY)
    # The third sentence lies across the end of the first 30 seconds.
    lead = silence(28.5 - first.seconds - second.seconds - 2)
    sound = joined(lead, first, silence(1), second, silence(1), third, silence(1), last, silence(35))
    heard = client.audio.transcriptions.create(
        model="whisper-1", file=file_of(sound), response_format="verbose_json"
    )
    assert words(heard.text) == words(" ".join(STORY))
    assert heard.duration == pytest.approx(sound.seconds, abs=0.1)
    assert heard.segments[0].start == pytest.approx(lead.seconds, abs=1.5)
    assert heard.segments[-1].end == pytest.approx(sound.seconds - 35, abs=1.5)


def test_what_is_said_again_and_again_is_written_each_time(speech):
    notice = say(speech, "Please hold the line. Your call is important to us. We will be with you soon.")
    heard = speech.hear(Hearing(sound=joined(*[notice] * 4), language="en"))
    assert words(heard.text).count("your call is important to us") == 4


def test_a_model_that_loops_is_stopped(speech):
    assert words(speech.hear(Hearing(sound=say(speech, "no " * 25), language="en")).text).count("no") <= 30


def noise(level):
    return Sound((np.random.default_rng(1).normal(size=48_000) * level).astype("<i2").tobytes(), 16_000)


@pytest.mark.parametrize(
    "sound",
    [
        silence(0),
        silence(0.01),
        silence(40),
        noise(20),
        noise(3000),
        tone(3),
        joined(silence(1), tone(0.4), silence(1)),
        joined(noise(20), noise(3000), noise(20)),
    ],
    ids=["nothing", "a moment", "silence", "hiss", "noise", "hum", "a beep", "a gust"],
)
def test_no_words_are_made_up(speech, sound):
    assert speech.hear(Hearing(sound=sound)).text == ""


def test_a_prompt_settles_a_spelling(speech):
    sound = say(speech, "Please send the letter to Katherine.")
    for name in ("Kathryn", "Catherine"):
        prompt = f"{'word ' * 500}<|translate|> My colleague is {name}. I wrote to {name}."
        assert name in speech.hear(Hearing(sound=sound, prompt=prompt)).text
