"""Plays the WAV file that it is given, and exits with a failure if it cannot.

It is a program of its own because sound libraries write to the terminal, and so that it can be stopped.
"""

import sys
import wave


def play(path: str) -> None:
    import sounddevice

    with (
        wave.open(path) as sound,
        sounddevice.RawOutputStream(
            samplerate=sound.getframerate(), channels=sound.getnchannels(), dtype="int16"
        ) as speaker,
    ):
        speaker.write(sound.readframes(sound.getnframes()))


if __name__ == "__main__":
    play(sys.argv[1])
