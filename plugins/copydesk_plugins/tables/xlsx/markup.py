"""Small changes to XML that leave its other bytes as they are."""

import itertools
import re
from xml.sax.saxutils import escape

from .package import new_parser

_START_TAG = re.compile(rb"""<([\w.-]+:)?[\w.-]+(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ESCAPED = re.compile(r"(?:_x[0-9A-Fa-f]{4}_)+")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def start_tag(element: bytes) -> re.Match[bytes]:
    """Its one group is the prefix of the element's namespace."""
    match = _START_TAG.match(element)
    if match is None:
        raise ValueError("No element starts here.")
    return match


def with_attribute(element: bytes, name: str, value: object) -> bytes:
    """None removes it."""
    tag = start_tag(element)[0]
    new = b"" if value is None else f' {name}="{value}"'.encode()
    changed, found = re.subn(rb"""\s%b\s*=\s*(?:"[^"]*"|'[^']*')""" % name.encode(), new, tag, count=1)
    if not found:
        end = len(tag) - (2 if tag.endswith(b"/>") else 1)
        changed = tag[:end] + new + tag[end:]
    return changed + element[len(tag) :]


def children(element: bytes) -> list[tuple[dict[str, str], bytes]]:
    """Each with its attributes."""
    parser, depth = new_parser(), 0
    starts: list[tuple[dict[str, str], int]] = []

    def enter(_: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth == 2:
            starts.append((attributes, parser.CurrentByteIndex))

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1
        if depth == 0:
            starts.append(({}, parser.CurrentByteIndex))

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.Parse(element, True)
    return [(own, element[start:end]) for (own, start), (_, end) in itertools.pairwise(starts)]


def tag_named(name: str) -> re.Pattern[bytes]:
    return re.compile(rb"<(?:[\w.-]+:)?%b(?=[\s/>])[^>]*>" % name.encode())


def escaped(text: str) -> str:
    """A workbook spells what XML cannot hold as `_x000D_`."""
    return escape(_NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text))


def unescaped(text: str) -> str:
    if "_x" in text:
        text = _ESCAPED.sub(_characters, text)
    return text.replace("\r\n", "\n") if "\r" in text else text


def _characters(found: re.Match[str]) -> str:
    return bytes.fromhex(found[0].replace("_x", "").replace("_", "")).decode("utf-16-be", "replace")
