"""A file's name, which is relative to the folder, as an entry's key and as a page's path."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress

from copydesk import FileFormat

_OLD_ENCODING = "cp1252"
# Python gives each byte of a name that is not UTF-8 as a surrogate, which no database stores.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_NEEDS_ESCAPE = re.compile("[\\\\\udc80-\udcff]")
_ESCAPE = re.compile(r"\\x([0-9a-f]{2})")


def key_of(name: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\x{ord(found[0]) & 0xFF:02x}", name)


def name_of(key: str) -> str:
    return _ESCAPE.sub(lambda found: bytes.fromhex(found[1]).decode(errors="surrogateescape"), key)


def path_of(name: str, file_format: FileFormat) -> str:
    """A data file keeps its suffix, so that team.yml and team.md can stand side by side."""
    stem = name.rpartition(".")[0] if file_format.holds_pages else name
    return "/" + unicodedata.normalize("NFC", _STRAY_BYTE.sub(_legible, stem))


def spellings(part: str) -> list[str]:
    """The names on disk that one part of a path may stand for, the usual one first."""
    found = [part, unicodedata.normalize("NFD", part)]
    with suppress(UnicodeEncodeError):
        old = part.encode(_OLD_ENCODING).decode(errors="surrogateescape")
        found += [old] if _STRAY_BYTE.search(old) else []
    return list(dict.fromkeys(found))


def suffix_of(name: str) -> str:
    _, dot, suffix = name.rpartition("/")[2].rpartition(".")
    return dot + suffix if dot else ""


def folders_above(name: str) -> list[str]:
    """`a/` and `a/b/` for `a/b/c.md`."""
    return [name[: slash.end()] for slash in re.finditer("/", name)]


class Formats:
    def __init__(self, formats: Iterable[FileFormat]) -> None:
        self._by_suffix = {suffix: each for each in formats for suffix in each.suffixes}

    def find(self, name: str) -> FileFormat | None:
        return self._by_suffix.get(suffix_of(name).lower())

    def suffixes(self, *, for_pages: bool) -> list[str]:
        return [suffix for suffix, each in self._by_suffix.items() if each.holds_pages == for_pages]


def _legible(stray: re.Match[str]) -> str:
    byte = ord(stray[0]) & 0xFF
    return bytes([byte]).decode(_OLD_ENCODING, "ignore") or f"%{byte:02X}"
