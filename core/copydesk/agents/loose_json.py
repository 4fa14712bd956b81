"""Reading JSON as small models spell it. Only spelling is forgiven: nothing is closed, guessed or left out.

Repair libraries complete what is cut off, and trim or rewrite the text inside strings, so they do not serve.
"""

import contextlib
import json
import re
from collections.abc import Iterable
from typing import Any

CLOSERS = {'"': '"', "'": "'", "“": '”"“', "”": '”"', "‘": "’'", "`": "`"}

_QUOTE = f"[{''.join(CLOSERS)}]"
_GAP = r"(?:[\s\u200b]++|(?://|\#)[^\n]{0,500}+(?=\n)|/\*(?s:.{0,500}?)\*/)*+"
_NAME = r"[^\W\d][\w$-]{0,200}+"
_COLON = r"\s*+[:：]"
_ODD_COMMAS = ";，、"
_KEY = rf"(?:{_QUOTE}[^\n\"”]{{0,200}}?[\"'”’`]|{_NAME}){_COLON}"
_QUOTED_KEY = rf"(?={_QUOTE}){_KEY}"
_LOOSE_KEY = r'([\w$][\w$ -]{0,200}+)"?'  # It may have lost only its first quote.
_NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?"
_LITERALS = {"true": True, "false": False, "null": None, "none": None}
_SCALAR = rf"(?:{_NUMBER}|(?i:{'|'.join(_LITERALS)}))"
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "/": "/", "\\": "\\", '"': '"', "'": "'"}

BEGINNING = re.compile(
    rf"\[{{9}}|(?:\[{_GAP}){{0,8}}(?:\{{{_GAP}(?:{_QUOTE}|\}}|\\++[\"n]|{_LOOSE_KEY}(?:{_COLON}|\Z)|\Z)"
    rf"|\[{_GAP}(?:{_QUOTE}|\]|{_SCALAR}{_GAP}(?:[,\]]|\Z)|\Z))"
)
"""Tells a value from prose in brackets, such as {TITLE} or [see below]."""
MORE_MEMBERS = re.compile(rf"\s*+,\s*+{_QUOTED_KEY}")

_SKIPPED = re.compile(_GAP)
_ELISION = re.compile(r"(?://|\#|/\*)\s*+(?:\.\.\.|…)")
_BARE_KEY = re.compile(_LOOSE_KEY)
_BARE_SCALAR = re.compile(rf"{_SCALAR}(?=[\s,{_ODD_COMMAS}\]}}/#]|\Z)")
_BARE_TEXT = re.compile(
    r"(?!(?:NaN|Infinity|undefined|string|number|integer|boolean)\b)[^\W\d_][^\n,\"{}\[\]]*+"
)
_AFTER_MEMBER = re.compile(
    rf"{_GAP}(?:[\]}}]|\Z|,{_GAP}(?:[,}}]|\Z|{_KEY}|{_NAME}\"{_COLON})|(?:[{_ODD_COMMAS}]{_GAP})?{_QUOTED_KEY})"
    rf"|\s*?\n\s*+{_KEY}"
)
_AFTER_ITEM = re.compile(
    rf"{_GAP}(?:[\]}}]|\Z|,{_GAP}(?:[,.…\[\]{{]|\Z|{_QUOTE}|{_SCALAR}))|(?:[{_ODD_COMMAS}]\s*+|\s++){_QUOTE}"
)
_TRIPLE_QUOTED = re.compile(r"(\"{3}|'{3})(.*?)\1(?![\"'])", re.DOTALL)
_AFTER_KEY = re.compile("")
_STOPS = re.compile(r"\s*+(?:\Z|```|<\|)")
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\(.)", re.DOTALL)
_WINDOWS_PATH = re.compile(r"[A-Za-z]:\\[^\\]")


class CutOff(ValueError):
    """The text ends inside the value."""


class Unclosed(CutOff):
    """None of a string's quotes is followed by what should follow its end."""


class Malformed(ValueError):
    """What was meant cannot be known."""


