"""A telephone on loopback that a test works by hand. It shares no SIP or RTP code with the product.

home.set_up(plugin=QUICK_SPEECH)
...
assert try_pin(port, "1111") == "wrong"
"""

import contextlib
import itertools
import re
import select
import socket
import struct
import threading
from pathlib import Path
from uuid import uuid4

from aiortp import get_codec

from copydesk_plugins.telephone.talk.prompts import PROMPTS
from support import telephone_speech
from support.services import until
from support.telephone_wire import KEYS, Message, silence, tone_of

QUICK_SPEECH = Path(telephone_speech.__file__).read_text()
SAYS = PROMPTS["en"]


def try_pin(port, digits):
    """Call a site with `QUICK_SPEECH` and key one attempt: `admitted`, `wrong`, or `locked` and cut off."""
    verdicts = {SAYS.greeting: "admitted", SAYS.wrong_pin: "wrong", SAYS.locked: "locked"}
    with Phone(port) as phone:
        assert phone.call().status == 200
        if (said := phone.next_sentence()) == SAYS.pin:
            phone.press(digits)
            said = phone.next_sentence()
        if said == SAYS.locked:
            phone.expect("BYE")
        else:
            phone.hang_up()
        return verdicts[said]


def free_udp_port():
    with _bound("127.0.0.1") as probe:
        return probe.getsockname()[1]


