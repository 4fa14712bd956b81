"""Things on a slide: what all have in common, and those that hold text."""

import copy
import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE
from pptx.oxml.shapes.shared import BaseShapeElement
from pptx.shapes.shapetree import SlideShapeFactory
from pptx.util import Pt

from copydesk import InvalidInput

from ... import runs
from ..element import Element, Properties, Replacement, Setters, about, assigning
from ..values import EMU_PER_CM, as_choice, as_length, as_number, as_text, in_cm
from .animations import drop_animations
from .boxes import Box
from .colours import colour_in, paint
from .fitting import EMU_PER_POINT, TextStyle, text_width
from .parts import carry_relationships, dropping_unused
from .texts import HasText

if TYPE_CHECKING:
    from .slide import Slide

ANCHORS = {
    "top": MSO_ANCHOR.TOP,
    "middle": MSO_ANCHOR.MIDDLE,
    "center": MSO_ANCHOR.MIDDLE,
    "bottom": MSO_ANCHOR.BOTTOM,
}
FOOTERS = ("dt", "ftr", "sldNum")

_ROLES = {
    "ctrTitle": "title",
    "subTitle": "subtitle",
    "obj": "content",
    "pic": "picture",
    "tbl": "table",
    "dt": "date",
    "ftr": "footer",
    "sldNum": "slide number",
}
_SCALES = (1, 0.925, 0.85, 0.775, 0.7)
_SLACK = EMU_PER_CM // 10
_AFFECTING_FIT = {"text", "size", "font", "bold", "width", "height"}


class Drawn(Element):
    """Anything on a slide. By itself it stands for what can only be moved: SmartArt, an embedded file."""

    kind = "object"
    is_movable = True
    family = "shape"
    parent: Any

    @property
    def slide(self) -> "Slide":
        slide: Slide = self.parent.slide
        return slide

    @property
    def part(self) -> Any:
        return self.slide.proxy.part

    @property
    def core(self) -> Any:
        """Its XML, or None if python-pptx can read none of it."""
        return next((each for each in self._versions if isinstance(each, BaseShapeElement)), None)

    @property
    def _versions(self) -> list[Any]:
        """What is new to PowerPoint, such as ink or an equation, comes with a fallback."""
        return self.node.findall("*/*") if self.node.tag.endswith("AlternateContent") else [self.node]

    @property
    def proxy(self) -> Any:
        return SlideShapeFactory(self.core, self.slide.proxy.shapes)

    @property
    def identity(self) -> Any:
        return self.core.find(".//{*}cNvPr")

    @property
    def placeholder(self) -> str | None:
        found = self.core.find("*/{*}nvPr/{*}ph")
        return None if found is None else str(found.get("type", "obj"))

    @property
    def text(self) -> str:
        return "\n".join(filter(None, map(runs.text_of, self.core.iter("{*}p"))))

    @property
    def label(self) -> str:
        return _ROLES.get(self.placeholder or "", self.placeholder) or self.identity.get("name", "")

    @property
    def box(self) -> Box:
        """On the slide, whatever groups it is in."""
        sides = (getattr(self.proxy, side) or 0 for side in ("left", "top", "width", "height"))
        box: Box = self.parent.to_slide(Box(*sides))
        return box

    def put(self, box: Box) -> None:
        proxy, own = self.proxy, self.parent.from_slide(box)
        proxy.left, proxy.top, proxy.width, proxy.height = own
        for version in self._versions:
            if version is not self.core and (corner := version.find(".//{*}xfrm/{*}off")) is not None:
                corner.x, corner.y, corner.getnext().cx, corner.getnext().cy = own
        self.parent.refit()

    def properties(self) -> Properties:
        return {
            "name": self.identity.get("name"),
            "placeholder": self.placeholder and self.label,
            "alt": self.identity.get("descr") or None,
            **{side: in_cm(length) for side, length in self.box._asdict().items()},
        }

    def setters(self) -> Setters:
        return {
            **{side: functools.partial(self._set_side, side) for side in Box._fields},
            "name": lambda value: self.identity.set("name", as_text(value)),
            "alt": lambda value: self.identity.set("descr", as_text(value)),
        }

    def _set_side(self, side: str, value: Any) -> None:
        self.put(self.box._replace(**{side: length_of(side, value, self.root.area)}))

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        if count := super().replace(pattern, new):
            self.changed()
        return count

    def copy_into(self, parent: Any) -> Element:
        if not hasattr(parent, "receive"):
            return super().copy_into(parent)
        if self.core is not self.node or self.node.find(".//{*}relIds") is not None:
            raise InvalidInput("SmartArt, ink and equations can be copied only with their whole slide.")
        node = copy.deepcopy(self.node)
        carry_relationships(node, self.part, parent.slide.proxy.part)
        copied: Element = parent.receive(node, self.box)
        return copied

    def remove(self) -> None:
        ids = {each.get("id") for each in self.node.iter("{*}cNvPr")}
        slide = self.slide.node
        if drop_animations(slide, ids):
            self.root.batch.warn(f"The animations of {self.path} are gone with it.")
        for end in slide.xpath(".//a:stCxn | .//a:endCxn"):
            if end.get("id") in ids:
                end.getparent().remove(end)
        with dropping_unused(self.part, self.node):
            self.node.getparent().remove(self.node)
        self.parent.refit()

    def problems(self) -> Iterator[str]:
        box, area = self.box, self.root.area
        is_turned = any(each.get("rot", "0") != "0" for each in self.core.iterfind("*/{*}xfrm"))
        beyond = max(-box.x, -box.y, box.right - area.right, box.bottom - area.bottom)
        if beyond > _SLACK and not is_turned and self.parent is self.slide:
            yield f"It reaches {in_cm(beyond)} cm off the slide, which is {self.root.label}."


