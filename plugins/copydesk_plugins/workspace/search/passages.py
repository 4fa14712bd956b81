"""From a file to the passages by which it is found."""

import bisect
import re
from dataclasses import dataclass

from copydesk import CopydeskError, InvalidInput, WorkspaceFile

from ..paths import is_picture, suffix_of
from ..text.paging import pieces
from ..text.reading import Owner

PASSAGE_CHARACTERS = 1200
MAX_CHARACTERS = 5_000_000

_HEADING = re.compile(r"^#{1,6} +(\S[^\r\n]{0,119})", re.MULTILINE)
_WEB_PAGES = (".html", ".htm", ".xhtml")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    heading: str
    """The last one before it."""
    page: int
    """Of the file, as it is read. It is 0 if there is only one, or it is not known."""


@dataclass(frozen=True)
class Reading:
    file: WorkspaceFile
    passages: list[Passage]
    fault: str = ""
    is_final: bool = True
    """False if another try might read the same file."""


def read(owner: Owner, file: WorkspaceFile) -> Reading:
    if is_picture(file.path):
        return Reading(file, [], f"{file.path} is a picture, which is found only by its name.")
    is_markup = suffix_of(file.path) in _WEB_PAGES
    try:
        if is_markup:
            text = owner.markdown_of(file.path, owner.workspace.read(file.path))
        else:
            text = owner.workspace.text(file.path)
    except CopydeskError as error:
        is_final = isinstance(error, InvalidInput) and error.code != "missing_extra"
        return Reading(file, [], error.message, is_final)
    fault = f"Only the first {MAX_CHARACTERS:,} characters of {file.path} are searched. Split it."
    passages = _passages(text[:MAX_CHARACTERS], file.path, is_paged=not is_markup)
    return Reading(file, passages, fault if len(text) > MAX_CHARACTERS else "")


def _passages(text: str, path: str, *, is_paged: bool) -> list[Passage]:
    page_starts = [page.start for page in pieces(text, path)] if is_paged else []
    headings = list(_HEADING.finditer(text))
    passages = []
    for piece in pieces(text, path, PASSAGE_CHARACTERS):
        above = bisect.bisect_right(headings, piece.start, key=re.Match.start)
        page = bisect.bisect_right(page_starts, piece.start) if len(page_starts) > 1 else 0
        body = re.sub(r"\r\n?", "\n", piece.of(text)).strip()
        passages.append(Passage(body, headings[above - 1][1].strip() if above else "", page))
    return passages
