import socket
import struct

import numpy as np
import pytest

from copydesk import Cancellation, InvalidInput
from copydesk_plugins.speech.files import decode
from support.speech import file_of, silence, tone

TONE = tone(2)
WAV = file_of(TONE)


def pitch(sound):
    return np.abs(np.fft.rfft(np.frombuffer(sound.samples, "<i2"))).argmax() / sound.seconds


@pytest.mark.parametrize(
    "form",
    [
        "wav pcm_u8 11025 mono",
        "wav pcm_mulaw 8000 mono",
        "wav pcm_s24le 96000 5.1",
        "wav pcm_f32le 44101 stereo",
        "aiff pcm_s16be 22050 stereo",
        "mp3 libmp3lame 44100 stereo",
        "webm libopus 48000 mono",
        "ogg libopus 48000 stereo",
        "ogg vorbis 44100 stereo",
        "ipod aac 44100 stereo",
        "ipod alac 44100 mono",
        "adts aac 32000 mono",
        "flac flac 192000 stereo",
    ],
)
def test_a_file_keeps_its_length_and_pitch(form):
    container, codec, rate, layout = form.split()
    sound = decode(file_of(TONE, container, codec, int(rate), layout), 60)
    assert (sound.seconds, pitch(sound)) == (pytest.approx(2, abs=0.1), pytest.approx(440, abs=2))


def test_a_recording_that_was_cut_short_gives_what_it_has():
    for file in (WAV, file_of(TONE, "webm", "libopus", 48_000), file_of(TONE, "mp3", "libmp3lame")):
        assert 0.7 < decode(file[: len(file) // 2 + 1], 60).seconds < 1.2


def test_recordings_may_be_joined_even_at_different_rates():
    assert decode(file_of(TONE, "mp3", "libmp3lame") * 6, 60).seconds == pytest.approx(12, abs=0.6)
    parts = (
        file_of(TONE, "adts", "aac", rate, layout) for rate, layout in ((16_000, "mono"), (44_100, "stereo"))
    )
    assert decode(b"".join(parts), 60).seconds == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize(
    "file",
    [b"", b"Hello", WAV[:30], WAV[: WAV.index(b"data") + 8], np.random.default_rng(1).bytes(100_000)],
    ids=["empty", "text", "half a header", "only a header", "random"],
)
def test_what_is_no_recording_is_refused_across_the_process(speech, file):
    with pytest.raises(InvalidInput, match=r"Send WAV|holds no sound") as refusal:
        speech.decode(file, 60, Cancellation())
    assert list(refusal.value.errors) == ["file"]


def test_a_recording_that_is_damaged_throughout_is_refused():
    file = bytearray(file_of(TONE, "ipod", "aac"))
    file[500:-2000] = b"\xff" * (len(file) - 2500)
    with pytest.raises(InvalidInput, match="damaged"):
        decode(bytes(file), 60)


def test_a_small_file_that_unpacks_to_much_is_refused():
    with pytest.raises(InvalidInput, match="longer than 1 minutes"):
        decode(file_of(silence(600, 8000), "flac", "flac"), 60)
    with pytest.raises(InvalidInput, match="1 samples a second"):
        decode(WAV[:24] + struct.pack("<II", 1, 2) + WAV[32:], 60)
    with pytest.raises(InvalidInput, match="too many channels"):
        decode(file_of(TONE, layout="hexadecagonal"), 60)


def test_a_playlist_opens_no_file_and_no_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private.wav").write_bytes(WAV)
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.mp3"
        for playlist in (
            "ffconcat version 1.0\nfile private.wav\n",
            f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n",
        ):
            with pytest.raises(InvalidInput, match="no recording"):
                decode(playlist.encode(), 60)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_only_the_listed_containers_and_codecs_are_read():
    for container, codec in (("au", "pcm_s16be"), ("matroska", "ac3")):
        with pytest.raises(InvalidInput, match="no recording"):
            decode(file_of(TONE, container, codec, 48_000), 60)
