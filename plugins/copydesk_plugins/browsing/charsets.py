"""From the bytes that a server sent to text."""

import codecs
import contextlib
import re

from copydesk import InvalidInput, decode_text

_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_DECLARED = re.compile(
    rb"""<(?:meta[^<>]*charset|\?xml[^<>]*encoding)\s*=\s*["']?\s*([\w-]+)""", re.IGNORECASE
)
# Python has other codecs, such as punycode, that no page is written in.
_OF_THE_WEB = re.compile(r"utf-(?:8|16)|ascii|iso|cp|koi8|mac-|gb|big5|euc|shift_jis|tis")
# Browsers read each of these as the wider set, and so pages use its characters.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_PYTHONS_NAMES = {"windows-874": "cp874", "windows-31j": "cp932", "x-sjis": "cp932", "iso-8859-8-i": "hebrew"}


def text_of(data: bytes, charset: str | None) -> str:
    """A byte order mark beats the header's charset, which beats the page's own."""
    codec = None if data.startswith(_MARKS) else _codec(charset) or _declared(data)
    if codec in (None, "cp1252", "utf-8"):  # These two are often a server's default, and wrong.
        with contextlib.suppress(InvalidInput):
            return decode_text(data).text
    return data.decode(codec or "utf-8-sig", errors="replace")


def _declared(data: bytes) -> str | None:
    found = _DECLARED.search(data[:16_384])
    codec = _codec(found[1].decode()) if found else None
    return "utf-8" if codec and codec.startswith("utf") else codec  # In UTF-16 it would not have been found.


def _codec(label: str | None) -> str | None:
    label = (label or "").lower()
    try:
        name = codecs.lookup(_PYTHONS_NAMES.get(label, label)).name
    except (LookupError, ValueError):
        return None
    return _WIDER.get(name, name) if _OF_THE_WEB.match(name) else None
