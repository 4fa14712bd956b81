"""Links and comments, which a file keeps apart from their cells."""

from typing import Any

from openpyxl.comments import Comment
from openpyxl.comments.shape_writer import ShapeWriter
from openpyxl.worksheet.hyperlink import Hyperlink

from ...wording import listed
from ..areas import Area, Place, address, area_or_none
from ..file.markup import MAIN, RELATION_ID, add, child, named, remove, set_text, text_of
from ..file.workbook import SPREADSHEET_TYPE, WorkbookFile, id_of

_NO_COMMENTS = f'<comments xmlns="{MAIN}"><authors/><commentList/></comments>'.encode()
_NO_SHAPES = (
    b'<xml xmlns:v="urn:schemas-microsoft-com:vml" xmlns:o="urn:schemas-microsoft-com:office:office"'
    b' xmlns:x="urn:schemas-microsoft-com:office:excel"/>'
)
_SHAPES_TYPE = "application/vnd.openxmlformats-officedocument.vmlDrawing"


class Links:
    """A link over several cells belongs to the first."""

    def __init__(self, file: WorkbookFile, part: str, sheet: Any) -> None:
        self._file, self._part, self._sheet = file, part, sheet
        self._frame = file.grid(part).frame
        targets = {each.id: each.element.get("Target") for each in file.relations(part, "hyperlink")}
        self._elements = _by_place(named(self._frame, "hyperlink"))
        for place, link in self._elements.items():
            keys = {key: link.get(key) for key in ("ref", "location", "tooltip")}
            sheet.cell(*place)._hyperlink = Hyperlink(target=targets.get(id_of(link)), **keys)
        self._before = self._links() if self._elements else {}

    def save(self) -> None:
        now = self._links()
        for place in _differing(self._before, now):
            if (old := self._elements.get(place)) is not None:
                remove(old)
                is_used = id_of(old) in map(id_of, named(self._frame, "hyperlink"))
                for relation in self._file.relations(self._part, "hyperlink"):
                    if relation.id == id_of(old) and not is_used:
                        self._file.unrelate(relation)
            if place in now:
                target, location, tooltip = now[place]
                relation_id = target and self._file.relate(self._part, "hyperlink", target, is_outside=True)
                keys = {
                    "ref": address(*place),
                    RELATION_ID: relation_id,
                    "location": location,
                    "tooltip": tooltip,
                }
                add(child(self._frame, "hyperlinks"), "hyperlink", {k: v for k, v in keys.items() if v})

    def _links(self) -> dict[Place, Any]:
        links = ((place, cell.hyperlink) for place, cell in self._sheet._cells.items())
        return {place: (link.target, link.location, link.tooltip) for place, link in links if link}


class Comments:
    def __init__(self, file: WorkbookFile, part: str, sheet: Any) -> None:
        self._file, self._part, self._sheet = file, part, sheet
        for root in map(file.tree, file.related(part, "comments")):
            authors = {str(index): each.text for index, each in enumerate(named(root, "author"))}
            for place, note in _by_place(named(root, "comment")).items():
                text = "".join(map(text_of, note.iterfind("{*}text")))
                sheet.cell(*place)._comment = Comment(text, authors.get(note.get("authorId")) or "")
        self._before = self._comments() if file.related(part, "comments") else {}

    def save(self) -> list[str]:
        """Returns warnings."""
        now = self._comments()
        changed = _differing(self._before, now)
        if not changed:
            return []
        root, shapes = self._trees()
        threads = [self._file.tree(part) for part in self._file.related(self._part, "threadedComment")]
        ended = []
        for note in (note for tree in (root, *threads) for note in named(tree, "comment", "threadedComment")):
            if _by_place([note]).keys() <= set(changed):
                ended += [note.get("ref")] * (note.getparent() in threads)
                remove(note)
        for shape in named(shapes, "ClientData"):
            place = tuple(int(shape.findtext(f"{{*}}{name}") or -1) + 1 for name in ("Row", "Column"))
            if shape.get("ObjectType") == "Note" and place in changed:
                remove(shape.getparent())
        for place in (place for place in changed if place in now):
            _add_comment(root, shapes, address(*place), *now[place])
        return [f"The thread of comments on {listed(sorted(set(ended)))} is gone."] if ended else []

    def _comments(self) -> dict[Place, Any]:
        notes = ((place, cell.comment) for place, cell in self._sheet._cells.items())
        return {place: (note.text, note.author) for place, note in notes if note}

    def _trees(self) -> tuple[Any, Any]:
        """The comments, and the shapes that show them."""
        file, part = self._file, self._part
        if not file.related(part, "comments"):
            added = file.add("xl/comments{}.xml", _NO_COMMENTS, f"{SPREADSHEET_TYPE}.comments+xml")
            file.relate(part, "comments", added)
        drawing = child(file.grid(part).frame, "legacyDrawing")
        if not id_of(drawing):
            added = file.add("xl/drawings/vmlDrawing{}.vml", _NO_SHAPES, _SHAPES_TYPE)
            drawing.set(RELATION_ID, file.relate(part, "vmlDrawing", added))
        shapes = next(each.part for each in file.relations(part) if each.id == id_of(drawing))
        return file.tree(file.related(part, "comments")[0]), file.tree(shapes)


def _add_comment(root: Any, shapes: Any, cell: str, text: str, author: str) -> None:
    authors = child(root, "authors")
    if author not in [each.text for each in authors]:
        add(authors, "author").text = author
    keys = {"ref": cell, "authorId": str([each.text for each in authors].index(author))}
    set_text(add(add(child(root, "commentList"), "comment", keys), "text"), text)
    writer: Any = ShapeWriter([])
    if shapes.find("{*}shapetype[@id='_x0000_t202']") is None:
        writer.add_comment_shapetype(shapes)
    ids = (each.get(key, "") for each in named(shapes, "shape") for key in each.attrib if key.endswith("id"))
    number = max((int(each[8:]) for each in ids if each[8:].isdigit()), default=1024) + 1
    lines = sum(len(line) // 36 + 1 for line in text.split("\n"))
    writer.add_comment_shape(shapes, number, cell, min(20 * lines + 20, 600), 260)


def _by_place(elements: list[Any]) -> dict[Place, Any]:
    areas: list[Area | None] = [area_or_none(element.get("ref", "")) for element in elements]
    return {(area.top, area.left): element for area, element in zip(areas, elements, strict=True) if area}


def _differing(before: dict[Place, Any], now: dict[Place, Any]) -> list[Place]:
    return sorted(place for place in before.keys() | now.keys() if before.get(place) != now.get(place))
