"""An open Word file."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE

from copydesk import InvalidInput

from ..files import Pictures
from ..runs import W, text_of
from .archive import Archive
from .markup import Element, children, drop, find, is_on, number, remove, value, w
from .numbering import Numbering
from .styles import Styles


class Document:
    def __init__(self, path: str, data: bytes, pictures: Pictures | None = None) -> None:
        self.archive = Archive(path, data)
        self.main = self.archive.main
        self.body = find(self.main.element, "body")
        if self.body is None:
            raise InvalidInput(f"{path} is damaged: it has no text. Save it again.")
        self.pictures = pictures or {}
        self._warnings: dict[str, None] = {}
        self._controls = {control: _text_in(control) for control in self.everywhere("sdt")}

    @functools.cached_property
    def styles(self) -> Styles:
        return Styles(self.main.styles.element, self.body)

    @functools.cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.main, self.styles)

    @functools.cached_property
    def ids(self) -> Iterator[int]:
        """For new drawings and bookmarks."""
        taken = (
            key for part in self.archive.stories for key in part.element.xpath("//@*[local-name() = 'id']")
        )
        return itertools.count(max((key for key in map(number, taken) if key < 10**8), default=0) + 1)

    @property
    def blocks(self) -> list[Element]:
        return children(self.body, "p", "tbl")

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings)

    @property
    def sections(self) -> list[Element]:
        if find(self.body, "sectPr") is None:
            self.body.append(w("sectPr"))
        return [
            *filter(_is_something, (find(each, "pPr/sectPr") for each in self.blocks)),
            find(self.body, "sectPr"),
        ]

    def warn(self, warning: str) -> None:
        self._warnings[warning] = None

    def related(self, kind: str) -> Any:
        """The main part's part of that kind, or None. python-docx would make one."""
        found = (each for each in self.main.rels.values() if each.reltype == kind and not each.is_external)
        return next((each.target_part for each in found), None)

    def setting(self, name: str) -> Element:
        part = self.related(RELATIONSHIP_TYPE.SETTINGS)
        return find(part.element, name) if part and is_on(part.element, name) else None

    def everywhere(self, name: str) -> list[Element]:
        """Elements of that kind in the body, headers, footers and notes."""
        return [each for part in self.archive.stories for each in part.element.iter(W + name)]

    def saved(self, main_type: str = "") -> bytes:
        for control, text in self._controls.items():
            if _text_in(control) != text and find(control, "sdtPr") is not None:
                self._keep_text_of(control)
        if self.archive.was_strict:
            self.warn("The file was Strict Open XML, and is now in Word's ordinary format.")
        if self.archive.is_signed:
            self.warn("The file's digital signature is no longer valid.")
        return self.archive.saved(main_type)

    def _keep_text_of(self, control: Element) -> None:
        """Word would take the new text for a prompt, or fetch the old one again from where it is bound."""
        settings = find(control, "sdtPr")
        drop(settings, "showingPlcHdr")
        for binding in settings.findall("{*}dataBinding"):
            remove(binding)
            self.warn("A content control with changed text is no longer tied to the property that filled it.")


def text_width(section: Element) -> int:
    """Of a column, in twips."""
    margins = sum(number(value(section, "pgMar", side), 1440) for side in ("left", "right"))
    width = number(value(section, "pgSz", "w"), 12240) - margins - number(value(section, "pgMar", "gutter"))
    columns = max(number(value(section, "cols", "num")), 1)
    return max((width - (columns - 1) * number(value(section, "cols", "space"), 720)) // columns, 1440)


def text_height(section: Element) -> int:
    margins = sum(abs(number(value(section, "pgMar", side), 1440)) for side in ("top", "bottom"))
    return max(number(value(section, "pgSz", "h"), 15840) - margins, 1440)


def _is_something(element: Element) -> bool:
    return element is not None


def _text_in(control: Element) -> str:
    return text_of(control) + "".join(map(text_of, control.iter(f"{W}p")))
