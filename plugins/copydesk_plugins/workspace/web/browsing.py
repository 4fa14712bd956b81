"""The pages that list files: a folder, a search's hits, and those that were deleted."""

import math
import re

from markupsafe import Markup

from copydesk_web import kit

from ..folders import Folder, files_in
from ..history import deleted_files
from ..paths import tidy
from ..search.criteria import Criteria
from ..search.finder import Finder, Found
from ..search.index import Hit
from ..search.words import UNSPACED, WORD, folded, words_in
from .layout import page_number, paged, render

_ROWS = 100
_HITS = 20
_NAMED = 10
_INDEXING_SECONDS = 5
_EXCERPT_CHARACTERS = 280
# What ends a heading, a paragraph, an item or a cell. A line that is only wrapped goes on in small letters.
_LAYOUT = re.compile(r"^#+ |^[-*] |\||\n(?![a-z])", re.MULTILINE)


def folder_page(path: str) -> str:
    folder = Folder(tidy(path), files_in(kit.workbench().workspace, path))
    rows, number, last = paged(folder.children(), _ROWS)
    return render("folder", folder.path, folder=folder, rows=rows, number=number, last=last)


def search_page(folder: str, query: str) -> str:
    """Files by their names, and then passages by their words."""
    bench, number = kit.workbench(), page_number()
    named = Criteria(name=query).among(files_in(bench.workspace, folder))
    found = Found(0, [], [], 0)
    if "*" in query or not words_in(query):  # A pattern for names, which has no words to look for.
        named_here, number, last = paged(named, _ROWS)
    else:
        criteria = Criteria(query=query, folder=folder)
        found = Finder(bench).search(criteria, (number - 1) * _HITS, _HITS, seconds=_INDEXING_SECONDS)
        named_here, last = named[:_NAMED] if number == 1 else [], math.ceil(found.total / _HITS)
    shown = {"named": named_here, "named_total": len(named), "found": found, "excerpt": _excerpt}
    return render("search", tidy(folder), query=query, number=number, last=last, **shown)


def deleted_page() -> str:
    rows, number, last = paged(deleted_files(kit.workbench().workspace), _ROWS)
    return render("deleted", "", rows=rows, number=number, last=last)


def _excerpt(hit: Hit) -> Markup:
    """The stretch of the passage with the most different words that matched, and those marked."""
    parts = (part.strip() for part in _LAYOUT.split(hit.passage.text))
    text = " · ".join(" ".join(part.split()) for part in parts if part.strip("-: "))
    marks = _marks(text, hit.words)

    def variety(start: int) -> int:
        return len({folded(text[a:b]) for a, b in marks if start <= a and b <= start + _EXCERPT_CHARACTERS})

    start = max((max(at - 60, 0) for at, _ in marks), key=variety, default=0)
    start = text.rfind(" ", max(start - 20, 0), start) + 1 or start
    end = start + _EXCERPT_CHARACTERS
    end = max(text.find(" ", end, end + 20), end)
    excerpt, position = Markup("… " if start else ""), start
    for a, b in marks:
        if position <= a and b <= end:
            excerpt += Markup("{}<mark>{}</mark>").format(text[position:a], text[a:b])
            position = b
    return excerpt + text[position:end] + (" …" if end < len(text) else "")


def _marks(text: str, matched: frozenset[str]) -> list[tuple[int, int]]:
    """In a script without spaces, what matched is one or two characters."""
    spaced = UNSPACED.sub(lambda run: " " * len(run[0]), text)
    spans = [word.span() for word in WORD.finditer(spaced) if folded(word[0]) in matched]
    places = (at for run in UNSPACED.finditer(text) for at in range(*run.span()))
    spans += [(at, at + 1) for at in places if {text[at], text[at - 1 : at + 1], text[at : at + 2]} & matched]
    return sorted(spans)
