"""Estimating how tall text is, with the styles that it inherits and the widths of Arial's letters."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from pptx.oxml.ns import namespaces
from reportlab.pdfbase.pdfmetrics import stringWidth

EMU_PER_POINT = 12_700
_LINE = 1.2
_NAMESPACES = namespaces("a", "p")
_TITLES = ("title", "ctrTitle")
_FOOTERS = ("dt", "ftr", "sldNum")
_WIDTHS = {
    "Calibri": 0.9,
    "Calibri Light": 0.89,
    "Times New Roman": 0.89,
    "Arial Narrow": 0.82,
    "Verdana": 1.14,
}
"""Compared with Arial's."""
_INSETS = {"lIns": 91_440, "rIns": 91_440, "tIns": 45_720, "bIns": 45_720}


class TextStyle:
    """What a text's own XML leaves unsaid is said by its layout, then its master, then the deck."""

    def __init__(
        self, body: Any, fonts: Mapping[str, str], inherited: Sequence[Any] = (), defaults: Sequence[Any] = ()
    ) -> None:
        self.body = body
        self._fonts = fonts
        bodies = [body, *inherited]
        self._frames = [frame for each in bodies for frame in each.findall("{*}bodyPr")]
        self._lists = [*(style for each in bodies for style in each.findall("{*}lstStyle")), *defaults]

    @classmethod
    def of(cls, shape: Any, slide: Any, fonts: Mapping[str, str]) -> "TextStyle":
        """`shape` is XML, `slide` is python-pptx's, and `fonts` are the theme's."""
        if shape.ph is None:
            deck = slide.part.package.presentation_part.presentation
            return cls(shape.txBody, fonts, (), deck.element.xpath("p:defaultTextStyle"))
        kind = shape.ph.get("type")
        family = "title" if kind in _TITLES else kind if kind in _FOOTERS else "body"
        layout = slide.slide_layout
        master = layout.slide_master.element
        inherited = [
            each.element.find("{*}txBody")
            for each in layout.placeholders
            if each.element.ph_idx == shape.ph_idx
        ]
        inherited = [each for each in inherited if each is not None]
        inherited += master.xpath(f".//p:sp[.//p:ph/@type='{family}']/p:txBody")
        return cls(shape.txBody, fonts, inherited, master.xpath(f"p:txStyles/p:{family}Style"))

    @property
    def autofit(self) -> str:
        names = (child.tag.rpartition("}")[2] for frame in self._frames for child in frame)
        return next((name for name in names if name.lower().endswith("autofit")), "noAutofit")

    @property
    def scale(self) -> float:
        """How far PowerPoint has shrunk it."""
        shrunk = self.body.find("{*}bodyPr/{*}normAutofit")
        return 1.0 if shrunk is None else _share(shrunk.get("fontScale", "100%"))

    def of_frame(self, attribute: str, default: Any = None) -> Any:
        return next((frame.get(attribute) for frame in self._frames if frame.get(attribute)), default)

    def has_bullet(self, paragraph: Any) -> bool:
        for level in self._levels(paragraph):
            for mark in level.iterchildren("{*}buNone", "{*}buChar", "{*}buAutoNum", "{*}buBlip"):
                return not mark.tag.endswith("buNone")
        return False

    def size(self, paragraph: Any, default: float = 18) -> float:
        return int(self._of_letters(paragraph, "sz", default * 100)) / 100

    def height(self, width: int, scale: float = 1, default_size: float = 18) -> int:
        insets = {name: int(self.of_frame(name, default)) for name, default in _INSETS.items()}
        columns = int(self.of_frame("numCol", 1))
        points = 0.0
        for number, paragraph in enumerate(self.body.findall("{*}p")):
            size = self.size(paragraph, default_size) * scale
            margin = int(self._inherited(paragraph, ".", "marL", 0))
            room = ((width - insets["lIns"] - insets["rIns"]) / columns - margin) / EMU_PER_POINT
            room /= _WIDTHS.get(self._typeface(paragraph), 1)
            font = "Helvetica-Bold" if self._of_letters(paragraph, "b", "0") in ("1", "true") else "Helvetica"
            wraps = self.of_frame("wrap") != "none"
            lines = sum(
                _lines(line, font, room / size) if wraps else 1 for line in paragraph.text.split("\v")
            )
            points += lines * self._spacing(paragraph, "lnSpc", size, size * _LINE)
            points += self._spacing(paragraph, "spcAft", size, 0)
            points += self._spacing(paragraph, "spcBef", size, 0) if number else 0
        return round(points * EMU_PER_POINT / columns) + insets["tIns"] + insets["bIns"]

    def _typeface(self, paragraph: Any) -> str:
        own = paragraph.xpath("a:r/a:rPr/a:latin/@typeface")
        name: str = own[0] if own else self._inherited(paragraph, "a:defRPr/a:latin", "typeface", "+mn-lt")
        return self._fonts.get(name, name)

    def _spacing(self, paragraph: Any, name: str, size: float, default: float) -> float:
        for level in self._levels(paragraph):
            for space in level.iterfind(f"a:{name}/*", _NAMESPACES):
                is_exact = space.tag.endswith("spcPts")
                return int(space.get("val")) / 100 if is_exact else _share(space.get("val")) * size * _LINE
        return default

    def _of_letters(self, paragraph: Any, attribute: str, default: Any) -> Any:
        own = paragraph.xpath(f"a:r/a:rPr/@{attribute} | self::*[not(a:r)]/a:endParaRPr/@{attribute}")
        return own[0] if own else self._inherited(paragraph, "a:defRPr", attribute, default)

    def _inherited(self, paragraph: Any, path: str, attribute: str, default: Any) -> Any:
        found = (each for level in self._levels(paragraph) for each in level.iterfind(path, _NAMESPACES))
        return next((each.get(attribute) for each in found if each.get(attribute)), default)

    def _levels(self, paragraph: Any) -> list[Any]:
        own = paragraph.findall("{*}pPr")
        name = f"{{*}}lvl{int(own[0].get('lvl', 0)) + 1 if own else 1}pPr"
        return [*own, *(level for style in self._lists for level in style.findall(name))]


def text_width(text: str, font: str = "Helvetica") -> float:
    """In multiples of the size of the type."""
    known = text.encode("cp1252", "ignore").decode("cp1252")
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
    return float(stringWidth(known, font, 1)) + wide + 0.58 * (len(text) - len(known) - wide)


def _lines(text: str, font: str, room: float) -> int:
    lines, used, room = 1, 0.0, max(room, 1)
    for word in text.split(" "):
        width = text_width(word, font)
        if used and used + width > room:
            lines, used = lines + 1, 0
        broken, used = divmod(used + width, room)
        lines += int(broken)
        used += text_width(" ")
    return lines


def _share(percentage: str) -> float:
    return float(percentage[:-1]) / 100 if percentage.endswith("%") else int(percentage) / 100_000
