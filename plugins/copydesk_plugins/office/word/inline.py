"""Runs of text, with their emphasis and links."""

import copy
import re
import unicodedata
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from docx.opc.constants import RELATIONSHIP_TYPE
from markdown_it.tree import SyntaxTreeNode

from ..dialect import BARE_ADDRESS, BREAK, SCHEMES, picture_path
from .document import Document
from .drawings import picture_run
from .markup import Element, R, drop, properties, put, w

MAX_ADDRESS = 2_000

_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
_MARKS = {"strong": ("b", "bCs"), "em": ("i", "iCs"), "s": ("strike",)}
_WRAPPED_LINE = 60


def run(text: str, look: Element = None) -> Element:
    made = w("r", copy.deepcopy(look) if look is not None and len(look) else None)
    if is_right_to_left(text):
        put(properties(made), w("rtl"))
    for part in filter(None, re.split("([\t\n])", text)):
        made.append(w({"\t": "tab", "\n": "br"}.get(part, "t")))
        if part not in "\t\n":
            made[-1].text = part
            made[-1].set(_SPACE, "preserve")
    return made


def is_right_to_left(text: str) -> bool:
    directions = (each for each in map(unicodedata.bidirectional, text) if each in ("L", "R", "AL"))
    return next(directions, "L") != "L"


def hyperlink(document: Document, address: str) -> Element:
    """An empty link, or None if the address is not one that is safe to click."""
    if not address.lower().startswith(SCHEMES) or len(address) > MAX_ADDRESS:
        return None
    target = quote(address, safe="%/:?#[]@!$&'()*+,;=")
    link = w("hyperlink")
    link.set(f"{R}id", document.main.relate_to(target, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
    return link


def plain(node: SyntaxTreeNode) -> str:
    texts = ("text", "text_special", "code_inline")
    return "".join(
        each.content if each.type in texts else " " * ("break" in each.type) for each in node.walk()
    )


class Inline:
    def __init__(self, document: Document, room: tuple[int, int], bookmarks: dict[str, str]) -> None:
        """`room` is for a picture, in twips. `bookmarks` are by the fragment that links to them."""
        self._document = document
        self._room = room
        self._bookmarks = bookmarks

    def runs(
        self, nodes: Sequence[SyntaxTreeNode], look: Element, *, in_link: bool = False
    ) -> Iterator[Element]:
        for node in nodes:
            match node.type:
                case "strong" | "em" | "s":
                    marked = copy.deepcopy(look)
                    for name in _MARKS[node.type]:
                        put(marked, w(name))
                    yield from self.runs(node.children, marked, in_link=in_link)
                case "code_inline":
                    yield run(node.content, self._styled(look, "Inline Code"))
                case "softbreak" | "hardbreak":
                    yield run("\n" if node.type == "hardbreak" or _ends_a_line(node) else " ", look)
                case "image":
                    yield picture_run(self._document, picture_path(node), plain(node), self._room)
                case "link":
                    yield from self._link(node, look)
                case _:
                    yield from self._text(BREAK.sub("\n", node.content), look, in_link=in_link)

    def _text(self, text: str, look: Element, *, in_link: bool) -> Iterator[Element]:
        for index, part in enumerate([text] if in_link else BARE_ADDRESS.split(text)):
            if index % 2 and (link := hyperlink(self._document, part)) is not None:
                link.append(run(part, self._styled(look, "Hyperlink")))
                yield link
            elif part:
                yield run(part, look)

    def _link(self, node: SyntaxTreeNode, look: Element) -> Iterator[Element]:
        address = str(node.attrs["href"])
        bookmark = self._bookmarks.get(address.lower())
        link = w("hyperlink", anchor=bookmark) if bookmark else hyperlink(self._document, address)
        if link is None:
            self._document.warn(
                f"{address[:100]!r} is not linked. A link needs {', '.join(SCHEMES)} or a #heading."
            )
            yield from self.runs(node.children, look, in_link=True)
        else:
            link.extend(self.runs(node.children, self._styled(look, "Hyperlink"), in_link=True))
            yield link

    def _styled(self, look: Element, style: str) -> Element:
        styled = copy.deepcopy(look)
        drop(styled, "color" if style == "Hyperlink" else "rFonts")
        put(styled, w("rStyle", val=self._document.styles.needed(style)))
        return styled


def _ends_a_line(node: SyntaxTreeNode) -> bool:
    """Wrapped prose flows on. Short lines, as in an address, and `**Label:**` lines stay lines."""
    length, earlier = 0, node.previous_sibling
    while earlier and "break" not in earlier.type:
        length += len(plain(earlier))
        earlier = earlier.previous_sibling
    later = node.next_sibling
    if later and later.type == "text" and not later.content:
        later = later.next_sibling
    return length < _WRAPPED_LINE or (later is not None and later.type == "strong")
