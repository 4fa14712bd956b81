"""A deck's sections list its slides again, and must do so in the same order."""

from typing import Any

from lxml import etree

_SECTIONS = "{http://schemas.microsoft.com/office/powerpoint/2010/main}"


def section_of(deck: Any, slide_id: int) -> str | None:
    entry = _entry(deck, slide_id)
    return None if entry is None else str(entry.getparent().getparent().get("name"))


def leave_section(deck: Any, slide_id: int) -> None:
    if (entry := _entry(deck, slide_id)) is not None:
        entry.getparent().remove(entry)


def join_section(deck: Any, slide_id: int, neighbour_id: int | None = None, *, after: bool = True) -> None:
    """Beside a neighbour, or else at the end of the last."""
    leave_section(deck, slide_id)
    entry = etree.Element(f"{_SECTIONS}sldId", id=str(slide_id))
    if (neighbour := _entry(deck, neighbour_id)) is not None:
        (neighbour.addnext if after else neighbour.addprevious)(entry)
    elif lists := deck.element.findall(f".//{_SECTIONS}section/{_SECTIONS}sldIdLst"):
        lists[-1].append(entry)


def _entry(deck: Any, slide_id: int | None) -> Any:
    return deck.element.find(f".//{_SECTIONS}section//{_SECTIONS}sldId[@id='{slide_id}']")
