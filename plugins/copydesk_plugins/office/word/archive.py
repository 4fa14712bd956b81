"""A Word file's parts. Those that did not change are saved as they came, not as python-docx would."""

import io
import posixpath
import re
import zipfile
from typing import Any

from docx.opc.constants import CONTENT_TYPE
from docx.opc.part import PartFactory
from docx.oxml.parser import parse_xml
from docx.package import Package
from docx.parts.document import DocumentPart
from docx.parts.story import StoryPart
from lxml import etree

from copydesk import InvalidInput

from ..packages import checked
from .markup import R

MAIN_TYPES = {
    "docx": CONTENT_TYPE.WML_DOCUMENT_MAIN,
    "dotx": "application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml",
    "docm": "application/vnd.ms-word.document.macroEnabled.main+xml",
    "dotm": "application/vnd.ms-word.template.macroEnabledTemplate.main+xml",
}
PartFactory.part_type_for |= dict.fromkeys(MAIN_TYPES.values(), DocumentPart)
PartFactory.part_type_for |= dict.fromkeys((CONTENT_TYPE.WML_FOOTNOTES, CONTENT_TYPE.WML_ENDNOTES), StoryPart)

_TYPES = "[Content_Types].xml"
_OVERRIDE = "{http://schemas.openxmlformats.org/package/2006/content-types}Override"
_STRICT = re.compile(rb"""(?<=["'])http://purl\.oclc\.org/ooxml/(\w+)/""")
_DOCTYPES = (b"<!DOCTYPE", "<!DOCTYPE".encode("utf-16-le")[:-1])


class Archive:
    def __init__(self, path: str, data: bytes) -> None:
        checked(path, data)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            self._entries = {name: archive.read(name) for name in archive.namelist() if name[-1:] != "/"}
        self.was_strict = bool(_STRICT.search(self._entries.get("_rels/.rels", b"")))
        for name, content in self._entries.items():
            if name.endswith((".xml", ".rels")):
                if any(doctype in content for doctype in _DOCTYPES):
                    raise InvalidInput(f"{path} declares a DTD, which no Word file may. Save it again.")
                self._entries[name] = _transitional(content) if self.was_strict else content
        readable = {name: self._without_dead_ends(name) for name in self._entries}
        self.package: Any = Package.open(io.BytesIO(packed(readable, zipfile.ZIP_STORED)))
        self.main = self.package.main_document_part
        if not isinstance(self.main, DocumentPart):
            raise InvalidInput(f"{path} is no Word file. It may be a workbook or slides.")
        self._opened = self._serialised()
        self._used = {part: _references(part) for part in self.stories}

    @property
    def stories(self) -> list[Any]:
        """The parts with the document's text: its body, headers, footers and notes."""
        return [
            part
            for part in self.package.iter_parts()
            if isinstance(part, StoryPart) and part.content_type != CONTENT_TYPE.WML_COMMENTS
        ]

    @property
    def is_signed(self) -> bool:
        return any(name.startswith("_xmlsignatures/") for name in self._entries)

    def saved(self, main_type: str = "") -> bytes:
        for part, used in self._used.items():
            for relationship in used - _references(part):  # Or a deleted picture would stay in the file.
                part.rels.pop(relationship, None)
        now = self._serialised()
        gone = self._opened.keys() - now.keys()
        entries = {name: content for name, content in self._entries.items() if name not in gone}
        entries |= {name: content for name, content in now.items() if content != self._opened.get(name)}
        types = {
            part.partname: part.content_type
            for part in self.package.iter_parts()
            if part.partname.membername not in self._opened
        }
        if main_type:
            types[self.main.partname] = main_type
        if types or gone:
            entries[_TYPES] = _declaring(entries[_TYPES], types, {f"/{name}" for name in gone})
        return packed(entries)

    def _serialised(self) -> dict[str, bytes]:
        entries = {"_rels/.rels": self.package.rels.xml}
        for part in self.package.iter_parts():
            entries[part.partname.membername] = part.blob
            if part.rels:
                entries[part.partname.rels_uri.membername] = part.rels.xml
        return entries

    def _without_dead_ends(self, name: str) -> bytes:
        """Word overlooks a relationship to a part that is not there. python-docx must take it for a link."""
        if not name.endswith(".rels"):
            return self._entries[name]
        relationships = etree.fromstring(self._entries[name])
        folder = posixpath.dirname(posixpath.dirname(f"/{name}"))
        for each in relationships.iterchildren("{*}Relationship"):
            if posixpath.normpath(posixpath.join(folder, each.get("Target", "")))[1:] not in self._entries:
                each.set("TargetMode", "External")
        return bytes(etree.tostring(relationships))


def packed(entries: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    """Without dates, so that the same document is the same bytes."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def _references(part: Any) -> set[str]:
    return set(part.element.xpath(f"//@*[namespace-uri() = '{R[1:-1]}' or local-name() = 'relid']"))


def _transitional(content: bytes) -> bytes:
    content = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", content)
    for kind in (b"extended", b"custom"):
        content = re.sub(rb"(/2006/(?:relationships/)?%b)Properties" % kind, rb"\1-properties", content)
    return content.replace(b' w:conformance="strict"', b"")


def _declaring(content: bytes, types: dict[str, str], gone: set[str]) -> bytes:
    root = parse_xml(content)
    for override in root.findall(_OVERRIDE):
        if override.get("PartName") in {*gone, *types}:
            root.remove(override)
    for name, kind in types.items():
        etree.SubElement(root, _OVERRIDE, PartName=name, ContentType=kind)
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))
