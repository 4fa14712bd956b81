"""A slide, with its placeholders."""

import contextlib
import copy
import functools
import itertools
import re
from collections.abc import Iterator
from typing import Any

from pptx.opc.constants import RELATIONSHIP_TYPE

from copydesk import InvalidInput

from ..element import Element, Properties, Replacement, Setters
from ..values import EMU_PER_CM, as_flag
from .boxes import Box, around
from .canvas import Canvas, Room, count_unplaced
from .colours import colour_in, is_dark, paint
from .notes import Notes
from .parts import Copier, is_comments, unlink
from .sections import join_section, leave_section, section_of
from .shapes import FOOTERS, Drawn, Footer, Shape

TITLES = ("title", "ctrTitle")

_LEAST_ROOM = 3 * EMU_PER_CM
_GAP = EMU_PER_CM // 2


class Slide(Canvas):
    kind = "slide"

    def __init__(self, parent: Element, entry: Any) -> None:
        """`entry` is its place in the deck's list."""
        self.entry = entry
        self.proxy = parent.node.part.related_slide(entry.rId)
        super().__init__(parent, self.proxy.element)
        self.notes = Notes(self, entry)

    @property
    def slide(self) -> "Slide":
        return self

    @property
    def tree(self) -> Any:
        return self.node.cSld.spTree

    @property
    def is_hidden(self) -> bool:
        return self.node.get("show") in ("0", "false")

    @property
    def label(self) -> str:
        return f"{self.proxy.slide_layout.name}{', hidden' if self.is_hidden else ''}"

    def named(self, step: str) -> Element | None:
        return self.notes if step.lower() in ("notes", "notes[1]") else self._fields().get(step.lower())

    def names(self) -> list[str]:
        return [*self._fields(), "notes"]

    def walk(self, *, with_details: bool = False) -> Iterator[Element]:
        yield from super().walk(with_details=with_details)
        if self.notes.text:
            yield from self.notes.walk(with_details=with_details)

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        return super().replace(pattern, new) + self.notes.replace(pattern, new)

    def properties(self) -> Properties:
        return {
            "layout": self.proxy.slide_layout.name,
            "section": section_of(self.root.node, self.entry.id),
            "hidden": self.is_hidden,
            "background": self._background,
            "notes": self.notes.text or None,
            "has_animations": bool(self.node.xpath(".//p:timing//p:spTgt")) or None,
            "has_comments": any(map(is_comments, self.proxy.part.rels.values())) or None,
        }

    def setters(self) -> Setters:
        return {
            **{name: functools.partial(_fill, shape) for name, shape in self._fields().items()},
            **({"footer": self._set_footer} if self._of_layout("ftr") else {}),
            "notes": self.notes.write,
            "hidden": lambda value: self.node.set("show", "0" if as_flag(value) else "1"),
            "background": self._set_background,
        }

    @property
    def _background(self) -> str | None:
        return colour_in(self.node.find("{*}cSld/{*}bg/{*}bgPr"))

    @property
    def has_dark_background(self) -> bool:
        with contextlib.suppress(InvalidInput):  # A colour that only PowerPoint has a name for.
            return is_dark(self._background or "none")
        return False

    def _set_background(self, value: Any) -> None:
        """Placeholders would keep the colours that suit their layout's background."""
        was_dark = self.has_dark_background
        paint(self.proxy.background.fill, value)
        if is_dark(value) or was_dark or self.proxy.slide_layout.element.get("type") == "title":
            for shape in self._placeholders(*TITLES, "subTitle", "body", "obj", *FOOTERS):
                shape.set({"color": "white" if is_dark(value) else "text"})

    def problems(self) -> Iterator[str]:
        texts = [each for each in self._placeholders("body", "obj") if each.text]
        figures = [
            each
            for each in self.children
            if isinstance(each, Drawn) and each.kind in ("table", "chart", "picture")
        ]
        for text, figure in itertools.product(texts, figures):
            is_in_front = self.tree.index(figure.node) > self.tree.index(text.node)
            if is_in_front and figure.box.shared_area(text.inked) > _LEAST_ROOM * _GAP:
                yield f"{figure.step} covers some of the text of {text.step}."

    def _placeholders(self, *kinds: str) -> list[Shape]:
        shapes = (each for each in self.children if isinstance(each, Shape) and not each.is_removed)
        return [each for each in shapes if each.placeholder in kinds]

    def _fields(self) -> dict[str, Shape]:
        """Its placeholders for text, by the names of the properties that fill them."""
        bodies = self._placeholders("body", "obj")
        is_section = self.proxy.slide_layout.element.get("type") == "secHead"
        subtitles = self._placeholders("subTitle") or (bodies if is_section else [])
        named = [
            *(("title", each) for each in self._placeholders(*TITLES)[:1]),
            *(("subtitle", each) for each in subtitles[:1]),
            *((f"body{number if number > 1 else ''}", each) for number, each in enumerate(bodies, 1)),
        ]
        return dict(named)

    def _of_layout(self, kind: str) -> Any:
        return self.proxy.slide_layout.element.xpath(f".//p:sp[.//p:ph/@type='{kind}']")

    def show_footer(self, kind: str, like: Shape | None = None) -> Any:
        """A layout's date, footer or number shows only on a slide that has a copy of it."""
        node = copy.deepcopy(self._of_layout(kind)[0])
        node.spPr.clear()
        node.find(".//{*}cNvPr").set("id", str(self.shapes._next_shape_id))
        if like:
            node.replace(node.txBody, copy.deepcopy(like.body))
        self.tree.insert_element_before(node, "p:extLst")
        return Footer(self, node)

    def spell_out_placeholders(self, others: list["Slide"]) -> None:
        """LibreOffice gives all of a layout's the same index, so nothing can inherit from them.

        They get the layout's places, and the type of the nearest slide with that master.
        """
        layout = self.proxy.slide_layout
        models = list(layout.iter_cloneable_placeholders())
        if len({each.element.ph_idx for each in models}) == len(models):
            return
        peers = [each for each in others if each.proxy.slide_layout.slide_master == layout.slide_master]
        for shape, model in zip(self.children, models, strict=True):
            shape.node.replace(shape.node.spPr, copy.deepcopy(model.element.spPr))
            kind = model.element.ph.get("type", "obj")
            kinds = ("body", "obj") if kind in ("body", "obj") else (kind,)
            alike = [each.body for peer in peers for each in peer._placeholders(*kinds) if each.text]
            if alike:
                shape.node.replace(shape.node.txBody, copy.deepcopy(alike[-1]))
                shape.set({"text": ""})

    def take_footers_from(self, others: list["Slide"]) -> None:
        """As on the nearest slide that could have them. The first gets a number."""
        model = next((each for each in reversed(others) if each._of_layout("sldNum")), None)
        for kind in filter(self._of_layout, FOOTERS):
            shown = model._placeholders(kind) if model else []
            if shown or (not model and kind == "sldNum"):
                self.show_footer(kind, next(iter(shown), None))

    def _set_footer(self, value: Any) -> None:
        shown = self._placeholders("ftr")
        (shown[0] if shown else self.adopt(lambda: self.show_footer("ftr"))).set({"text": value})

    @property
    def content_area(self) -> Box:
        """Where the master has its text."""
        for each in self.proxy.slide_layout.slide_master.placeholders:
            if each.element.ph.get("type") == "body" and each.width:
                return Box(each.left, each.top, each.width, each.height)
        area = self.root.area
        return Box(area.width // 16, area.height // 4, area.width * 7 // 8, area.height * 2 // 3)

    def expect(self, children: list[Properties]) -> None:
        count = count_unplaced(children)
        empty = self._empty_placeholders()
        if count > max(len(self._empty_placeholders("pic", "tbl", "chart")), 1):
            self.plan(around(self._use(each).box for each in empty) if empty else self._open_space(), count)

    def free_room(self, kind: str) -> Room:
        empty = sorted(self._empty_placeholders(kind), key=lambda each: each.placeholder != kind)
        return self._use(empty[0]) if empty else Room(self._open_space())

    def _empty_placeholders(self, *kinds: str) -> list[Shape]:
        """LibreOffice makes a placeholder for any content one for text."""
        is_for_content = self.proxy.slide_layout.element.get("type") in ("obj", "twoObj")
        general = ("obj", "body") if is_for_content else ("obj",)
        return [each for each in self._placeholders(*general, *kinds) if not each.text]

    def _use(self, placeholder: Shape) -> Room:
        room = Room(placeholder.box, None if placeholder.placeholder == "body" else placeholder.node.ph)
        placeholder.remove()
        placeholder.is_removed = True
        return room

    def _open_space(self) -> Box:
        area = self.content_area
        content = [each for each in self.find_children() if each.placeholder not in FOOTERS]
        in_the_way = [
            each
            for each in content
            if each.box.shared_area(area) > 0 and each.box.height < self.root.area.height
        ]
        if not in_the_way:
            return area
        used = around(each.box for each in in_the_way)
        beside = area._replace(x=used.right + _GAP, width=area.right - used.right - _GAP)
        below = area._replace(y=used.bottom + _GAP, height=area.bottom - used.bottom - _GAP)
        if spaces := [each for each in (beside, below) if min(each.width, each.height) >= _LEAST_ROOM]:
            return max(spaces, key=lambda each: each.width * each.height)
        if (
            len(in_the_way) == 1
            and isinstance(text := in_the_way[0], Shape)
            and text.placeholder in ("body", "obj")
        ):
            left, right = text.box.tiles(2)
            text.put(left)
            text.changed()
            self.root.batch.warn(f"The text on {self.path} was made narrower, to make room.")
            return right
        raise InvalidInput(f"{self.path} has no free room. Give x, y, width and height, or move something.")

    def copy_into(self, parent: Element) -> Element:
        if parent.parent:
            return super().copy_into(parent)
        deck = self.root.node
        part = Copier(deck.part.package).copy(self.proxy.part)
        for each in part.slide.element.xpath(
            "//p:ext[*[local-name()='commentRel' or local-name()='creationId']]"
        ):
            each.getparent().remove(each)
        if any(map(is_comments, self.proxy.part.rels.values())):
            self.root.batch.warn(f"The comments on {self.path} are not on its copy.")
        entry = self.entry.getparent().add_sldId(deck.part.relate_to(part, RELATIONSHIP_TYPE.SLIDE))
        join_section(deck, entry.id)
        return Slide(parent, entry)

    def place(self, sibling: Any, *, after: bool) -> None:
        (sibling.entry.addnext if after else sibling.entry.addprevious)(self.entry)
        join_section(self.root.node, self.entry.id, sibling.entry.id, after=after)

    def remove(self) -> None:
        leave_section(self.root.node, self.entry.id)
        if unlink(self.proxy.part):
            self.root.batch.warn(f"Other slides had links to {self.path}, which are gone with it.")


def _fill(shape: Shape, text: Any) -> None:
    shape.write(text)
    shape.changed()
