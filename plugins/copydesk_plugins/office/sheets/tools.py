"""The tools for workbooks."""

from typing import Any

from copydesk import Tool, ToolContext, tool

from ..apart import TOOL_SECONDS, apart

_spreadsheet_tool = tool(scope="spreadsheet", scope_aliases=["SpreadsheetTool"], timeout=TOOL_SECONDS)


@_spreadsheet_tool
def read_workbook(
    context: ToolContext,
    path: str,
    sheet: str = "",
    range: str = "",
    formulas: bool = False,
    find: str = "",
    where: list[str] = [],  # noqa: B006
    sort: str = "",
    summary: bool = False,
    group_by: str = "",
    page: int = 1,
) -> str:
    """Read an XLSX, CSV or TSV file. With only a path: its sheets and first rows.

    Name a column by header or letter.

    Args:
        range: A1:D20, B:D, 5:9, a table or a name
        find: Text in any cell
        where: All must hold, e.g. "Price >= 10", "Name ~ part"
        sort: A column; -Price descends
        summary: Count, sum, mean, min and max of each column
        group_by: Summary by a column, or Date:month
    """
    request = {"sheet": sheet, "range": range, "formulas": formulas, "page": page, "find": find}
    request |= {"where": where, "sort": sort, "summary": summary, "group_by": group_by}
    data = context.workspace.read(path)
    return str(apart(context.cancellation, "sheets.reading.reader:read", path, data, request))


@_spreadsheet_tool
def edit_workbook(
    context: ToolContext, path: str, operations: list[dict[str, Any]], save_as: str = ""
) -> str:
    """Create or edit an XLSX file. All else in it is kept. Operations are {"op": name, "sheet"?, ...}:

    set(range, values: [[]], header?), append(rows: [[]] or [{header: value}]), formula(range, formula),
    style(range, bold?, color?, fill?, number_format?, align?, wrap?, border?...), clear(range), merge(range),
    unmerge, size(range, width?), freeze(rows?), table(range, name?), delete_table, filter(range),
    chart(type: column|bar|line|area|pie|doughnut|scatter, range, title?, at?), picture(file, at?),
    delete_drawing, import_csv(file), add_sheet(name), rename_sheet(name), copy_sheet(name), move_sheet,
    hide_sheet, delete_sheet(sheet), insert_rows(before, count?), delete_rows(rows: [3, "7:9"]),
    name(name, range), link(range, to), comment(range, text), protect.
    A formula is filled down its range. A chart's range includes its header and, first, the categories.
    The sheet defaults to the one used last.
    Text stays text, even "=1+1". A date is {"date": "2026-03-01"}. [{"op": "help"}] gives all keys.
    """
    from .storing import edit

    return edit(context, path, operations, save_as)


TOOLS: list[Tool] = [read_workbook, edit_workbook]
