"""Checking an Office package itself, for what makes Office offer to repair it."""

import io
import itertools
import posixpath
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from lxml import etree

RELATIONSHIPS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_WORD_ID = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}id"
_CONTENT_TYPES = "[Content_Types].xml"
_UNIQUE = {
    "{http://schemas.openxmlformats.org/presentationml/2006/main}cNvPr": ("id", "shapes"),
    "{http://schemas.openxmlformats.org/presentationml/2006/main}sldId": ("id", "slides"),
    "{*}docPr": ("id", "drawings"),
    "{*}bookmarkStart": (_WORD_ID, "bookmarks"),
    "{*}sheet": ("sheetId", "sheets"),
    "{*}Relationship": ("Id", "relationships"),
}
_NEEDING_A_TYPE = ("/officeDocument", "/slide", "/slideLayout", "/worksheet", "/chart", "/styles", "/header")

Problem = tuple[str, str]


def parsed(xml: bytes) -> Any:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False))


def package_problems(data: bytes) -> Iterator[Problem]:
    """Each is a part's name, and what is wrong with it."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/")]
        for name, count in Counter(name.lower() for name in names).items():
            if count > 1:
                yield name, f"{count} parts have this name."
        trees = {}
        for name in names:
            try:
                content = archive.read(name)
                if name.endswith((".xml", ".rels")) and content:
                    trees[name] = parsed(content)
            except (zipfile.BadZipFile, zlib.error, EOFError):
                yield name, "It is damaged, and cannot be unpacked."
            except etree.XMLSyntaxError as error:
                yield name, f"It is not well-formed XML: {error.msg}."
    if _CONTENT_TYPES in trees:
        yield from _content_types(trees, names)
    yield from _relationships(trees, names)
    for name, tree in trees.items():
        yield from ((name, problem) for problem in _duplicate_ids(tree))


def _content_types(trees: dict[str, Any], names: list[str]) -> Iterator[Problem]:
    types = trees[_CONTENT_TYPES]
    suffixes = {each.get("Extension", "").lower() for each in types.iter("{*}Default")}
    typed = {_key(each.get("PartName", "")) for each in types.iter("{*}Override")}
    special = {target for _, each, target in _links(trees) if each.get("Type", "").endswith(_NEEDING_A_TYPE)}
    for name in names:
        has_default = name.rpartition(".")[2].lower() in suffixes and _key(name) not in special
        if name != _CONTENT_TYPES and _key(name) not in typed and not has_default:
            yield name, "It has no content type."


def _relationships(trees: dict[str, Any], names: list[str]) -> Iterator[Problem]:
    present, linked = set(map(_key, names)), set()
    for source, relationship, target in _links(trees):
        linked.add(target)
        if target not in present:
            yield source, f"Its relationship {relationship.get('Id')} leads to {target}, which is missing."
    for name in names:
        if _key(name) not in linked and name != _CONTENT_TYPES and not name.endswith(".rels"):
            yield name, "Nothing refers to this part."
    for name, tree in trees.items():
        folder, file = posixpath.split(name)
        known = {each.get("Id") for each in trees.get(posixpath.join(folder, "_rels", f"{file}.rels"), ())}
        for missing in sorted(relationships_used(tree) - known):
            yield name, f"It uses the relationship {missing}, which is missing."


def relationships_used(node: Any) -> set[str]:
    used = node.xpath(f"descendant-or-self::*/@*[namespace-uri()='{RELATIONSHIPS[1:-1]}']")
    return set(map(str, used)) - {""}


def _links(trees: dict[str, Any]) -> Iterator[tuple[str, Any, str]]:
    for name, tree in trees.items():
        if name.endswith(".rels"):
            folder = posixpath.dirname(posixpath.dirname(name))
            source = posixpath.join(folder, posixpath.basename(name).removesuffix(".rels"))
            for each in tree.iter("{*}Relationship"):
                target = each.get("Target", "")
                if each.get("TargetMode") != "External" and not target.startswith("#"):
                    yield source or "/", each, _key(posixpath.normpath(posixpath.join(folder, target)))


def _duplicate_ids(tree: Any) -> Iterator[str]:
    for tag, (attribute, what) in _UNIQUE.items():
        # A fallback repeats what it stands in for, and so does the picture of an embedded object.
        own = [each for each in tree.iter(tag) if not list(each.iterancestors(_FALLBACK, "{*}oleObj"))]
        own = [each for each in own if not _is_of_whole_slide(each)]
        for value, count in Counter(each.get(attribute) for each in own).items():
            if count > 1 and value is not None:
                yield f"{count} {what} have the id {value}."


def _is_of_whole_slide(node: Any) -> bool:
    """LibreOffice gives that id to a shape too, so it is not held against a file."""
    return any(each.tag.endswith("}spTree") for each in itertools.islice(node.iterancestors(), 2))


def _key(name: str) -> str:
    return unquote(name).lstrip("/").lower()
