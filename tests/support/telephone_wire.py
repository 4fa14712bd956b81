"""What travels on a telephone line: tones, silence and SIP messages."""

import math
import struct

KEYS = "0123456789*#ABCD"


def tone_of(key, seconds=0.06, drift=1, levels=(6000, 6000)):
    row, column = divmod("123A456B789C*0#D".index(key), 4)
    pitches = (697, 770, 852, 941)[row], (1209, 1336, 1477, 1633)[column]
    waves = list(zip(levels, (2 * math.pi * drift * pitch / 8000 for pitch in pitches), strict=True))
    values = [
        int(sum(level * math.sin(step * n) for level, step in waves)) for n in range(int(8000 * seconds))
    ]
    return struct.pack(f"<{len(values)}h", *values)


def silence(seconds):
    return bytes(2 * int(8000 * seconds))


class Message:
    def __init__(self, data):
        head, _, self.body = data.decode().partition("\r\n\r\n")
        first, *self.lines = head.split("\r\n")
        self.method, self.uri = first.split()[:2]
        self.status = int(self.uri) if self.method == "SIP/2.0" else 0

    def all(self, name):
        return [line.split(": ", 1)[1] for line in self.lines if line.lower().startswith(f"{name.lower()}: ")]

    def __getitem__(self, name):
        return next(iter(self.all(name)), "")
