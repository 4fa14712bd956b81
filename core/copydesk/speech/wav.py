"""WAV files of one channel in 16 bits, which need no codec."""

import io
import wave

from copydesk.errors import InvalidInput


def write(samples: bytes, rate: int) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, rate, 0, "NONE", ""))
        writer.writeframes(samples)
    return file.getvalue()


def read(file: bytes, most_seconds: float) -> tuple[bytes, int]:
    """The samples, and their rate."""
    try:
        with wave.open(io.BytesIO(file)) as reader:
            samples, rate = reader.readframes(len(file)), reader.getframerate()
            is_plain = reader.getnchannels() == 1 and reader.getsampwidth() == 2
    except (wave.Error, EOFError, RuntimeError):
        is_plain = False
    if not (is_plain and 0 < len(samples) <= 2 * rate * most_seconds):
        fault = f"Send a WAV of one channel in 16 bits, of at most {most_seconds / 60:g} minutes."
        raise InvalidInput(fault, errors={"file": [fault]})
    return samples, rate
