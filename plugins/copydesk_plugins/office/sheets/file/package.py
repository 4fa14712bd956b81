"""The parts of an Office file, and how they are related."""

import io
import itertools
import posixpath
import zipfile
import zlib
from collections.abc import Collection
from typing import Any, NamedTuple
from urllib.parse import unquote

from ...packages import checked
from .grid import Grid
from .markup import RELATIONS, add, damaged, parsed, written

_TYPES = "[Content_Types].xml"
_NO_RELATIONS = b'<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"/>'


class Relation(NamedTuple):
    id: str
    kind: str
    """The last word of its type, such as `drawing`."""
    part: str
    """Empty if it leads outside the file."""
    element: Any


class Package:
    """Trees and grids are kept once they are parsed, so changing one changes the package."""

    def __init__(self, path: str, data: bytes) -> None:
        names = checked(path, data)
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._stored = {name.replace("\\", "/"): name for name in names if not name.endswith("/")}
        self._spellings = {name.lower(): name for name in self._stored}
        self._added: dict[str, bytes] = {}
        self._trees: dict[str, tuple[Any, bytes]] = {}
        self._grids: dict[str, Grid] = {}
        self._let_go: set[str] = set()

    def __contains__(self, part: str) -> bool:
        return part in self._added or part in self._stored

    def read(self, part: str) -> bytes:
        if part in self._grids and self._grids[part].is_changed:
            return self._grids[part].written()
        if part in self._trees and (now := written(self._trees[part][0])) != self._trees[part][1]:
            return now
        try:
            return self._added[part] if part in self._added else self._archive.read(self._stored[part])
        except (KeyError, zipfile.BadZipFile, zlib.error, EOFError) as error:
            raise damaged() from error

    def tree(self, part: str) -> Any:
        if part not in self._trees:
            root = parsed(self.read(part), leniently=part.endswith(".vml"))  # Excel leaves <br> open there.
            self._trees[part] = root, written(root)
        return self._trees[part][0]

    def grid(self, part: str) -> Grid:
        if part not in self._grids:
            self._grids[part] = Grid(self.read(part))
        return self._grids[part]

    def relations(self, source: str, *kinds: str) -> list[Relation]:
        """Those of a part, or of the whole file if `source` is empty."""
        listing = _listing(source)
        found = []
        for element in self.tree(listing) if listing in self else ():
            kind, target = element.get("Type", "").rpartition("/")[2], element.get("Target", "")
            path = posixpath.join("/", posixpath.dirname(source), target.replace("\\", "/"))
            part = posixpath.normpath(path).lstrip("/")
            part = self._spellings.get(part.lower()) or self._spellings.get(unquote(part).lower(), part)
            is_outside = element.get("TargetMode") == "External"
            if kind in kinds or not kinds:
                found.append(Relation(element.get("Id"), kind, "" if is_outside else part, element))
        return found

    def related(self, source: str, *kinds: str) -> list[str]:
        return [relation.part for relation in self.relations(source, *kinds) if relation.part in self]

    def below(self, source: str, kinds: Collection[str] = ()) -> set[str]:
        """All that it leads to, through relations of these kinds or of any."""
        found: set[str] = set()
        waiting = [source]
        while waiting:
            new = set(self.related(waiting.pop(), *kinds)) - found
            found |= new
            waiting += new
        return found

    def add(self, pattern: str, data: bytes, content_type: str) -> str:
        """A new part, named by the first number that is free in place of `{}`."""
        names = (pattern.replace("{}", str(number)) for number in itertools.count(1))
        part = next(name for name in names if name.lower() not in self._spellings)
        self._added[part] = data
        self._spellings[part.lower()] = part
        self.set_type(part, content_type)
        return part

    def type_of(self, part: str) -> str:
        types = {
            (each.get("PartName") or each.get("Extension", "")).lower(): each.get("ContentType", "")
            for each in self.tree(_TYPES)
        }
        return str(types.get(f"/{part}".lower()) or types.get(part.rpartition(".")[2].lower(), ""))

    def set_type(self, part: str, content_type: str) -> None:
        self._forget_types({part})
        add(self.tree(_TYPES), "Override", {"PartName": f"/{part}", "ContentType": content_type})

    def relate(self, source: str, kind: str, target: str, *, is_outside: bool = False) -> str:
        """Returns the id by which the source names it."""
        listing = self.listing(source)
        taken = {each.get("Id") for each in listing}
        free = next(f"rId{n}" for n in itertools.count(len(taken) + 1) if f"rId{n}" not in taken)
        where = {"Target": target, "TargetMode": "External"} if is_outside else _target(source, target)
        add(listing, "Relationship", {"Id": free, "Type": f"{RELATIONS}/{kind}", **where})
        return free

    def listing(self, source: str) -> Any:
        if _listing(source) not in self:
            self._added[_listing(source)] = _NO_RELATIONS
        return self.tree(_listing(source))

    def unrelate(self, relation: Relation) -> None:
        """Its part leaves the file, unless something else still leads to it."""
        if relation.part:
            self._let_go |= {relation.part, *self.below(relation.part)}
        relation.element.getparent().remove(relation.element)

    def zipped(self, only: Collection[str] = ()) -> bytes:
        """With `only`, a bare copy that has relations of no other kinds."""
        gone = self._let_go - self.below("")
        self._forget_types(gone)
        parts = {*self._stored, *self._added} - gone - set(map(_listing, gone))
        if only:
            parts &= {_TYPES, *(kept := self.below("", only)), *map(_listing, {"", *kept})}
        with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for part in sorted(parts, key=lambda part: (part != _TYPES, part != _listing(""), part)):
                data = self.read(part)
                if only and part.endswith(".rels"):
                    root = parsed(data)
                    inner = (each for each in root if each.get("TargetMode") != "External")
                    root[:] = [each for each in inner if each.get("Type", "").rpartition("/")[2] in only]
                    data = written(root)
                archive.writestr(part, data)
        return file.getvalue()

    def _forget_types(self, parts: set[str]) -> None:
        names = {f"/{part}".lower() for part in parts}
        types = self.tree(_TYPES)
        for each in [each for each in types if each.get("PartName", "").lower() in names]:
            types.remove(each)


def _target(source: str, part: str) -> dict[str, str]:
    return {"Target": posixpath.relpath(f"/{part}", f"/{posixpath.dirname(source)}")}


def _listing(source: str) -> str:
    folder, name = posixpath.split(source)
    return posixpath.join(folder, "_rels", f"{name}.rels")
