"""A slide's speaker's notes."""

from typing import Any

from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn
from pptx.oxml.xmlchemy import OxmlElement

from ..element import Setters
from .texts import HasText


class Notes(HasText):
    """A slide always has them. They are put in the file when they get text."""

    kind = "notes"
    is_numbered = False
    takes_lists = False
    parent: Any

    @property
    def body(self) -> Any:
        slide = self.parent.proxy
        shape = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
        return None if shape is None else shape.element.find("{*}txBody")

    @property
    def part(self) -> Any:
        return self.parent.proxy.notes_slide.part

    def make_body(self) -> None:
        notes = self.parent.proxy.notes_slide
        if notes.notes_placeholder is None:
            notes.shapes._spTree.add_placeholder(
                notes.shapes._next_shape_id, "Notes", PP_PLACEHOLDER.BODY, "horz", "full", 1
            )
        notes.notes_placeholder.element.get_or_add_txBody()
        deck = self.root.node
        if (
            deck.element.find("{*}notesMasterIdLst") is None
        ):  # python-pptx makes a master, but does not list it.
            listed, entry = OxmlElement("p:notesMasterIdLst"), OxmlElement("p:notesMasterId")
            entry.set(qn("r:id"), deck.part.relate_to(deck.notes_master.part, RELATIONSHIP_TYPE.NOTES_MASTER))
            listed.append(entry)
            deck.element.sldMasterIdLst.addnext(listed)

    def paragraphs(self) -> list[Any]:
        return [each.node for each in self.find_children()]

    def setters(self) -> Setters:
        return {"text": self.write}

    def remove(self) -> None:
        if self.text:
            self.write("")
