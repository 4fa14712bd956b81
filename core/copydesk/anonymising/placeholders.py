"""What stands in for a hidden value, such as `NAME_482913`.

Its digits come from a keyed hash of the value, so it is the same in every call and nothing need be stored.
It has no brackets for a model to drop or for Markdown to read, and fits in a path, a key or a tool's name.
"""

import collections
import hmac
import itertools
import re
from typing import Literal, NamedTuple, cast, get_args

from copydesk.anonymising.spelling import escaped
from copydesk.errors import ModelError

Kind = Literal["NAME", "EMAIL", "PHONE", "IBAN", "CARD", "ID", "SECRET", "IP", "ADDRESS", "DOB", "TERM"]
DIGITS = 6
MAX_VALUES = 100_000

_JOINT = r"\\{0,2}_|[ -]"
_WRITTEN = re.compile(rf"({'|'.join(get_args(Kind))})({_JOINT}|)([0-9]++)", re.IGNORECASE | re.ASCII)
_UNFINISHED = re.compile(rf"([a-z]+)(?:(\\{{1,2}})|({_JOINT}|)([0-9]*))", re.IGNORECASE | re.ASCII)
_NAME_GAPS = ("", " ", "-", "_")
_LONGEST = max(map(len, get_args(Kind))) + len(r"\\_") + DIGITS


class Span(NamedTuple):
    start: int
    end: int
    kind: Kind


class Placeholders:
    """Those of one request. A reply can therefore bring back nothing that its request did not hold."""

    def __init__(self, key: bytes) -> None:
        self.values: dict[str, str] = {}
        self.invented: set[str] = set()
        """What replies held that looks like a placeholder, and is neither one nor in the request."""
        self._key = key
        self._issued: dict[str, str] = {}
        self._lookalikes: set[str] = set()
        self._beginnings: set[str] = set()

    @property
    def counts(self) -> dict[str, int]:
        return dict(collections.Counter(each.partition("_")[0].lower() for each in self.values))

    def avoid_those_in(self, text: str) -> None:
        """Call it for every text before any placeholder is issued."""
        self._lookalikes.update(map(_canonical, _WRITTEN.finditer(text)))

    def issue(self, kind: Kind, value: str) -> str:
        if value not in self._issued:
            if len(self._issued) == MAX_VALUES:
                raise ModelError(
                    f"The request holds more than {MAX_VALUES:,} names and identifiers. Send less at a time.",
                    code="too_long",
                )
            offers = (self._numbered(kind, value, attempt) for attempt in itertools.count())
            free = next(each for each in offers if each not in self.values and each not in self._lookalikes)
            self._issued[value], self.values[free] = free, value
            self._beginnings.update(free[:length] for length in range(1, len(free) + 1))
        return self._issued[value]

    def restore(self, text: str, *, in_json: bool = False) -> str:
        def value_of(written: re.Match[str]) -> str:
            value = self.values.get(_canonical(written))
            return written[0] if value is None else escaped(value) if in_json else value

        return _WRITTEN.sub(value_of, text)

    def values_in(self, text: str) -> dict[str, Kind]:
        """What `restore` puts back. Words of a name that stand together come as one value."""
        found: list[tuple[str, Kind]] = []
        name_end = None
        for written in _WRITTEN.finditer(text):
            if value := self.values.get(_canonical(written)):
                kind = cast(Kind, written[1].upper())
                if kind == "NAME" and name_end is not None and text[name_end : written.start()] in _NAME_GAPS:
                    value = f"{found.pop()[0]} {value}"
                found.append((value, kind))
                name_end = written.end() if kind == "NAME" else None
        return dict(found)

    def note_inventions(self, text: str) -> None:
        for written in _WRITTEN.finditer(text):
            kind, joint, digits = written.groups()
            stands_alone = kind.isupper() and text[written.start() - 1 : written.start()] != "_"
            is_meant = "_" in joint and (stands_alone or abs(len(digits) - DIGITS) <= 1)
            name = _canonical(written)
            if is_meant and name not in self.values and name not in self._lookalikes:
                self.invented.add(name)

    def settled(self, text: str) -> int:
        """The length of the beginning that no further text could make part of a placeholder."""
        for start in range(max(len(text) - _LONGEST, 0), len(text)):
            if text[start].upper() in self._beginnings and (tail := _UNFINISHED.fullmatch(text, start)):
                letters, backslashes, joint, digits = tail.groups()
                rest = f"_{digits or ''}" if backslashes or joint or digits else ""
                if letters.upper() + rest in self._beginnings:
                    return start
        return len(text)

    def _numbered(self, kind: Kind, value: str, attempt: int) -> str:
        digest = hmac.digest(self._key, f"{attempt} {value}".encode(errors="surrogatepass"), "sha256")
        least = 10 ** (DIGITS - 1)  # A model may drop a leading zero.
        return f"{kind}_{least + int.from_bytes(digest[:8]) % (9 * least)}"


def _canonical(written: re.Match[str]) -> str:
    return f"{written[1].upper()}_{written[3]}"
