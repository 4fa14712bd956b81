"""JSON text as .NET writes it."""

import dataclasses
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

_ESCAPED = re.compile(r"""[^ -~]|["&'+<>`\\]""")
_SHORT_ESCAPES = {"\b": r"\b", "\t": r"\t", "\n": r"\n", "\f": r"\f", "\r": r"\r", "\\": r"\\"}


class Fields(dict[str, Any]):
    """An object whose keys a file may spell in any case. In a plain dict, case matters."""

    synonyms: Mapping[str, str] = {}
    """The key that each other name stands for, both in lower case."""


@dataclass(frozen=True)
class Embedded:
    """An object that is written as a string of JSON."""

    fields: Fields


@dataclass(frozen=True)
class Style:
    line_start: str = "\n"
    """The line end and the margin before the value's line. Empty keeps the value on one line."""
    indent: str = "  "
    space: str = " "
    """What follows a colon, and a comma within a line."""

    def deeper(self) -> "Style":
        return (
            dataclasses.replace(self, line_start=self.line_start + self.indent) if self.line_start else self
        )


INDENTED = Style()
COMPACT = Style(line_start="", space="")


def render(value: Any, style: Style = INDENTED) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, Embedded):
        return quote(render(value.fields, COMPACT))
    if isinstance(value, dict):
        inner = style.deeper()
        members = [f"{quote(key)}:{style.space}{render(part, inner)}" for key, part in value.items()]
        return "{" + _joined(members, style) + "}"
    if isinstance(value, list):
        inner = style.deeper()
        return "[" + _joined([render(part, inner) for part in value], style) + "]"
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    return repr(value).removesuffix(".0").upper()


def quote(text: str) -> str:
    return f'"{_ESCAPED.sub(_escape, text)}"'


def _escape(match: re.Match[str]) -> str:
    if short := _SHORT_ESCAPES.get(match[0]):
        return short
    units = match[0].encode("utf-16-be", "surrogatepass").hex(" ", 2).upper().split()
    return "".join(f"\\u{unit}" for unit in units)


def _joined(parts: list[str], style: Style) -> str:
    if not parts:
        return ""
    line_start = style.deeper().line_start
    return line_start + f",{line_start or style.space}".join(parts) + style.line_start
