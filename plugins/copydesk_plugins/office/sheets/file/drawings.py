"""The charts, pictures and shapes that lie on a sheet."""

from typing import Any, NamedTuple

from ..areas import address
from .markup import named
from .workbook import Sheet, WorkbookFile, id_of


class Drawn(NamedTuple):
    kind: str
    title: str
    at: str
    """The cell under its top left corner."""
    part: str
    anchor: Any

    def __str__(self) -> str:
        return " ".join(
            filter(None, (self.kind, self.title and repr(self.title), self.at and f"at {self.at}"))
        )


def drawn_on(file: WorkbookFile, sheet: Sheet) -> list[Drawn]:
    found = []
    for part in file.related(sheet.part, "drawing"):
        parts = {relation.id: relation.part for relation in file.relations(part)}
        for anchor in file.tree(part).iterchildren("{*}*"):
            corner = anchor.find(".//{*}from")
            place = () if corner is None else [int(corner.findtext(f"{{*}}{n}")) + 1 for n in ("row", "col")]
            kind, words = "picture" if named(anchor, "pic") else "shape", anchor
            for chart in named(anchor, "chart")[:1]:
                kind, target = "chart", parts.get(id_of(chart), "")
                words = file.tree(target).find("{*}chart/{*}title") if target in file else None
            title = "" if words is None else " ".join(each.text or "" for each in named(words, "t"))
            found.append(Drawn(kind, title, address(*place) if place else "", part, anchor))
    return found


def remove_drawn(file: WorkbookFile, drawn: Drawn) -> None:
    root = file.tree(drawn.part)
    root.remove(drawn.anchor)
    used = {value for element in root.iter("{*}*") for value in element.values()}
    for relation in file.relations(drawn.part):
        if relation.id not in used:
            file.unrelate(relation)