class Line(Drawn):
    kind = "line"

    def setters(self) -> Setters:
        return super().setters() | outline_setters(self, "color")


class Shape(HasText, Drawn):
    kind = "shape"

    @property
    def part(self) -> Any:
        return self.slide.proxy.part

    @property
    def takes_lists(self) -> bool:  # type: ignore[override]
        return self.placeholder in (None, "body", "obj")

    @property
    def style(self) -> TextStyle:
        return TextStyle.of(self.node, self.slide.proxy, self.root.theme.fonts)

    def properties(self) -> Properties:
        first = next(self.find_children(), None)
        formats = first.properties() if first else {}
        return super().properties() | {
            "shape": next(map(str, self.node.xpath("p:spPr/a:prstGeom/@prst")), None),
            "fill": colour_in(self.node.spPr),
            "line": colour_in(self.node.find("{*}spPr/{*}ln")),
            **{name: value for name, value in formats.items() if name != "level"},
        }

    def setters(self) -> Setters:
        return {
            **self.text_setters(),
            "valign": lambda value: setattr(
                self.proxy.text_frame, "vertical_anchor", as_choice(value, ANCHORS)
            ),
            "fill": lambda value: paint(self.proxy.fill, value),
            **outline_setters(self, "line"),
            "rotation": assigning(self.proxy, "rotation", lambda value: as_number(value, -360, 360)),
            **super().setters(),
        }

    def set(self, properties: Properties) -> None:
        super().set(properties)
        if _AFFECTING_FIT & set(properties):
            self.changed()

    def changed(self) -> None:
        """Shrink or grow as PowerPoint would, which itself does so only when someone types."""
        if self.body is None:
            return
        if drop_animations(self.slide.node, [self.identity.get("id")], len(self.body.findall("{*}p"))):
            self.root.batch.warn(f"The animations of paragraphs that {self.path} has lost are gone.")
        style, box = self.style, self.box
        if style.autofit == "spAutoFit" and self.text:
            self.put(box._replace(height=style.height(box.width)))
        elif style.autofit == "normAutofit":
            scale = next((each for each in _SCALES if self._fits(style, each)), _SCALES[-1])
            if scale != style.scale:
                self.proxy.text_frame.auto_size = MSO_AUTO_SIZE.TEXT_TO_FIT_SHAPE
                self.body.find("{*}bodyPr/{*}normAutofit").set("fontScale", str(round(scale * 100_000)))

    @property
    def inked(self) -> Box:
        """Roughly where its text is, if that starts at the top left."""
        style, box = self.style, self.box
        widest = max(text_width(each.text) * style.size(each.node) for each in self.find_children())
        width = round(widest * style.scale * EMU_PER_POINT)
        return box._replace(
            width=min(box.width, width), height=min(box.height, style.height(box.width, style.scale))
        )

    def _fits(self, style: TextStyle, scale: float) -> bool:
        box = self.box
        is_upright = style.of_frame("vert", "horz") == "horz"
        width, height = (box.width, box.height) if is_upright else (box.height, box.width)
        return style.height(width, scale) <= height * 1.05 + _SLACK

    def problems(self) -> Iterator[str]:
        yield from super().problems()
        if not self.text:
            if self.placeholder not in (None, *FOOTERS):
                yield f"This {self.label} placeholder is empty. Fill it or remove it."
        elif not self._fits(style := self.style, style.scale):
            yield "Its text is likely to overflow. Shorten it, split it, or give it more room."


class Footer(Shape):
    """A slide's date, footer or number. They are counted apart, so that its content starts at shape[1]."""

    kind = "footer"

    @property
    def is_detail(self) -> bool:  # type: ignore[override]
        return self.placeholder == "sldNum"


def length_of(side: str, value: Any, area: Box) -> int:
    length = as_length(value, area.width if side in ("x", "width") else area.height)
    if length < 0 and side in ("width", "height"):
        raise InvalidInput("It cannot be negative.")
    return length


def sides_in(properties: Properties, area: Box) -> dict[str, int]:
    """Takes those that are given."""
    sides = {}
    for side in Box._fields:
        if side in properties:
            with about(side):
                sides[side] = length_of(side, properties.pop(side), area)
    return sides


def outline_setters(drawn: Drawn, colour: str) -> Setters:
    return {
        colour: lambda value: paint(drawn.proxy.line.fill, value),
        "line_width": lambda value: setattr(drawn.proxy.line, "width", Pt(as_number(value, 0, 100))),
    }
