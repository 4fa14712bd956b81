"""A call's RTP port (RFC 3550), with keys as events (RFC 4733)."""

import asyncio
import collections
import contextlib
import random
import secrets
import socket
import struct
from dataclasses import dataclass

from aiortp import DtmfEvent, RtpPacket, get_codec

from copydesk import Conflict
from copydesk_plugins.telephone import network
from copydesk_plugins.telephone.media.frames import FRAME_BYTES, FRAME_SAMPLES, FRAME_SECONDS, SILENCE
from copydesk_plugins.telephone.media.keypad import KEYS, Keypad
from copydesk_plugins.telephone.media.player import Player
from copydesk_plugins.telephone.media.tones import ToneDetector
from copydesk_plugins.telephone.media.utterances import PAUSE_FRAMES, Utterances
from copydesk_plugins.telephone.network import Address

OFFERED_EVENTS = 101
"""The payload type of keys in our offers. A peer may send with it, whichever its answer names."""
_CODECS = {law: get_codec(law) for law in (0, 8)}
_MAX_PACKET_BYTES = 2048
_MAX_LATE_PACKETS = 100
_MAX_LOST_FRAMES = 2
_PACKETS_AT_A_TIME = 16
_MAX_LAG_SECONDS = 0.2
_PORTS_TO_TRY = 100


@dataclass(frozen=True, kw_only=True)
class Terms:
    peer: Address
    law: int
    events: int | None
    """The payload types of G.711 and of keys."""
    is_held: bool


class Stream:
    def __init__(self, host: str, ports: range) -> None:
        """It takes one of the ports, or raises `Conflict`."""
        self._socket = _bound_within(host, ports)
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]
        self.keypad, self.player, self.utterances = Keypad(), Player(), Utterances()
        self.seconds = 0.0
        """How long it has run, other than on hold."""
        self._terms: Terms | None = None
        self._signalling_host = ""
        self._source: Address | None = None
        self._tones = ToneDetector()
        self._events: collections.deque[tuple[int, int, int]] = collections.deque(maxlen=32)
        self._latest: RtpPacket | None = None
        self._unframed = bytearray()
        self._frames_without_sound = 0
        self._sending: asyncio.Task[None] | None = None

    def agree(self, terms: Terms, signalling_host: str) -> None:
        if self._terms and self._terms.peer != terms.peer:
            self._source = None
        self._terms, self._signalling_host = terms, signalling_host

    def start(self) -> None:
        asyncio.get_running_loop().add_reader(self._socket, self._receive)
        self._sending = asyncio.create_task(self._send())

    def close(self) -> None:
        if self._sending:
            self._sending.cancel()
            asyncio.get_running_loop().remove_reader(self._socket)
        self._socket.close()

    async def _send(self) -> None:
        """Silence too, which keeps a NAT's port open and the other side's timers content."""
        clock = asyncio.get_running_loop().time
        due, packet = (
            clock(),
            RtpPacket(0, 1, secrets.randbits(15), secrets.randbits(31), secrets.randbits(32)),
        )
        while True:
            if self._terms and not self._terms.is_held:
                self.seconds += FRAME_SECONDS
                packet.payload_type = self._terms.law
                packet.payload = _CODECS[self._terms.law].encode(self.player.next_frame())
                with contextlib.suppress(OSError):
                    self._socket.sendto(packet.serialize(), self._source or self._terms.peer)
                packet.marker, packet.sequence_number = 0, (packet.sequence_number + 1) % 2**16
            packet.timestamp = (packet.timestamp + FRAME_SAMPLES) % 2**32
            # Many telephones send nothing while nobody speaks.
            self._frames_without_sound += 1
            if self._frames_without_sound == PAUSE_FRAMES:
                self.utterances.finish()
            due = max(due + FRAME_SECONDS, clock() - _MAX_LAG_SECONDS)
            await asyncio.sleep(due - clock())

    def _receive(self) -> None:
        """Several at a time, so that the caller's sound keeps up during a flood on the SIP port."""
        with contextlib.suppress(OSError):
            for _ in range(_PACKETS_AT_A_TIME):
                data, source = self._socket.recvfrom(_MAX_PACKET_BYTES)
                self._take(data, source[:2])

    def _take(self, data: bytes, source: Address) -> None:
        try:
            packet = RtpPacket.parse(data)
        except (ValueError, struct.error):
            return
        terms = self._terms
        if not terms or terms.is_held or packet.payload_type not in (*_CODECS, terms.events, OFFERED_EVENTS):
            return
        if not self._admits(source, terms):
            return
        if packet.payload_type in _CODECS:
            self._take_sound(packet)
        else:
            self._take_event(packet)

    def _admits(self, source: Address, terms: Terms) -> bool:
        """Behind NAT a peer cannot know its address, so its host's first port to send will do."""
        is_first = self._source is None and source[0] in (terms.peer[0], self._signalling_host)
        if source == terms.peer or is_first:
            self._source = source
        return source == self._source

    def _take_event(self, packet: RtpPacket) -> None:
        """All packets of one press have the same timestamp, so any of them will do."""
        with contextlib.suppress(ValueError):
            code = DtmfEvent.parse(packet.payload).event
            if code < len(KEYS) and (press := (packet.ssrc, packet.timestamp, code)) not in self._events:
                self._events.append(press)
                self.keypad.press(KEYS[code], "event")

    def _take_sound(self, packet: RtpPacket) -> None:
        if (latest := self._latest) and latest.ssrc == packet.ssrc:
            if (latest.sequence_number - packet.sequence_number) % 2**16 < _MAX_LATE_PACKETS:
                return
            skipped = (packet.timestamp - latest.timestamp - len(latest.payload)) % 2**32
            if skipped < 2**31:
                self._take_gap(min(round(skipped / FRAME_SAMPLES), PAUSE_FRAMES))
        self._latest, self._frames_without_sound = packet, 0
        self._unframed += _CODECS[packet.payload_type].decode(packet.payload)
        while len(self._unframed) >= FRAME_BYTES:
            frame = bytes(self._unframed[:FRAME_BYTES])
            del self._unframed[:FRAME_BYTES]
            for key in self._tones.feed(frame):
                self.keypad.press(key, "tone")
            self.utterances.feed(SILENCE if self._tones.held else frame)

    def _take_gap(self, frames: int) -> None:
        """A packet or two that are lost within a key's tone must not make two presses of it."""
        for _ in range(frames):
            self.utterances.skip()
            if frames > _MAX_LOST_FRAMES:
                self._tones.feed(SILENCE)


def _bound_within(host: str, ports: range) -> socket.socket:
    for port in random.SystemRandom().sample(ports, min(len(ports), _PORTS_TO_TRY)):
        with contextlib.suppress(OSError):
            return network.bound(host, port)
    raise Conflict("No port is free for the call's sound. Widen `rtpPortRange`.")
