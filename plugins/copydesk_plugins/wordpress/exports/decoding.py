"""Reading a file that may be larger than memory as text, however it was saved."""

import codecs
import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from copydesk import InvalidInput, decode_text

CHUNK_BYTES = 1 << 20
_DECLARED = re.compile(rb"<\?xml[^>]*encoding=[\"']([\w-]+)")
_CONTROLS = bytes(set(range(32)) - set(b"\r\n"))


def text_of(file: Path) -> Iterator[str]:
    """In pieces that end just after a `>`, so that no entity or CDATA mark is cut in two."""
    held: list[str] = []
    for text in _decoded(file):
        whole, mark, rest = text.rpartition(">")
        if mark:
            yield "".join([*held, whole, mark])
            held = []
        held.append(rest)
    yield "".join(held)


def _decoded(file: Path) -> Iterator[str]:
    encoding, is_guess = _encoding(file)
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    for chunk in _chunks(file):
        try:
            text = decoder.decode(chunk)  # A character cut off at the very end is found as truncation.
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(encoding, "ignore").count("\n")
            raise InvalidInput(
                f"Line {line} holds bytes that are not {encoding}, as the rest is. Correct or remove them."
            ) from error
        if is_guess:
            _refuse_other_alphabets(chunk, line)
        line += text.count("\n")
        yield text


def _chunks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        while chunk := stream.read(CHUNK_BYTES):
            yield chunk


def _encoding(file: Path) -> tuple[str, bool]:
    """And whether it is a guess. The bytes count for more than the declaration, which is often wrong."""
    with file.open("rb") as stream:
        head = stream.read(4096)
    with contextlib.suppress(InvalidInput):
        if (start := decode_text(head[:16])).encoding.startswith(("utf-16", "utf-32")):
            return start.encoding, False
    if _is_mostly_utf8(file):
        return "utf-8", False
    with contextlib.suppress(LookupError, UnicodeError):
        name = codecs.lookup(found[1].decode()).name if (found := _DECLARED.search(head)) else "utf-8"
        # What is called Latin-1 has Windows' quotes and dashes in it.
        if not name.startswith(("utf", "ascii")) and name != "iso8859-1" and b"<a>".decode(name) == "<a>":
            return name, False
    return "cp1252", True


def _is_mostly_utf8(file: Path) -> bool:
    decoder, sound, broken = codecs.getincrementaldecoder("utf-8")("replace"), 0, 0
    for chunk in _chunks(file):
        text = decoder.decode(chunk)
        faults = text.count("\ufffd") - chunk.count("\ufffd".encode())
        broken += faults
        sound += len(text) - len(text.encode("ascii", "ignore")) - faults
    return not broken or sound > broken


def _refuse_other_alphabets(chunk: bytes, line: int) -> None:
    """Windows-1252 can decode almost anything, and `decode_text` knows when the result is nonsense."""
    try:
        decode_text(chunk.translate(None, _CONTROLS))
    except InvalidInput:
        decode_text(b"\n" * (line - 1) + chunk.translate(None, _CONTROLS))  # Again, to name the right line.
