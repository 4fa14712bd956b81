"""What holds shapes, which is a slide or a group, and how it finds room for a new one."""

import copy
import functools
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from copydesk import InvalidInput

from ..element import Element, Makers, Properties, Replacement, usually_spelled
from .boxes import Box, around
from .charts import Chart
from .making import MAKERS
from .pictures import Picture
from .shapes import FOOTERS, Drawn, Footer, Line, Shape, sides_in
from .tables import Table

if TYPE_CHECKING:
    from .slide import Slide


class Room(NamedTuple):
    box: Box
    placeholder: Any = None
    """The `ph` of the empty placeholder that was there."""
    was_free: bool = True
    """Not if the model has said where."""


def count_unplaced(children: list[Properties]) -> int:
    return sum(not {"x", "y", "from"} & set(usually_spelled(child)) for child in children)


class Canvas(Element):
    _planned: tuple[Box, ...] = ()

    @property
    def slide(self) -> "Slide":
        raise NotImplementedError

    @property
    def tree(self) -> Any:
        return self.node

    @property
    def shapes(self) -> Any:
        """python-pptx's, of the slide. What is made there is then brought here by `take`."""
        return self.slide.proxy.shapes

    def to_slide(self, box: Box) -> Box:
        return box

    def from_slide(self, box: Box) -> Box:
        return box

    def refit(self) -> None:
        """One of its shapes has come, gone or moved."""

    def replace(self, pattern: re.Pattern[str], new: Replacement) -> int:
        return sum(child.replace(pattern, new) for child in self.find_children())

    def free_room(self, kind: str) -> Room:
        raise NotImplementedError

    def find_children(self) -> Iterator[Drawn]:
        tags = ("sp", "pic", "cxnSp", "grpSp", "graphicFrame", "AlternateContent")
        nodes = self.tree.iterchildren(*(f"{{*}}{tag}" for tag in tags))
        return (self._element_for(node) for node in nodes if Drawn(self, node).core is not None)

    def _element_for(self, node: Any) -> Drawn:
        kinds: dict[str, type[Drawn]] = {"sp": Shape, "pic": Picture, "cxnSp": Line, "grpSp": Group}
        data = node.find("{*}graphic/{*}graphicData")
        name = node.tag.rpartition("}")[2] if data is None else data.get("uri", "").rpartition("/")[2]
        element = (kinds | {"table": Table, "chart": Chart}).get(name, Drawn)(self, node)
        return Footer(self, node) if name == "sp" and element.placeholder in FOOTERS else element

    def makers(self) -> Makers:
        return {kind: functools.partial(maker, self) for kind, maker in MAKERS.items()}

    def plan(self, area: Box, count: int) -> None:
        self._planned = tuple(area.tiles(count))

    def room_for(self, kind: str, properties: Properties, proportions: float | None = None) -> Room:
        """Takes x, y, width and height. Those that are missing are chosen."""
        sides = sides_in(properties, self.root.area)
        if proportions and ("width" in sides) != ("height" in sides):
            width = sides.get("width", sides.get("height", 0) * proportions)
            sides |= {"width": round(width), "height": round(width / proportions)}
        if "x" in sides or "y" in sides:
            area = self.slide.content_area
            x, y = sides.get("x", area.x), sides.get("y", area.y)
            rest = Box(x, y, max(area.right - x, area.width // 8), max(area.bottom - y, area.height // 8))
            return Room(rest._replace(**sides), was_free=False)
        if self._planned:
            room, self._planned = Room(self._planned[0]), self._planned[1:]
        else:
            room = self.free_room(kind)
        box = room.box.middle(sides.get("width", room.box.width), sides.get("height", room.box.height))
        return room._replace(box=box)

    def take(self, node: Any, box: Box, placeholder: Any = None) -> Any:
        self.tree.insert_element_before(node, "p:extLst")
        if placeholder is not None:
            node.find("*/{*}nvPr").insert(0, copy.deepcopy(placeholder))
        element = self._element_for(node)
        element.put(box)
        return element

    def receive(self, node: Any, box: Box) -> Drawn:
        """A copy of a shape, which gets ids of its own."""
        used = self.slide.node.xpath(".//p:cNvPr/@id")
        first = max((int(each) for each in used if each.isdigit()), default=1) + 1
        ids = {}
        for number, each in enumerate(node.iter("{*}cNvPr"), first):
            ids[each.get("id")] = str(number)
            each.set("id", str(number))
        for end in node.xpath(".//a:stCxn | .//a:endCxn"):
            if end.get("id") in ids:
                end.set("id", ids[end.get("id")])
            else:
                end.getparent().remove(end)
        element: Drawn = self.take(node, box)
        return element


class Group(Canvas, Drawn):
    kind = "group"
    room: Box | None = None
    """Of a new one, for its children to share."""

    @property
    def slide(self) -> "Slide":
        slide: Slide = self.parent.slide
        return slide

    @property
    def text(self) -> str:
        return ""

    @property
    def _inner(self) -> Box:
        """Its children have coordinates of their own, in which this is its box."""
        frame = self.node.get_or_add_xfrm()
        corner, size = frame.get_or_add_chOff(), frame.get_or_add_chExt()
        return Box(corner.x, corner.y, size.cx, size.cy) if size.cx or size.cy else self.box

    def to_slide(self, box: Box) -> Box:
        return box.mapped(self._inner, self.box)

    def from_slide(self, box: Box) -> Box:
        return box.mapped(self.box, self._inner)

    def refit(self) -> None:
        """Be as large as its children. python-pptx's own way would undo its scale."""
        if boxes := [child.box for child in self.find_children()]:
            outer = around(boxes)
            frame = self.node.get_or_add_xfrm()
            frame.chOff.x, frame.chOff.y, frame.chExt.cx, frame.chExt.cy = self.from_slide(outer)
            self.put(outer)

    def makers(self) -> Makers:
        return {kind: maker for kind, maker in super().makers().items() if kind != "table"}

    def receive(self, node: Any, box: Box) -> Drawn:
        if node.xpath(".//p:ph | .//a:tbl"):
            raise InvalidInput("A group cannot hold placeholders or tables.")
        return super().receive(node, box)

    def expect(self, children: list[Properties]) -> None:
        if count := count_unplaced(children):
            self.plan(self.room or self.box, count)

    def free_room(self, kind: str) -> Room:
        raise InvalidInput("Give x, y, width and height.")
