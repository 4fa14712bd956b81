"""Reading an export's items one at a time."""

import html
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax import SAXParseException
from xml.sax.handler import ContentHandler
from xml.sax.xmlreader import AttributesImpl

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from copydesk import InvalidInput
from copydesk_plugins.wordpress.exports.decoding import text_of
from copydesk_plugins.wordpress.exports.mending import mended, restored

MAX_DEPTH = 200
_PREFIXES = {
    "excerpt": re.compile(r"wordpress\.org/export/[\d.]+/excerpt"),
    "wp": re.compile(r"wordpress\.org/export/"),
    "content": re.compile(r"purl\.org/rss/1\.0/modules/content"),
    "dc": re.compile(r"purl\.org/dc/elements"),
}
_GROUPS = {"item", "wp:author", "wp:postmeta"}
_WANTED_META = {"_thumbnail_id", "_wp_attachment_image_alt"}
_ITEM = re.compile(r"<item[\s>]")


@dataclass
class Element:
    """The text of each child, by its name as WordPress writes it."""

    texts: dict[str, str] = field(default_factory=dict)
    terms: list[tuple[str, str]] = field(default_factory=list)
    """Each with its taxonomy first."""

    def word(self, name: str) -> str:
        return self.texts.get(name, "").strip()


class Reader(ContentHandler):
    """Prefixes are resolved here, because old exports use some that they never declare."""

    def __init__(self) -> None:
        super().__init__()
        self.channel = Element()
        self.authors: dict[str, str] = {}
        """Names by login."""
        self._items: list[Element] = []
        self._prefixes: dict[str, str] = {}
        self._open = [self.channel]
        self._depth = 0
        self._text_depth = 0  # Of the element whose text is being collected, if any.
        self._text: list[str] = []
        self._taxonomy = ""
        self._has_ended = False

    def items(self, file: Path) -> Iterator[Element]:
        """Raise `InvalidInput`, naming the line, on coming to a fault."""
        parser, pieces, lines = DefusedExpatParser(), mended(text_of(file)), 1
        parser.setContentHandler(self)
        for piece in pieces:
            try:
                parser.feed(piece)
            except DefusedXmlException as error:
                raise InvalidInput(
                    "It declares XML entities, which WordPress never does. Remove its DOCTYPE."
                ) from error
            except SAXParseException as error:
                line = error.getLineNumber() or lines
                if not self._has_ended:
                    fault = f"Line {line} is not sound XML: {error.getMessage()}."
                    raise InvalidInput(f"{fault} Correct it, or export again.") from error
                # Caches and PHP print things after the end. Only more posts would be a loss.
                rest = piece.split("\n", line - lines)[-1][error.getColumnNumber() or 0 :]
                if any(map(_ITEM.search, itertools.chain([rest], pieces))):
                    fault = f"The export ends at line {line}, but more posts follow."
                    raise InvalidInput(f"{fault} Keep each export in a file of its own.") from error
            lines += piece.count("\n")
            yield from self._items
            self._items.clear()
        if not self._has_ended:
            raise InvalidInput(
                f"It breaks off at line {lines}. Export again, a part at a time if the site is large."
            )

    def startElement(self, name: str, attrs: AttributesImpl) -> None:  # noqa: N802
        self._depth += 1
        if self._text_depth:
            if self._depth > MAX_DEPTH:
                raise InvalidInput(f"Its elements are nested more than {MAX_DEPTH} deep. Export again.")
            self._text += "<", name, *(f' {key}="{html.escape(v)}"' for key, v in attrs.items()), ">"
            return
        for key, value in attrs.items():
            if key.startswith("xmlns:"):
                usual = (prefix for prefix, address in _PREFIXES.items() if address.search(value))
                self._prefixes[key[6:]] = next(usual, key[6:])
        name = self._usual(name)
        if name in _GROUPS:
            self._open.append(Element())
        elif name not in ("rss", "channel"):
            self._text_depth, self._text = self._depth, []
            self._taxonomy = attrs.get("domain", "category")

    def characters(self, content: str) -> None:
        if self._text_depth:
            self._text.append(content)

    def endElement(self, name: str) -> None:  # noqa: N802
        depth, self._depth = self._depth, self._depth - 1
        self._has_ended = not self._depth
        if depth > self._text_depth > 0:  # Markup that should have been in a CDATA section.
            self._text.append(f"</{name}>")
        elif self._text_depth:
            self._text_depth = 0
            self._keep(self._usual(name), self._open[-1])
        elif (name := self._usual(name)) in _GROUPS:
            self._close(name, self._open.pop())

    def _keep(self, name: str, element: Element) -> None:
        if name == "category":
            element.terms.append((self._taxonomy, restored("".join(self._text))))
        elif name != "wp:comment" and name not in element.texts:
            element.texts[name] = restored("".join(self._text))

    def _close(self, name: str, element: Element) -> None:
        if name == "item":
            self._items.append(element)
        elif name == "wp:author":
            self.authors[element.word("wp:author_login")] = element.word("wp:author_display_name")
        elif (key := element.word("wp:meta_key")) in _WANTED_META:
            self._open[-1].texts.setdefault(key, element.texts.get("wp:meta_value", ""))

    def _usual(self, name: str) -> str:
        prefix, colon, rest = name.partition(":")
        return f"{self._prefixes.get(prefix, prefix)}:{rest}" if colon else name
