import random
import struct

import pytest

from copydesk_plugins.telephone.media.frames import FRAME_BYTES
from copydesk_plugins.telephone.media.player import Player
from copydesk_plugins.telephone.media.tones import ToneDetector
from copydesk_plugins.telephone.media.utterances import Utterances
from support.telephone_wire import KEYS, silence, tone_of


def frames(samples):
    return [samples[at : at + FRAME_BYTES] for at in range(0, len(samples) - FRAME_BYTES + 1, FRAME_BYTES)]


def noise(seconds, level):
    chance, count = random.Random(level), int(8000 * seconds)
    return struct.pack(f"<{count}h", *(chance.randint(-level, level) for _ in range(count)))


def keys_in(samples):
    return "".join(map(ToneDetector().feed, frames(samples + silence(0.02))))


def lengths_of_utterances(samples):
    utterances, lengths = Utterances(), []
    utterances.listen()
    for frame in frames(samples):
        utterances.feed(frame)
        if utterances.heard.qsize():
            lengths.append(len(utterances.heard.get_nowait()) / 16_000)
    return lengths


@pytest.mark.parametrize("drift", [0.985, 1, 1.015])
@pytest.mark.parametrize("levels", [(6000, 6000), (8000, 3200), (400, 600)])
def test_every_key_is_recognised_at_the_limits_of_the_standard(drift, levels):
    twice = "".join(2 * key for key in KEYS)
    assert keys_in(b"".join(tone_of(key, 0.04, drift, levels) + silence(0.043) for key in twice)) == twice


def test_a_long_press_with_a_dropout_is_one_key():
    assert keys_in(tone_of("5", 1) + silence(0.01) + tone_of("5", 1)) == "5"


def test_other_sounds_are_no_keys():
    off_pitch = [tone_of(key, 0.2, drift) for key in KEYS for drift in (0.96, 1.04)]
    others = [noise(3, 9000), tone_of("5", 0.2, levels=(6000, 0)), tone_of("5", 0.015), *off_pitch]
    assert keys_in(silence(0.1).join(others)) == ""


def test_an_utterance_ends_after_half_a_second_of_silence():
    word = noise(0.2, 6000)
    assert lengths_of_utterances(word + silence(0.48)) == []
    assert lengths_of_utterances(word + silence(0.48) + word + silence(0.5)) == [1.38]


def test_clicks_and_a_noisy_line_are_not_speech():
    assert lengths_of_utterances(silence(1) + noise(0.04, 9000) + silence(1)) == []
    assert lengths_of_utterances(noise(5, 900) + noise(0.4, 9000) + noise(2, 900)) == [1.2]


def test_endless_speech_is_cut_into_pieces():
    assert lengths_of_utterances(noise(1, 9000) * 70) == [30, 30]


def test_the_waiting_sound_begins_after_three_seconds_and_yields_to_words():
    player = Player()

    def sounding(count):
        return [number for number in range(count) if any(player.next_frame())]

    assert sounding(400) == []
    with player.waiting():
        assert sounding(160) == list(range(150, 160))
        player.play(b"\1" * FRAME_BYTES)
        assert sounding(152) == [0, 151]
    assert sounding(400) == []
