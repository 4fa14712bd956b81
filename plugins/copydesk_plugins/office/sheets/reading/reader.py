"""What `read_workbook` answers."""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from openpyxl.utils import get_column_letter

from copydesk import InvalidInput

from ...paging import PAGE_CHARACTERS, paged
from ...wording import counted, listed
from ..areas import LAST_COLUMN, Area, address, area_of, area_or_none, split_sheet
from ..file.workbook import WorkbookFile
from .delimited import SUFFIXES, Delimited
from .overview import overview
from .queries import Condition, column_named, folded, order_of
from .rows import Row, Source, header_for
from .summaries import grouped, summary
from .worksheet import Worksheet

MAX_FOUND = 1_000
MAX_CONDITIONS = 20

_ROOM = PAGE_CHARACTERS - 1_000
_ROWS_IN_OVERVIEW = 20


class Request(NamedTuple):
    sheet: str
    range: str
    formulas: bool
    find: str
    where: list[str]
    sort: str
    summary: bool
    group_by: str
    page: int

    @property
    def chooses_rows(self) -> bool:
        return bool(self.where or self.sort or self.summary or self.group_by)


def read(path: str, data: bytes, arguments: dict[str, Any]) -> str:
    request = Request(**arguments)
    if len(request.where) > MAX_CONDITIONS:
        raise InvalidInput(f"Give at most {MAX_CONDITIONS} conditions.")
    if path.lower().endswith(SUFFIXES):
        blocks = _answer(Delimited(path, data), area_of(request.range) if request.range else Area(), request)
    else:
        blocks = _of_workbook(WorkbookFile(path, data), request)
    return paged(blocks, request.page)


def _of_workbook(file: WorkbookFile, request: Request) -> list[str]:
    title, area = _located(file, request)
    if title:
        return _answer(Worksheet(file, file.sheet(title)), area, request)
    sheets = sorted(
        (each for each in file.sheets() if each.has_cells), key=lambda each: each.state != "visible"
    )
    if request.find and not request.chooses_rows:
        return [block for each in sheets for block in _answer(Worksheet(file, each), area, request)]
    sources = (Worksheet(file, each) for each in sheets)
    first = next((each for each in sources if each.last_row), None)
    if first and (request.range or request.chooses_rows):
        return _answer(first, area, request)
    return [*overview(file), *(["", *_cells(first, area, request, _ROWS_IN_OVERVIEW)] if first else [])]


def _located(file: WorkbookFile, request: Request) -> tuple[str, Area]:
    """A range may also be a table or a name."""
    text = request.range.strip()
    for sheet in file.sheets():
        for table in file.tables(sheet):
            if table.name.casefold() == text.casefold():
                return sheet.title, table.area
    names = [name for name in file.names() if name.get("name", "").casefold() == text.casefold()]
    if names and not area_or_none(text):
        scopes = {name.get("localSheetId"): name for name in names}
        own = str(file.sheets().index(file.sheet(request.sheet))) if request.sheet else None
        text = scopes.get(own, scopes.get(None, names[0])).text or ""
    title, cells = split_sheet(text)
    return title or request.sheet, area_of(cells) if text else Area()


def _answer(source: Source, area: Area, request: Request) -> list[str]:
    if not (request.find or request.chooses_rows):
        return _cells(source, area, request)
    header = header_for(source, area)
    chosen = _Chosen(source, area, header, request)
    if request.group_by or request.summary:
        lines = list(
            grouped(chosen, header, request.group_by) if request.group_by else summary(chosen, header)
        )
        return [chosen.described(), *lines]
    rows = _first(chosen, header, request.sort.strip())
    more = [f"Only the first {MAX_FOUND} are listed. Narrow it, or ask for a summary."] * (
        chosen.count > MAX_FOUND
    )
    headed = [header, *rows] if header and rows and header not in rows else rows
    return [chosen.described(), *more, *_table(headed, request)]


