"""A new deck: python-pptx's own, which is 4:3, with our size, theme, master and layouts."""

import datetime
import io
from importlib import resources
from typing import Any

import pptx
from pptx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI

from .layouts import layouts, master

_WIDTH, _HEIGHT = 12_192_000, 6_858_000
_OF_THE_OLD_DECK = (
    RELATIONSHIP_TYPE.THUMBNAIL,
    RELATIONSHIP_TYPE.EXTENDED_PROPERTIES,
    RELATIONSHIP_TYPE.PRINTER_SETTINGS,
)


def blank_deck() -> bytes:
    deck: Any = pptx.Presentation()
    deck.slide_width, deck.slide_height = _WIDTH, _HEIGHT
    del deck.element.sldSz.attrib["type"]
    package = deck.part.package
    for owner, relationships in ((package, package._rels), (deck.part, deck.part.rels)):
        for key in [key for key, each in relationships.items() if each.reltype in _OF_THE_OLD_DECK]:
            owner.drop_rel(key)
    theme = deck.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    theme.blob = resources.files(__package__).joinpath("theme.xml").read_bytes()
    listed = deck.element.sldMasterIdLst[0]
    deck.part.rels.pop(listed.rId)
    listed.rId = deck.part.relate_to(_master_part(package, theme), RELATIONSHIP_TYPE.SLIDE_MASTER)
    about = deck.core_properties
    about.title = about.author = about.last_modified_by = about.comments = ""
    about.created = about.modified = datetime.datetime.now(datetime.UTC)
    deck.save(saved := io.BytesIO())
    return saved.getvalue()


def _master_part(package: Any, theme: Part) -> Part:
    drawn = layouts()
    name = PackURI("/ppt/slideMasters/slideMaster1.xml")
    part = Part(name, CONTENT_TYPE.PML_SLIDE_MASTER, package, master(len(drawn)).encode())
    for number, xml in enumerate(drawn, 1):
        name = PackURI(f"/ppt/slideLayouts/slideLayout{number}.xml")
        layout = Part(name, CONTENT_TYPE.PML_SLIDE_LAYOUT, package, xml.encode())
        layout.relate_to(part, RELATIONSHIP_TYPE.SLIDE_MASTER)
        part.relate_to(layout, RELATIONSHIP_TYPE.SLIDE_LAYOUT)
    part.relate_to(theme, RELATIONSHIP_TYPE.THEME)
    return part
