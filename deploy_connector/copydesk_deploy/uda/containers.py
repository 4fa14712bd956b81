"""Taking the text of a JSON object or array apart, so that it goes back together byte for byte."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from copydesk_deploy.uda.rendering import Style, quote

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(_STRING + r"|[][{},]")
_LABEL = re.compile(_STRING + r"\s*:\s*")
_LINE_START = re.compile(r"\r?\n[ \t]*\Z")


@dataclass(eq=False)
class Item:
    text: str
    """The value, as the file spells it."""
    key: str = ""
    label: str = ""
    """The key and its colon, as the file spells them."""
    lead: str | None = None
    """The white space before it. None takes that of its neighbours."""
    trail: str = ""


class Container:
    """The text must be valid JSON, with or without white space and a BOM around it."""

    def __init__(self, text: str, outer: Style) -> None:
        start = len(text) - len(text.lstrip("\ufeff \t\r\n")) + 1
        end = len(text.rstrip()) - 1
        self._opening, self._closing = text[:start], text[end:]
        self._is_object = text[end] == "}"
        self.items = [self._item(part) for part in _parts(text[start:end])]
        if self.items:
            first, last = self.items[0], self.items[-1]
            self._first_lead, self._last_trail = first.lead or "", last.trail
            first.lead, last.trail = None, ""
            self.style = self._style_of_items(outer)
        else:
            self.style = outer.deeper()
            self._first_lead, self._last_trail = self.style.line_start, outer.line_start

    def add(self, position: int, key: str, text: str) -> None:
        self.items.insert(position, Item(text, key, f"{quote(key)}:{self.style.space}"))

    def text(self) -> str:
        gap = self.style.line_start or self.style.space
        body = ",".join(
            (self._first_lead if number == 0 else gap if item.lead is None else item.lead)
            + f"{item.label}{item.text}{item.trail}"
            for number, item in enumerate(self.items)
        )
        return self._opening + (body and body + self._last_trail) + self._closing

    def _item(self, part: str) -> Item:
        content = part.strip()
        lead, trail = part[: len(part) - len(part.lstrip())], part[len(part.rstrip()) :]
        if self._is_object and (label := _LABEL.match(content)):
            key = json.loads(label[0].rstrip().removesuffix(":"))
            return Item(content[label.end() :], key, label[0], lead, trail)
        return Item(content, lead=lead, trail=trail)

    def _style_of_items(self, outer: Style) -> Style:
        space = " " * self.items[0].label.endswith(" ") if self._is_object else outer.space
        line_start = _LINE_START.search(self._first_lead)
        if line_start is None:
            return Style("", outer.indent, space)
        indent = line_start[0].lstrip("\r\n").removeprefix(outer.line_start.lstrip("\r\n"))
        return Style(line_start[0], indent, space)


def _parts(body: str) -> Iterator[str]:
    """Split at the commas that are not inside a value."""
    depth = start = 0
    for token in _TOKEN.finditer(body):
        if token[0] in ("[", "{"):
            depth += 1
        elif token[0] in ("]", "}"):
            depth -= 1
        elif token[0] == "," and depth == 0:
            yield body[start : token.start()]
            start = token.end()
    if body.strip():
        yield body[start:]
