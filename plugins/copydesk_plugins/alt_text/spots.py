"""Finding the images in a text that lack alt text, and writing it in."""

import functools
import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from copydesk import unescape_html

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_IMAGE = re.compile(
    r"!\[(?P<blank>[ \t]*+)\](?=[(\[])|<img(?P<attributes>(?:\s++[^\s=<>\"']++(?:\s*+=\s*+"
    r"(?:\"[^\"]*+\"|'[^']*+'|[^\s<>\"']++))?)*+)\s*+/?>",
    re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"([^\s=]+)(?:\s*=\s*(\"[^\"]*\"|'[^']*'|\S+))?")
_NOT_SHOWN = re.compile(
    r"<!--.*?(?:-->|\Z)|<(pre|code|script|style|textarea)\b.*?(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE
)
_MARK = "\ue000"
# As entities, these cannot end an attribute or a link, split a table's cell, or open a template's tag.
_ENTITIES = {ord(sign): f"&#{ord(sign)};" for sign in "[]{}|\\`*_"} | {ord('"'): "&quot;"}


@dataclass(frozen=True)
class Spot:
    """The place of an image's alt text."""

    start: int
    end: int
    pattern: str
    """What replaces it, with `{}` for the words."""
    source: str = ""


def spots_in(text: str) -> list[Spot]:
    """Rendering tells a real image from one that is quoted as code, and follows references."""
    found = list(_candidates(text))
    if not found:
        return []
    marked = with_alt_texts(text, {spot: f"{_MARK}{number}" for number, spot in enumerate(found)})
    shown = _IMAGE.finditer(_NOT_SHOWN.sub("", _markdown().render(marked)))
    sources = {
        given.get("alt"): given.get("src", "")
        for tag in shown
        for given in [_values(tag["attributes"] or "")]
    }
    return [
        Spot(spot.start, spot.end, spot.pattern, source)
        for number, spot in enumerate(found)
        if (source := sources.get(f"{_MARK}{number}"))
    ]


def with_alt_texts(text: str, written: Mapping[Spot, str]) -> str:
    parts, position = [], 0
    for spot in sorted(written, key=lambda spot: spot.start):
        words = html.escape(written[spot], quote=False).translate(_ENTITIES)
        parts += [text[position : spot.start], spot.pattern.format(words)]
        position = spot.end
    return "".join([*parts, text[position:]])


def _candidates(text: str) -> Iterator[Spot]:
    for image in _IMAGE.finditer(text):
        if image["blank"] is not None:
            yield Spot(*image.span("blank"), "{}")
            continue
        given, (start, end) = _values(image["attributes"]), image.span("attributes")
        is_decoration = given.get("role") in ("presentation", "none") or given.get("aria-hidden") == "true"
        if not is_decoration and not given.get("alt", "").strip():
            empty = [each for each in _ATTRIBUTE.finditer(text, start, end) if each[1].lower() == "alt"]
            yield Spot(*empty[0].span(), 'alt="{}"') if empty else Spot(start, start, ' alt="{}"')


def _values(attributes: str) -> dict[str, str]:
    return {name.lower(): unescape_html(value.strip("\"'")) for name, value in _ATTRIBUTE.findall(attributes)}


@functools.cache
def _markdown() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")
