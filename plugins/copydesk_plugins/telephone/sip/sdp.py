"""Agreeing on how the sound travels (RFC 3264)."""

import ipaddress
import secrets
from dataclasses import dataclass

from aiosipua import MediaDescription, SdpMessage, SipMessage, build_sdp, parse_sdp, serialize_sdp

from copydesk_plugins.telephone.media.stream import OFFERED_EVENTS, Terms

CONTENT_TYPE = "application/sdp"
_LAWS = {0: "PCMU", 8: "PCMA"}
_MIRRORED = {"sendrecv": "sendrecv", "sendonly": "recvonly", "recvonly": "sendonly", "inactive": "inactive"}


@dataclass(frozen=True)
class Description:
    """The other side's offer or answer."""

    terms: Terms
    direction: str
    media: list[MediaDescription]
    chosen: MediaDescription


def description_in(message: SipMessage) -> Description | None:
    """None unless it has G.711 in plain RTP."""
    try:
        session = parse_sdp(message.text)
        return next(filter(None, (_described(session, each) for each in session.media)), None)
    except ValueError:
        return None


def _described(session: SdpMessage, media: MediaDescription) -> Description | None:
    law = next((each.payload_type for each in media.codecs if each.payload_type in _LAWS), None)
    connection = media.connection or session.connection
    is_plain_audio = (media.media, media.proto) == ("audio", "RTP/AVP") and 0 < media.port < 65536
    if law is None or connection is None or "%" in connection.address or not is_plain_audio:
        return None
    host = ipaddress.ip_address(connection.address)
    events = (c for c in media.codecs if (c.encoding_name.lower(), c.clock_rate) == ("telephone-event", 8000))
    stated = (each for level in (media, session) for each in _MIRRORED if each in level.attributes)
    direction = next(stated, "sendrecv")
    terms = Terms(
        peer=(str(host), media.port),
        law=law,
        events=next((each.payload_type for each in events), None),
        # 0.0.0.0 is how RFC 2543 put a call on hold.
        is_held=direction in ("sendonly", "inactive") or host.is_unspecified,
    )
    return Description(terms, direction, session.media, media)


class Describer:
    """Writes our side's descriptions. Their version rises only when they change."""

    def __init__(self, host: str, port: int) -> None:
        self._host = host
        self._port = port
        self._id = str(secrets.randbits(31))
        self._version = 0
        self._media: list[MediaDescription] = []

    def offer(self) -> str:
        """A later one keeps the streams that were agreed, and takes the call off hold."""
        audio = self._audio(list(_LAWS), OFFERED_EVENTS, "sendrecv")
        return self._written([audio if each.port else each for each in self._media] or [audio])

    def answer(self, offer: Description) -> str:
        audio = self._audio([offer.terms.law], offer.terms.events, _MIRRORED[offer.direction])
        return self._written([audio if each is offer.chosen else _declined(each) for each in offer.media])

    def _audio(self, laws: list[int], events: int | None, direction: str) -> MediaDescription:
        names = {law: _LAWS[law] for law in laws} | ({events: "telephone-event"} if events else {})
        attributes = {"rtpmap": [f"{number} {name}/8000" for number, name in names.items()]}
        attributes |= {"fmtp": [f"{events} 0-15"]} if events else {}
        attributes |= {"ptime": ["20"], direction: []}
        return MediaDescription("audio", self._port, formats=list(map(str, names)), attributes=attributes)

    def _written(self, media: list[MediaDescription]) -> str:
        if media != self._media:
            self._version, self._media = self._version + 1, media
        session = build_sdp(self._host, self._port, 0, _LAWS[0], session_id=self._id)
        session.origin.session_version, session.media = str(self._version), media
        return serialize_sdp(session)


def _declined(media: MediaDescription) -> MediaDescription:
    return MediaDescription(media.media, 0, media.proto, media.formats)