class Phone:
    def __init__(self, port, host="127.0.0.1", laws="0 8"):
        self.line, self.host, self.laws = ("127.0.0.1", port), host, laws
        self.sip, self.rtp = _bound(host), _bound(host)
        self.address = "{}:{}".format(*self.sip.getsockname())
        self.messages, self.packets, self.sound = [], [], bytearray()
        self.answers_bye, self.events = True, 96
        self._numbers, self._sequence, self._timestamp = itertools.count(1), itertools.count(65_500), 0
        self._taken, self._sentences_taken, self._is_open = [], 0, True
        self.forget_call()
        self._listening = threading.Thread(target=self._listen)
        self._listening.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._is_open = False
        self._listening.join()
        self.sip.close()
        self.rtp.close()

    def forget_call(self):
        self.call_id, self.ours, self.theirs = (
            uuid4().hex,
            "<sip:ann@127.0.0.1>;tag=a",
            "<sip:desk@127.0.0.1>",
        )

    def offer(self, direction="sendrecv"):
        return (
            f"v=0\r\no=- 1 1 IN IP4 {self.host}\r\ns=-\r\nc=IN IP4 {self.host}\r\nt=0 0\r\n"
            f"m=audio {self.rtp.getsockname()[1]} RTP/AVP {self.laws} 96\r\n"
            f"a=rtpmap:96 telephone-event/8000\r\na={direction}\r\n"
        )

    def send(self, method, body="", *, like=None, **headers):
        """Returns what was sent. `like` is the request whose branch and number it takes."""
        number = like["CSeq"].split()[0] if like else next(self._numbers)
        usual = {
            "Via": like["Via"] if like else f"SIP/2.0/UDP {self.address};rport;branch=z9hG4bK{uuid4().hex}",
            "From": self.ours,
            "To": self.theirs,
            "Call-ID": self.call_id,
            "CSeq": f"{number} {method}",
            "Contact": f"<sip:ann@{self.address}>",
        }
        return self._write(f"{method} sip:desk@127.0.0.1 SIP/2.0", usual, headers, body)

    def respond(self, request, status, body="", **headers):
        usual = {name: request[name] for name in ("Via", "From", "To", "Call-ID", "CSeq")}
        usual["To"] += "" if "tag=" in usual["To"] else ";tag=a"
        return self._write(f"SIP/2.0 {status} Words", usual, headers, body)

    def repeat(self, message):
        self.sip.sendto(message.data, self.line)

    def expect(self, method):
        """The next request of that kind, other than a repeat."""

        def new():
            return next((m for m in self.messages if m.method == method and m.lines not in self._taken), None)

        self._taken.append((request := until(new)).lines)
        return request

    def responses(self, request):
        ours = request["Call-ID"], request["CSeq"]
        return [each for each in self.messages if each.status and (each["Call-ID"], each["CSeq"]) == ours]

    def final(self, request):
        return until(lambda: next((each for each in self.responses(request) if each.status >= 200), None))

    def ask(self, method, body="", **headers):
        return self.final(self.send(method, body, **headers))

    def invite(self, body=None, answer="", **headers):
        """The final response, which it acknowledges."""
        invite = self.send("INVITE", self.offer() if body is None else body, **headers)
        response = self.final(invite)
        if response.status == 200:
            self.theirs = response["To"]
            self.take_media(response)
        self.send("ACK", answer, like=invite, To=response["To"])
        return response

    def call(self, body=None, **options):
        self.forget_call()
        self._sentences_taken = len(self.sentences)
        return self.invite(body, **options)

    def pick_up(self, invite, **headers):
        self.take_media(invite)
        self.call_id, self.ours, self.theirs = invite["Call-ID"], f"{invite['To']};tag=a", invite["From"]
        return self.respond(invite, 200, self.offer(), Contact=f"<sip:ann@{self.address}>", **headers)

    def hang_up(self):
        assert self.ask("BYE").status == 200

    def take_media(self, message):
        self.media = "127.0.0.1", int(re.search(r"m=audio (\d+)", message.body)[1])

    def packet(self, kind, payload):
        return struct.pack("!BBHII", 0x80, kind, next(self._sequence) % 2**16, self._timestamp, 7) + payload

    def play(self, samples):
        """All at once, so that a busy machine cannot put a pause into it."""
        law, packets = int(self.laws.split()[0]), []
        for start in range(0, len(samples), 2400):
            payload = get_codec(law).encode(samples[start : start + 2400])
            packets.append(self.packet(law, payload))
            self._timestamp += len(payload)
        for packet in packets:
            self.rtp.sendto(packet, self.media)

    def lose(self, seconds):
        """As if a packet with so much sound never arrived."""
        next(self._sequence)
        self._timestamp += round(8000 * seconds)

    def say(self, text):
        self.play(telephone_speech.sound_of(text) + silence(0.52))

    def press(self, keys, ways=("event",)):
        for key in keys:
            if "event" in ways:
                for flags in (0, 0, 0x80, 0x80, 0x80):
                    self.rtp.sendto(
                        self.packet(self.events, struct.pack("!BBH", KEYS.index(key), flags, 480)), self.media
                    )
            if "info" in ways:
                self.ask("INFO", f"Signal={key}\r\nDuration=60\r\n", Content_Type="application/dtmf-relay")
            if "tone" in ways:
                self.play(tone_of(key) + silence(0.06))
            else:
                self._timestamp += 960

    @property
    def sentences(self):
        return telephone_speech.texts_in(bytes(self.sound))

    def next_sentence(self):
        until(lambda: len(self.sentences) > self._sentences_taken)
        self._sentences_taken += 1
        return self.sentences[self._sentences_taken - 1]

    def _write(self, first, usual, headers, body):
        usual |= {"Content-Type": "application/sdp"} if body else {}
        usual |= {name.replace("_", "-"): value for name, value in headers.items()}
        lines = [
            first,
            *(f"{name}: {value}" for name, value in usual.items()),
            f"Content-Length: {len(body)}",
        ]
        message = Message(data := "\r\n".join([*lines, "", body]).encode())
        message.data = data
        self.repeat(message)
        return message

    def _listen(self):
        while self._is_open:
            for ready in select.select([self.sip, self.rtp], [], [], 0.02)[0]:
                data = ready.recv(65_535)
                if ready is self.rtp:
                    self.packets.append(data)
                    self.sound += get_codec(data[1] & 0x7F).decode(data[12:])
                    continue
                with contextlib.suppress(ValueError):
                    message = Message(data)
                    if message.method == "BYE" and self.answers_bye:
                        self.respond(message, 200)
                    self.messages.append(message)


def _bound(host):
    udp = socket.socket(type=socket.SOCK_DGRAM)
    udp.bind((host, 0))
    return udp
