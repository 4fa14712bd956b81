"""Reads and writes sound files, with FFmpeg's libraries. It runs in a child process."""

import io
import itertools
from collections.abc import Iterator

import av
from av.container import InputContainer

from copydesk import InvalidInput, Sound
from copydesk_plugins.speech.filters import frame_of
from copydesk_plugins.speech.spectrum import RATE

_WRITERS = {
    "mp3": ("mp3", "libmp3lame", 64_000),
    "opus": ("ogg", "libopus", 32_000),
    "aac": ("adts", "aac", 64_000),
    "flac": ("flac", "flac", 0),
}
_PCM = ("u8", "s16le", "s16be", "s24le", "s24be", "s32le", "f32le", "f64le", "alaw", "mulaw")
_CODECS = (
    "aac",
    "adpcm_ima_wav",
    "adpcm_ms",
    "alac",
    "flac",
    "gsm_ms",
    "mp2",
    "mp3",
    "mp3float",
    "opus",
    "vorbis",
)
# FFmpeg also reads playlists, which name other files and addresses, and pictures, which can be huge.
_ONLY_SOUND = {
    "format_whitelist": "aac,aiff,flac,matroska,mov,mp3,ogg,wav",
    "codec_whitelist": ",".join([*_CODECS, *(f"pcm_{each}" for each in _PCM)]),
    "protocol_whitelist": "none",
}
_MOST_CHANNELS = 8
_MOST_VALUES = 400_000_000  # Half an hour of stereo at 96 kHz. It bounds the time that a small file can cost.


def encode(sound: Sound, kind: str) -> bytes:
    container, codec, bit_rate = _WRITERS[kind]
    file = io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, sound.rate, layout="mono", bit_rate=bit_rate)
        assert isinstance(stream, av.AudioStream)
        for frame in (frame_of(sound), None):
            output.mux(stream.encode(frame))
    return file.getvalue()


def decode(file: bytes, most_seconds: float) -> Sound:
    samples = bytearray()
    try:
        with av.open(io.BytesIO(file), "r", options=_ONLY_SOUND, metadata_errors="ignore") as container:
            frames = _within(most_seconds, _frames(container))
            # Recordings that were joined may differ in these.
            for _, alike in itertools.groupby(
                frames, lambda one: (one.rate, one.layout.name, one.format.name)
            ):
                resampler = av.AudioResampler("s16", "mono", RATE)
                for frame in itertools.chain(alike, [None]):
                    samples += b"".join(each.to_ndarray().tobytes() for each in resampler.resample(frame))
    except (av.FFmpegError, ValueError) as error:
        raise _unreadable() from error
    if not samples:
        raise _refusal("The file holds no sound. Record it again.")
    return Sound(bytes(samples), RATE)


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    if not container.streams.audio:
        return
    stream, bad_packets = container.streams.audio[0], 0
    if stream.codec_context is None or stream.codec_context.name not in _ONLY_SOUND["codec_whitelist"].split(
        ","
    ):
        raise _unreadable()
    for number, packet in enumerate(container.demux(stream)):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            # A recording that was cut short ends with one, and joined ones have one at each seam.
            if (bad_packets := bad_packets + 1) > 2 + number // 20:
                raise


def _within(most_seconds: float, frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    """It counts, since a header may lie."""
    seconds, values = 0.0, 0
    for frame in frames:
        if not 4000 <= frame.rate <= 384_000:
            raise _refusal(f"The file has {frame.rate:,} samples a second. Save it with 16,000 to 48,000.")
        seconds, values = (
            seconds + frame.samples / frame.rate,
            values + frame.samples * frame.layout.nb_channels,
        )
        if seconds > most_seconds:
            raise _refusal(f"The recording is longer than {most_seconds / 60:g} minutes. Send it in parts.")
        if values > _MOST_VALUES or frame.layout.nb_channels > _MOST_CHANNELS:
            raise _refusal("The recording has too many channels or samples. Save it in mono, at 48 kHz.")
        yield frame


def _unreadable() -> InvalidInput:
    return _refusal("The file is damaged, or is no recording. Send WAV, MP3, M4A, AAC, FLAC, Ogg or WebM.")


def _refusal(message: str) -> InvalidInput:
    return InvalidInput(message, errors={"file": [message]})
