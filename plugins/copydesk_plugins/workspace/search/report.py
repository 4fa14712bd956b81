"""A search's result, as a model is told it."""

import math

from copydesk import InvalidInput, ToolContext

from ..folders import files_in
from ..text.paging import page_for_model
from ..wording import count, described, page_note, require_page
from .criteria import Criteria
from .finder import Finder, Found
from .index import Hit

_PER_PAGE = 6
_FAULTS_NAMED = 5


def report(context: ToolContext, criteria: Criteria, page: int, seconds: float) -> str:
    if not criteria.query.strip("* "):
        return page_for_model(_by_name_and_date(context, criteria), page)
    if page < 1:
        raise InvalidInput("Pages are counted from 1.")
    finder = Finder(context, context.cancellation)
    found = finder.search(criteria, (page - 1) * _PER_PAGE, _PER_PAGE, seconds=seconds)
    require_page(page, last := math.ceil(found.total / _PER_PAGE))
    opening = f"{count(found.total, 'passage')}, best first. Cite the path of any that you use."
    parts = [opening if found.total else "No passage holds any of those words. Try others."]
    parts += map(_quoted, found.hits)
    parts += _caveats(found)
    return "\n\n".join([*parts, page_note(page, last)] if last > 1 else parts)


def _by_name_and_date(context: ToolContext, criteria: Criteria) -> str:
    files = criteria.among(files_in(context.workspace, criteria.folder))
    if not files:
        return "No file matches."
    files.sort(key=lambda file: file.modified, reverse=True)
    return "\n".join([f"{count(len(files), 'file')}, newest first:", *map(described, files)])


def _quoted(hit: Hit) -> str:
    passage = hit.passage
    where = [hit.file.path]
    if passage.heading:
        where.append(f"under “{passage.heading}”")
    if passage.page:
        where.append(f"read_file page={passage.page}")
    return f"=== {', '.join(where)}\n{passage.text or '[Only its name matches.]'}"


def _caveats(found: Found) -> list[str]:
    caveats = []
    if found.pending:
        caveats.append(f"[Not yet indexed, so not searched: {count(found.pending, 'file')}. Search again.]")
    if found.faults:
        lines = ["Left out:", *(f"- {fault}" for fault in found.faults[:_FAULTS_NAMED])]
        if more := found.faults[_FAULTS_NAMED:]:
            lines.append(f"- And {len(more):,} more. Narrow the search by name or folder to see them.")
        caveats.append("\n".join(lines))
    return caveats