class _Chosen:
    """The rows that a request asks for. They are counted as they go by."""

    def __init__(self, source: Source, area: Area, header: Row | None, request: Request) -> None:
        self._source, self._area, self._header, self._request = source, area, header, request
        self.count = self._hidden = 0
        self._conditions = [Condition(text, header) for text in request.where]
        self._totals: list[int] = []

    def __iter__(self) -> Iterator[Row]:
        request, area, header = self._request, self._area, self._header
        conditions = self._conditions
        if request.chooses_rows and header:
            area = area._replace(top=max(area.top, header.number + 1))
        wanted = folded(request.find)
        for row in self._source.rows(area._replace(left=1, right=LAST_COLUMN) if conditions else area):
            if not all(each.holds(row) for each in conditions) or not (inside := row.within(area)).values:
                continue
            if wanted and wanted not in folded(_searched(inside, request)):
                continue
            if (request.summary or request.group_by or request.sort) and row.is_total:
                self._totals.append(row.number)
                continue
            self.count += 1
            self._hidden += row.is_hidden
            yield inside

    def described(self) -> str:
        noun = "matching row" if self._request.find or self._request.where else "row"
        said = f"{self._source.title!r}: {counted(self.count, noun)}"
        said += f", {self._hidden} of them hidden." if self._hidden else "."
        if self._header and self._request.chooses_rows:
            said += f" Row {self._header.number} is taken as the header."
        if self._totals:
            said += f" Left out as totals: row {listed(self._totals)}."
        if count := sum(each.incomparable for each in self._conditions):
            said += f" Not compared, being text or without a saved value: {counted(count, 'cell')}."
        return said


def _searched(row: Row, request: Request) -> str:
    values = row.values.values()
    return "\0".join([each.text for each in values] + [each.formula for each in values if request.formulas])


def _first(rows: Iterable[Row], header: Row | None, sort: str) -> list[Row]:
    if not sort:
        return heapq.nsmallest(MAX_FOUND, rows, key=lambda row: row.number)
    descending = sort.startswith("-") or sort.lower().endswith(" desc")
    column = column_named(sort.lstrip("-+").lower().removesuffix(" desc").removesuffix(" asc"), header)
    best = heapq.nlargest if descending else heapq.nsmallest
    return best(MAX_FOUND, rows, key=lambda row: order_of(row.values.get(column), descending=descending))


def _cells(source: Source, area: Area, request: Request, most: int = MAX_FOUND) -> list[str]:
    """As many rows as fit on a page, and the range that continues them."""
    header = header_for(source, area)
    above = [header] if header and header.number < area.top else []
    rows: list[Row] = []
    columns = {column for row in above for column in row.values}
    length, onward = sum(len(each.text) for row in above for each in row.values.values()), []
    for row in source.rows(area):
        columns.update(row.values)
        length += sum(len(each.shown(with_formula=request.formulas)) for each in row.values.values()) + 8
        if rows and (length + 3 * len(columns) * (len(rows) + 3) > _ROOM or len(rows) == most):
            last = min(area.bottom, source.last_row)
            is_wide = (area.left, area.right) == (1, LAST_COLUMN)
            rest = (
                f"{row.number}:{last}"
                if is_wide
                else f"{address(row.number, area.left)}:{address(last, area.right)}"
            )
            where = "" if isinstance(source, Delimited) else f"sheet={source.title!r}, "
            onward = [
                f"[There is more. Call again with {where}range={rest!r}, or use find, where or summary.]"
            ]
            area = area._replace(bottom=row.number - 1)
            break
        rows.append(row)
    span = f"rows {rows[0].number} to {rows[-1].number}" if rows else "nothing there"
    heading = f"{source.title!r}: {span}. Its last filled row is {source.last_row}."
    return [heading, *_table(above + rows if rows else [], request), *source.remarks(area), *onward]


def _table(rows: list[Row], request: Request) -> Iterator[str]:
    """Empty rows and columns are left out. Those that remain keep their numbers and letters."""
    columns = sorted(set(itertools.chain.from_iterable(row.values for row in rows)))
    if rows:
        yield " | ".join(["row", *map(get_column_letter, columns)])
    for row in rows:
        values = (row.values.get(column) for column in columns)
        shown = (each.shown(with_formula=request.formulas) if each else "" for each in values)
        yield " | ".join([f"{row.number}{' (hidden)' * row.is_hidden}", *shown]).rstrip(" |")
