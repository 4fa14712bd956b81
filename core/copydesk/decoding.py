"""Reading a file as text, however it was saved."""

import codecs
import re
from dataclasses import dataclass

from copydesk.errors import InvalidInput

# UTF-32 comes first because its little-endian mark begins with UTF-16's.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_WINDOWS = "cp1252"
_LINE_END = re.compile(r"\r\n?|\n")
# Windows-1252 can decode almost anything. These are signs that the result would be nonsense.
_NOT_WINDOWS = re.compile(
    rb"""
      [\x00-\x08\x0e-\x19]                  # binary data
    | [\xc2\xc3][\x80-\xbf] | \xe2\x80      # UTF-8 with a stray byte in it
    | (?=[\xc0-\xff]{2})[\xa1-\xff]{6}      # another alphabet
    | \x82[\x9f-\xbf] | \x83[\x80-\xff] | [\x80-\xff]\x83     # Shift JIS
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class DecodedText:
    text: str
    encoding: str
    byte_order_mark: bytes


def decode_text(data: bytes) -> DecodedText:
    """Read UTF-8, -16, -32 or Windows-1252. For anything else, raise `InvalidInput`, naming the line."""
    mark = next(filter(data.startswith, _BYTE_ORDER_MARKS), b"")
    encoding = _BYTE_ORDER_MARKS[mark] if mark else _guess_encoding(data)
    content = data[len(mark) :]
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        raise _not_text(content[: error.start].decode(encoding)) from error
    if "\0" in text:
        raise _not_text(text.partition("\0")[0])
    return DecodedText(text, encoding, mark)


def _guess_encoding(data: bytes) -> str:
    # Without a mark, UTF-16 shows in the zero byte that goes with each ASCII character.
    even, odd = data[0:200:2], data[1:200:2]
    for encoding, high, low in ("utf-16-le", odd, even), ("utf-16-be", even, odd):
        if high.count(0) > len(high) / 2 and sum(byte < ord("\t") for byte in low) <= len(low) / 10:
            return encoding
    try:
        data.decode()
    except UnicodeDecodeError:
        return "utf-8" if _NOT_WINDOWS.search(data) else _WINDOWS
    return "utf-8"


def _not_text(before: str) -> InvalidInput:
    line = len(_LINE_END.findall(before)) + 1
    return InvalidInput(
        f"Line {line} holds binary data, or text in an unknown encoding. If it is text, save it as UTF-8."
    )
