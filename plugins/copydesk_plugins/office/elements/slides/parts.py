"""Copying and dropping the parts that slides and shapes refer to, which python-pptx does not do."""

import contextlib
import itertools
import string
from collections.abc import Iterator
from typing import Any

from lxml import etree
from pptx.opc.package import PartFactory, XmlPart
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml

from ..integrity import RELATIONSHIPS, parsed, relationships_used

_SHARED = ("/slideLayout", "/notesMaster", "/slide", "/image", "/media", "/video", "/audio", "/hdphoto")
_DIAGRAM_DRAWING = "/diagramDrawing"


@contextlib.contextmanager
def xml_of(part: Any) -> Iterator[Any]:
    """To change it. python-pptx keeps some parts parsed, and others as bytes."""
    if isinstance(part, XmlPart):
        yield part._element
    else:
        yield (tree := parsed(part.blob))
        part.blob = etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True)


def is_comments(relationship: Any) -> bool:
    return bool(relationship.reltype.endswith("/comments"))


class Copier:
    """Copies a part with those that it owns, such as a chart's workbook. Pictures and layouts are shared."""

    def __init__(self, package: Any) -> None:
        self._names = {part.partname.lower() for part in package.iter_parts()}
        self._copies: dict[Any, Any] = {}

    def copy(self, part: Any) -> Any:
        name = self.free_name(part.partname)
        copy = self._copies[part] = PartFactory(name, part.content_type, part.package, part.blob)
        targets = {
            each.target_part.partname: self.target_for(each)
            for each in part.rels.values()
            if not each.is_external and not is_comments(each)
        }
        copy.load_rels_from_xml(parse_xml(part.rels.xml), targets)  # It skips those without a target.
        return copy

    def target_for(self, relationship: Any) -> Any:
        part = relationship.target_part
        return self._copies.get(part) or (part if relationship.reltype.endswith(_SHARED) else self.copy(part))

    def free_name(self, like: str) -> PackURI:
        stem, _, suffix = like.rpartition(".")
        names = (f"{stem.rstrip(string.digits)}{number}.{suffix}" for number in itertools.count(1))
        name = next(name for name in names if name.lower() not in self._names)
        self._names.add(name.lower())
        return PackURI(name)


def carry_relationships(node: Any, source: Any, target: Any) -> None:
    """Give a copy of a shape, now in the part `target`, what the original has in `source`."""
    copier = Copier(source.package)
    keys = {}
    for key in relationships_used(node) & set(source.rels):
        old = source.rels[key]
        other = old.target_ref if old.is_external else copier.target_for(old)
        keys[key] = target.relate_to(other, old.reltype, old.is_external)
    for each in node.iter(etree.Element):
        for name, value in each.items():
            if name.startswith(RELATIONSHIPS) and value in keys:
                each.set(name, keys[value])


@contextlib.contextmanager
def dropping_unused(part: Any, node: Any) -> Iterator[None]:
    """Of the relationships that a node of the part uses, drop those that the part does not use afterwards."""
    before = relationships_used(node)
    yield
    if not before:
        return
    for key in (before - relationships_used(part._element)) & set(part.rels):
        part.rels.pop(key)
    if not part._element.xpath(
        ".//*[local-name()='relIds']"
    ):  # SmartArt's drawing is named only in its data.
        for key in [key for key, each in part.rels.items() if each.reltype.endswith(_DIAGRAM_DRAWING)]:
            part.rels.pop(key)


def unlink(slide_part: Any) -> int:
    """Remove all that leads to a slide. Returns how many other slides had links to it."""
    linking = 0
    for part in list(slide_part.package.iter_parts()):
        keys = [
            key for key, each in part.rels.items() if not each.is_external and each.target_part is slide_part
        ]
        if not keys or part is slide_part:
            continue
        linking += part.content_type == slide_part.content_type
        with xml_of(part) as tree:
            for each in [each for each in tree.iter(etree.Element) if each.get(f"{RELATIONSHIPS}id") in keys]:
                each.getparent().remove(each)
        for key in keys:
            part.rels.pop(key)
    return linking
