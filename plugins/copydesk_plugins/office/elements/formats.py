"""The three formats: telling them by name and by content, and opening one as a tree."""

import importlib
import io
import zipfile
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from copydesk import InvalidInput

from ..packages import checked

if TYPE_CHECKING:
    from .element import Batch, Root

_CONTENT_TYPES = "[Content_Types].xml"


class Format(NamedTuple):
    noun: str
    suffix: str
    with_macros: str
    template: str
    folder: str
    """Where a package of this format has its parts."""
    root: str


_FORMATS = (
    Format("presentation", ".pptx", ".pptm", ".potx", "ppt/", "slides.deck:Deck"),
    Format("Word document", ".docx", ".docm", ".dotx", "word/", "documents.document:Document"),
    Format("workbook", ".xlsx", ".xlsm", ".xltx", "xl/", "workbooks.workbook:Workbook"),
)
_MAIN_TYPES = {".potx": "presentation", ".dotx": "document", ".xltx": "sheet"}


def format_of(path: str) -> Format:
    for each in _FORMATS:
        if _suffix(path) in (each.suffix, each.with_macros, each.template):
            return each
    raise InvalidInput(
        f"{path} must end in .pptx, .docx or .xlsx. Save an older file in one of these formats."
    )


def require_readable(path: str, data: bytes) -> None:
    names, claimed = checked(path, data), format_of(path)
    found = [each for each in _FORMATS if any(name.startswith(each.folder) for name in names)]
    if not found:
        raise InvalidInput(f"{path} is no {claimed.noun}. Save it again as {claimed.suffix}.")
    if claimed not in found:
        raise InvalidInput(f"{path} is really a {found[0].noun}. Rename it to end in {found[0].suffix}.")


def require_convertible(source: str, target: str) -> None:
    own = format_of(source)
    allowed = {_suffix(source), own.suffix if _suffix(source) == own.template else _suffix(source)}
    if _suffix(target) not in allowed:
        raise InvalidInput(f"save_as must end in {' or '.join(sorted(allowed))}.")


def opened(path: str, data: bytes | None, batch: "Batch") -> "Root":
    """Without data, a new one."""
    module, _, name = format_of(path).root.partition(":")
    kind = getattr(
        importlib.import_module(f"{__package__}.{module}"), name
    )  # Each library is slow to import.
    root: Root = kind(path, data, batch)
    return root


def converted(data: bytes, source: str, target: str) -> bytes:
    """A template differs from what is made of it by one content type."""
    if _suffix(source) == _suffix(target):
        return data
    main = f".{_MAIN_TYPES[_suffix(source)]}.main+xml".encode()
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(file, "w") as new:
        for part in old.infolist():
            content = old.read(part)
            new.writestr(
                part,
                content.replace(b".template.main+xml", main) if part.filename == _CONTENT_TYPES else content,
            )
    return file.getvalue()


def _suffix(path: str) -> str:
    return PurePosixPath(path.strip()).suffix.lower()
