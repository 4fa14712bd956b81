"""A message as a tree of parts, with headers that can be read however they were written."""

import contextlib
import functools
from dataclasses import dataclass
from email.feedparser import BytesFeedParser
from email.message import Message
from email.policy import Compat32
from email.utils import getaddresses
from typing import Any

from copydesk_plugins.mail.reading.decoding import (
    decoded,
    from_base64,
    from_raw,
    header_text,
    one_line,
    with_words_decoded,
)

MAX_PARTS = 500
MAX_LINES = 1_500_000
MAX_BYTES = 75_000_000
"""A forwarded message is parsed anew, and so counts again."""
MAX_DEPTH = 30
MAX_HEADER_CHARACTERS = 20_000
MAX_PARAMETERS = 50
ENCLOSED = "enclosed/"
"""In place of `message/`, so that the parser leaves a forwarded message's bytes as they are."""

_CHUNK_BYTES = 65_536


@dataclass
class Allowance:
    """What is left for a message and all that is forwarded in it. Parsing costs by the part and the line."""

    parts: int = MAX_PARTS
    lines: int = MAX_LINES
    size: int = MAX_BYTES

    @property
    def is_spent(self) -> bool:
        return min(self.parts, self.lines, self.size) < 0


class _TooIntricate(Exception):
    pass


class _RawHeaders(Compat32):
    """The newer policies decode headers, but lose raw 8-bit text and fail on some malformed ones."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        value = value[:MAX_HEADER_CHARACTERS]
        if name.lower().startswith("content-"):  # Python goes through it again for each semicolon.
            value = ";".join(value.split(";", MAX_PARAMETERS)[:MAX_PARAMETERS])
        return value.replace("\r", "").replace("\n", "").strip()


class Part(Message):
    depth = 0

    def __init__(self) -> None:
        super().__init__(_RawHeaders())

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH:
            raise _TooIntricate
        super().attach(payload)

    def get_content_type(self) -> str:
        return super().get_content_type().split()[0].replace("message/", ENCLOSED)

    @property
    def children(self) -> list["Part"]:
        payload: Any = self.get_payload() if self.is_multipart() else []
        return list(payload)

    def parameter(self, name: str, header: str = "content-type") -> str:
        """RFC 2231's form goes first, since a plain one beside it is only a stand-in."""
        try:
            values: list[Any] = [value for key, value in self.get_params([], header) if key.lower() == name]
        except (TypeError, ValueError):  # Its pieces are misnumbered.
            return ""
        for charset, _, text in (each for each in values if isinstance(each, tuple)):
            data = text.strip('"').encode("latin-1", "surrogateescape")
            return one_line(decoded(data, charset))
        charset = None if name == "charset" else self.parameter("charset")
        return header_text(values[0], charset) if values else ""

    @functools.cached_property
    def file_name(self) -> str:
        return self.parameter("filename", "content-disposition") or self.parameter("name")

    def content(self) -> tuple[bytes, bool]:
        """Its bytes, and whether their encoding was sound."""
        encoding = self.get("content-transfer-encoding", "").lower()
        if encoding != "base64":
            data: Any = self.get_payload(decode=True)
            return data or b"", True
        del self["content-transfer-encoding"]  # Python gives up on Base64 that a mail program still reads.
        try:
            return from_base64(self.content()[0])
        finally:
            self["content-transfer-encoding"] = encoding

    def text_of(self, header: str) -> str:
        return header_text(self.get(header, ""), self._body_charset)

    def people(self, header: str) -> list[tuple[str, str]]:
        """Names and addresses. They are told apart before decoding, so that a name cannot add an address."""
        text = from_raw(", ".join(self.get_all(header, []))[:MAX_HEADER_CHARACTERS], self._body_charset)
        found = []
        with contextlib.suppress(RecursionError):
            found = [(one_line(with_words_decoded(name)), one_line(at)) for name, at in getaddresses([text])]
        found = [each for each in found if any(each)]
        return found if all("@" in at for _, at in found) and found else [(self.text_of(header), "")]

    def named(self, header: str) -> str:
        return ", ".join(map(_spelled, self.people(header)))

    def is_from(self, address: str) -> bool:
        return any(at.lower() == address.lower() for _, at in self.people("from"))

    @functools.cached_property
    def _body_charset(self) -> str | None:
        return next(filter(None, (part.parameter("charset") for part in self.walk())), None)


def parse(data: bytes, allowance: Allowance | None = None) -> tuple[Part, bool]:
    """The message, and whether that is all of it. What follows a limit, or a hopeless header, is left out."""
    left = allowance or Allowance()
    left.size -= len(data)
    parts: list[Part] = []

    def new_part() -> Part:
        left.parts -= 1
        if parts and left.parts < 0:
            raise _TooIntricate
        parts.append(Part())
        return parts[-1]

    parser = BytesFeedParser(new_part, policy=_RawHeaders())
    try:
        for start in range(0, len(data), _CHUNK_BYTES):
            parser.feed(chunk := data[start : start + _CHUNK_BYTES])
            left.lines -= max(chunk.count(b"\n"), chunk.count(b"\r"))
            if left.lines < 0:
                break
        parser.close()
    except (_TooIntricate, TypeError, ValueError):
        return parts[0], False
    return parts[0], left.lines >= 0


def _spelled(person: tuple[str, str]) -> str:
    name, address = person
    if not (name and address):
        return name or address
    is_plain = not set(name) & set('<>@,;"')
    return f"{name} <{address}>" if is_plain else '"{}" <{}>'.format(name.replace('"', "'"), address)