def object_of(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A key that comes again is how two items run together. Keeping the last would lose the first."""
    members: dict[str, Any] = {}
    for key, value in pairs:
        if members.setdefault(key, value) is not value and members[key] != value:
            raise Malformed(f"It gives {key[:50]!r} twice.")
    return members


def read_value(text: str, start: int) -> tuple[Any, int]:
    """The object or array that begins there, and where it ends."""
    reader = _Reader(text, start)
    return reader.value(_AFTER_ITEM), reader.at


def string_end(text: str, start: int, followed_by: re.Pattern[str]) -> int:
    """Where the quote at `start` is closed. One that is not followed by what should follow is text."""
    opener, quoting, failure = text[start], False, CutOff
    for mark in re.compile(rf"\\.|[{opener}{CLOSERS[opener]}]", re.DOTALL).finditer(text, start + 1):
        at = mark.start()
        if mark[0][0] == "\\":
            continue
        failure = Unclosed
        if quoting:
            quoting = text[at - 1].isalnum() and text[at + 1 : at + 2].isalpha()  # An apostrophe.
        elif mark[0] in CLOSERS[opener] and followed_by.match(text, at + 1):
            return at
        else:
            opens = at == start + 1 or text[at - 1] in " \n([{=:,"
            quoting = opens and not (opener == "'" and text[at + 1 : at + 2].isdigit())  # The '90s.
    raise failure


def unescaped(raw: str) -> str:
    """A backslash that begins no escape stands for itself."""
    if _WINDOWS_PATH.match(raw):
        return raw
    return _ESCAPE.sub(lambda m: _ESCAPES.get(m[1], m[0]) if m[1] else json.loads(f'"{m[0]}"'), raw)


class _Reader:
    def __init__(self, text: str, at: int) -> None:
        self._text = text
        self.at = at

    def value(self, followed_by: re.Pattern[str]) -> Any:
        first = self._peek()
        if first == "{":
            return self._object()
        if first == "[":
            return self._array()
        if first in CLOSERS:
            return self._string(followed_by)
        if word := self._take(_BARE_SCALAR):
            return _scalar(word)
        if followed_by is _AFTER_MEMBER and (word := self._take(_BARE_TEXT)):
            return word.rstrip()
        raise self._expected("a value")

    def _object(self) -> dict[str, Any]:
        self.at += 1
        pairs = []
        while self._has_more("}"):
            key = self._string(_AFTER_KEY) if self._peek() in CLOSERS else self._take(_BARE_KEY).rstrip(' "')
            if self._peek() not in ":：":
                raise self._expected("a key and a colon")
            self.at += 1
            pairs.append((key, self.value(_AFTER_MEMBER)))
        return object_of(pairs)

    def _array(self) -> list[Any]:
        self.at += 1
        items = []
        while self._has_more("]"):
            items.append(self.value(_AFTER_ITEM))
        return items

    def _has_more(self, closer: str) -> bool:
        while (mark := self._peek()) in f",{_ODD_COMMAS}":
            self.at += 1
        self.at += mark == closer
        return mark != closer

    def _string(self, followed_by: re.Pattern[str]) -> str:
        if triple := _TRIPLE_QUOTED.match(self._text, self.at):
            self.at = triple.end()
            return unescaped(triple[2])
        start, end = self.at, string_end(self._text, self.at, followed_by)
        self.at = end + 1
        return unescaped(self._text[start + 1 : end])

    def _peek(self) -> str:
        if _ELISION.search(self._take(_SKIPPED)):
            raise Malformed("A comment stands for a part that was left out.")
        if _STOPS.match(self._text, self.at):
            raise CutOff
        return self._text[self.at]

    def _take(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self._text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def _expected(self, what: str) -> Malformed:
        return Malformed(f"Expected {what} at {self._text[self.at : self.at + 30]!r}.")


def _scalar(word: str) -> Any:
    if word.lower() in _LITERALS:
        return _LITERALS[word.lower()]
    if re.match(r"0\d", word):  # A code, such as 007.
        return word
    with contextlib.suppress(ValueError):
        return int(word)
    return float(word)
