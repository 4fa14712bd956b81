"""The zip that a workbook is, and the XML in it."""

import contextlib
import io
import posixpath
import shutil
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element, ParseError
from xml.parsers import expat

from defusedxml import ElementTree

from copydesk import InvalidInput

MAX_UNPACKED_BYTES = 300_000_000
MAX_TREE_BYTES = 10_000_000
MAX_PACKING_RATIO = 200
MAX_PARTS = 10_000
_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, expat.ExpatError, ParseError),
    *(LookupError, ValueError, ArithmeticError),
)


@contextlib.contextmanager
def expecting_damage() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        raise InvalidInput(
            "It is damaged, cut off or no XLSX file. Get it again, or save it again."
        ) from error


class Package:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        parts = self._zip.infolist()
        self.names = {part.filename for part in parts}
        unpacked = sum(part.file_size for part in parts)  # The zip module reads no further than is claimed.
        if len(parts) > MAX_PARTS or unpacked > min(
            MAX_UNPACKED_BYTES, 10**7 + len(data) * MAX_PACKING_RATIO
        ):
            raise InvalidInput(
                f"A workbook may unpack to at most {MAX_PARTS:,} parts, {MAX_UNPACKED_BYTES // 10**6} MB and"
                f" {MAX_PACKING_RATIO} times its size. Save the sheet as CSV."
            )
        if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
            raise zipfile.BadZipFile("No spreadsheet packs a workbook in this way.")

    def read(self, name: str) -> bytes:
        with self._zip.open(name) as part:
            return part.read(self._zip.getinfo(name).file_size + 1)

    def tree(self, name: str) -> Element:
        """For the small parts."""
        if self._zip.getinfo(name).file_size > MAX_TREE_BYTES:
            raise InvalidInput(
                f"Its part {name} is over {MAX_TREE_BYTES // 10**6} MB. Save the sheet as CSV."
            )
        data = self.read(name)
        new_parser().Parse(data, True)
        return ElementTree.fromstring(data)

    def stream(self, name: str, parser: expat.XMLParserType) -> None:
        with self._zip.open(name) as part:
            # Expat scans an unfinished tag anew with each piece, so small pieces make a huge tag slow.
            while piece := part.read(2**20):
                parser.Parse(piece, False)
        parser.Parse(b"", True)

    def relations(self, name: str) -> dict[str, tuple[str, str]]:
        """By id, the kind and the name of each part that this one refers to."""
        if relations_part(name) not in self.names:
            return {}
        folder = "/" + posixpath.dirname(name)
        return {
            each.attrib["Id"]: (
                each.attrib["Type"].rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, each.attrib["Target"])).lstrip("/"),
            )
            for each in self.tree(relations_part(name))
        }

    def related(self, name: str, kind: str) -> list[str]:
        return [part for own, part in self.relations(name).values() if own == kind and part in self.names]

    def replaced(self, parts: Mapping[str, bytes | None]) -> bytes:
        """The zip with these parts changed or, for None, left out."""
        result = io.BytesIO()
        with zipfile.ZipFile(result, "w") as new:
            for old in self._zip.infolist():
                info = zipfile.ZipInfo(old.filename, old.date_time)
                info.compress_type, info.external_attr = old.compress_type, old.external_attr
                if old.filename not in parts:
                    with self._zip.open(old) as source, new.open(info, "w") as target:
                        shutil.copyfileobj(source, target)
                elif (data := parts[old.filename]) is not None:
                    new.writestr(info, data)
        return result.getvalue()


def relations_part(name: str) -> str:
    return posixpath.join(posixpath.dirname(name), "_rels", posixpath.basename(name) + ".rels")


def new_parser() -> expat.XMLParserType:
    def refuse(*_: object) -> None:
        raise InvalidInput("It declares XML entities or a DTD, which no spreadsheet does. Save it again.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = refuse
    return parser
