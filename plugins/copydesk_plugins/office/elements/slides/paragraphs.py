"""A paragraph on a slide, and the formats that text there can have."""

import copy
import functools
from collections.abc import Callable
from typing import Any

from pptx.enum.text import PP_ALIGN
from pptx.oxml.xmlchemy import OxmlElement
from pptx.text.text import Font, _Paragraph
from pptx.util import Pt

from ... import runs
from ..element import Element, Properties, Setters
from ..rewriting import rewrite
from ..values import as_choice, as_flag, as_link, as_number, as_points, as_text
from .colours import colour_in, paint
from .parts import dropping_unused

MAX_LEVEL = 8

_ALIGNMENTS = {
    "left": PP_ALIGN.LEFT,
    "center": PP_ALIGN.CENTER,
    "centre": PP_ALIGN.CENTER,
    "right": PP_ALIGN.RIGHT,
    "justify": PP_ALIGN.JUSTIFY,
}
_BULLETS = {
    "true": ("a:buChar", "char", "•"),
    "number": ("a:buAutoNum", "type", "arabicPeriod"),
    "false": None,
}
_AFTER_BULLET = ("a:tabLst", "a:defRPr", "a:extLst")
_HANGING = 342_900


class Paragraph(Element):
    kind = "p"
    is_movable = True
    is_detail = True
    parent: Any

    @property
    def text(self) -> str:
        return runs.text_of(self.node)

    @property
    def level(self) -> int:
        return int(next(iter(self.node.xpath("a:pPr/@lvl")), 0))

    def properties(self) -> Properties:
        letters = self.node.find("{*}r/{*}rPr")
        own = {} if letters is None else letters.attrib
        aligned = {each.xml_value: name for name, each in reversed(_ALIGNMENTS.items())}
        return {
            "level": self.level,
            "bullet": self.parent.style.has_bullet(self.node),
            "size": self.parent.style.size(self.node),
            "bold": own.get("b") in ("1", "true") or None,
            "italic": own.get("i") in ("1", "true") or None,
            "color": colour_in(letters),
            "font": next(map(str, self.node.xpath("a:r/a:rPr/a:latin/@typeface")), None),
            "align": aligned.get(next(iter(self.node.xpath("a:pPr/@algn")), "")),
            "link": next(filter(None, map(self._address, self.node.xpath(".//a:hlinkClick/@r:id"))), None),
        }

    def setters(self) -> Setters:
        return {
            "text": lambda value: self.write(as_text(value)),
            "level": lambda value: self.indent(round(as_number(value, 0, MAX_LEVEL))),
        } | {name: functools.partial(setter, self) for name, setter in FORMATS.items()}

    def write(self, text: str) -> None:
        if self.text:
            if not text and (last := self.node.find("{*}r/{*}rPr")) is not None:
                self._keep_for_later(last)
            rewrite(self.node, text)
        elif text:
            run = self.node.add_r("?")
            if (kept := self.node.endParaRPr) is not None:
                run.insert(0, _renamed(kept, "a:rPr"))
            rewrite(self.node, text)

    def _keep_for_later(self, letters: Any) -> None:
        self.node.remove_all("a:endParaRPr")
        self.node.append(_renamed(letters, "a:endParaRPr"))

    def indent(self, level: int) -> None:
        if level != (old := self.level):
            own = self.node.get_or_add_pPr()
            own.lvl = level
            if margin := int(own.get("marL", 0)):
                own.set("marL", str(max(margin + (level - old) * _HANGING, _HANGING)))

    def mark(self, value: Any) -> None:
        bullet = as_choice(value, _BULLETS)
        own = self.node.get_or_add_pPr()
        own.remove_all("a:buNone", "a:buChar", "a:buAutoNum", "a:buBlip")
        mark = OxmlElement(bullet[0] if bullet else "a:buNone")
        if bullet:
            mark.set(*bullet[1:])
        own.insert_element_before(mark, *_AFTER_BULLET)
        hanging = _HANGING * (5 if value == "number" else 4) // 4 if bullet else 0
        own.set("marL", str(self.level * _HANGING + hanging))
        own.set("indent", str(-hanging))

    @property
    def proxy(self) -> Any:
        return _Paragraph(self.node, self.parent)

    def fonts(self) -> list[Any]:
        """An empty paragraph has one too, for the text that it will get."""
        holders = self.node.xpath("a:r | a:fld | a:br")
        own = [each.get_or_add_rPr() for each in holders] or [self.node.get_or_add_endParaRPr()]
        return [Font(each) for each in own]

    def link(self, value: Any) -> None:
        for run in self.proxy.runs:
            with dropping_unused(self.parent.part, self.node):
                run.font._rPr.remove_all("a:hlinkClick")
            run.hyperlink.address = as_link(value)

    def _address(self, key: str) -> str | None:
        link = self.parent.part.rels.get(key)
        return link.target_ref if link and link.is_external else None

    def remove(self) -> None:
        if len(self.node.getparent().findall("{*}p")) == 1:  # A text must have one.
            self.write("")
        else:
            self.node.getparent().remove(self.node)


def _renamed(letters: Any, tag: str) -> Any:
    other = OxmlElement(tag)
    other.attrib.update(letters.attrib)
    other.extend(copy.deepcopy(each) for each in letters if not each.tag.endswith("hlinkClick"))
    return other


def _of_font(attribute: str, read: Callable[[Any], Any]) -> Callable[[Paragraph, Any], None]:
    def setter(paragraph: Paragraph, value: Any) -> None:
        for font in paragraph.fonts():
            setattr(font, attribute, read(value))

    return setter


def _colour(paragraph: Paragraph, value: Any) -> None:
    for font in paragraph.fonts():
        paint(font.fill, value)


FORMATS: dict[str, Callable[[Paragraph, Any], None]] = {
    "bullet": Paragraph.mark,
    "size": _of_font("size", lambda value: Pt(as_points(value))),
    "bold": _of_font("bold", as_flag),
    "italic": _of_font("italic", as_flag),
    "underline": _of_font("underline", as_flag),
    "font": _of_font("name", as_text),
    "color": _colour,
    "align": lambda paragraph, value: setattr(paragraph.proxy, "alignment", as_choice(value, _ALIGNMENTS)),
    "link": Paragraph.link,
}
