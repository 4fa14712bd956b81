"""A whole presentation, and choosing the layout of a new slide."""

import functools
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pptx.package import Package

from copydesk import InvalidInput

from ...operations import folded
from ..element import Batch, Makers, Properties, Replacement, Root, Setters, about
from ..values import as_choice, in_cm
from .blank import blank_deck
from .boxes import Box
from .canvas import count_unplaced
from .parts import Copier
from .sections import join_section
from .shapes import FOOTERS
from .slide import Slide
from .theme import Theme

MAX_SLIDES = 500

_PLACEHOLDERS = {
    "title": ["subTitle", "title"],
    "secHead": ["obj", "title"],
    "obj": ["obj", "title"],
    "twoObj": ["obj", "obj", "title"],
    "titleOnly": ["title"],
    "blank": [],
}
"""By the kind of layout. One that a designer made has no kind, so it is known by these."""
_NEXT_BEST = {"twoObj": "obj", "secHead": "title", "titleOnly": "obj"}
_NICKNAMES = {
    "title": "title",
    "cover": "title",
    "section": "secHead",
    "content": "obj",
    "twocolumns": "twoObj",
}


class Deck(Root):
    kind = "presentation"

    def __init__(self, path: str, data: bytes | None, batch: Batch) -> None:
        package: Any = Package.open(io.BytesIO(data or blank_deck()))  # `Presentation` refuses templates.
        kinds = [each.reltype for each in package._rels.values()]
        if any("purl.oclc.org" in kind for kind in kinds):
            raise InvalidInput(f"{path} is in the Strict format. Save it as a PowerPoint Presentation.")
        if any("digital-signature" in kind for kind in kinds):
            batch.warn("The file's digital signature no longer holds.")
        super().__init__(package.main_document_part.presentation, batch)
        self.area = Box(0, 0, self.node.slide_width or 9_144_000, self.node.slide_height or 6_858_000)

    @functools.cached_property
    def theme(self) -> Theme:
        return Theme(self.node)

    @property
    def label(self) -> str:
        return f"{in_cm(self.area.width)} by {in_cm(self.area.height)} cm"

    @functools.cached_property
    def layouts(self) -> list[Any]:
        """First those of the master that most slides have. LibreOffice saves one for each layout in use."""
        used = Counter(slide.proxy.slide_layout.slide_master.part for slide in self.find_children())
        masters = sorted(self.node.slide_masters, key=lambda master: -used[master.part])
        return [layout for master in masters for layout in master.slide_layouts]

    @property
    def layout_names(self) -> list[str]:
        return list(dict.fromkeys(layout.name for layout in self.layouts))

    def find_children(self) -> Iterator[Slide]:
        entries = self.node.element.xpath("p:sldIdLst/p:sldId")
        return (Slide(self, entry) for entry in entries if entry.rId in self.node.part.rels)

    def paragraphs(self) -> list[Any]:
        """Those of its masters and layouts that show on slides."""
        designs = [*self.node.slide_masters, *self.layouts]
        return [each for design in designs for each in design.element.xpath(".//p:sp[not(.//p:ph)]//a:p")]

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        return sum(slide.replace(pattern, new) for slide in self.find_children()) + super().replace(
            pattern, new
        )

    def properties(self) -> Properties:
        return {
            "title": self.node.core_properties.title,
            "author": self.node.core_properties.author,
            "layouts": self.layout_names,
        } | self.theme.properties()

    def setters(self) -> Setters:
        return self.about_setters(self.node.core_properties) | self.theme.setters()

    def makers(self) -> Makers:
        return {"slide": self._add_slide}

    def saved(self) -> bytes:
        self.node.part.package.save(file := io.BytesIO())
        return file.getvalue()

    def _add_slide(self, properties: Properties) -> Slide:
        others = [each for each in self.children if isinstance(each, Slide) and not each.is_removed]
        if len(others) >= MAX_SLIDES:
            raise InvalidInput(f"A deck may have {MAX_SLIDES} slides. Split it.")
        for unused in [name for name in ("subtitle", "body", "body2") if properties.get(name) in ("", [])]:
            del properties[unused]
        with about("layout"):
            name = properties.pop("layout", None)
            layout = self._named(name) if name else self._of_kind(_kind_for(properties, is_first=not others))
        part_name = Copier(self.node.part.package).free_name("/ppt/slides/slide.xml")
        key, proxy = self.node.part.add_slide(layout)
        proxy.part.partname = (
            part_name  # python-pptx counts the slides, which repeats a name once one is gone.
        )
        proxy.shapes.clone_layout_placeholders(layout)
        slide = Slide(self, self.node.element.get_or_add_sldIdLst().add_sldId(key))
        join_section(self.node, slide.entry.id)
        slide.spell_out_placeholders(others)
        slide.take_footers_from(others)
        return slide

    def _named(self, name: Any) -> Any:
        layouts = {layout.name: layout for layout in reversed(self.layouts)}
        if folded(str(name)) in set(_NICKNAMES) - set(map(folded, layouts)):
            return self._of_kind(_NICKNAMES[folded(str(name))])
        return as_choice(name, {each: layouts[each] for each in self.layout_names})

    def _of_kind(self, kind: str) -> Any:
        fitting = [each for each in self.layouts if each.element.get("type") == kind]
        fitting += [each for each in self.layouts if _placeholders_of(each) == _PLACEHOLDERS[kind]]
        if not fitting and kind in _NEXT_BEST:
            return self._of_kind(_NEXT_BEST[kind])
        if not fitting:
            raise InvalidInput(f"None is made for that. Choose one of: {', '.join(self.layout_names)}.")
        return fitting[0]


def _kind_for(properties: Properties, *, is_first: bool) -> str:
    children = properties.get("children", [])
    unplaced = count_unplaced(children)
    texts = 2 if "body2" in properties else "body" in properties
    if texts + unplaced == 2 or (texts and unplaced):
        return "twoObj"
    if texts or unplaced:
        return "obj"
    if is_first and "title" in properties and not children:
        return "title"
    if "subtitle" in properties:
        return "title" if is_first else "secHead"
    return "titleOnly" if "title" in properties else "blank"


def _placeholders_of(layout: Any) -> list[str]:
    kinds = (each.element.ph.get("type", "obj") for each in layout.placeholders)
    return sorted(
        {"ctrTitle": "title", "body": "obj"}.get(kind, kind) for kind in kinds if kind not in FOOTERS
    )
