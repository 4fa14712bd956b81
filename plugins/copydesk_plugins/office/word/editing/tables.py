"""Operations on tables. Rows and columns count from 1, with the header."""

from collections.abc import Iterator

from copydesk import InvalidInput

from ...runs import W
from .. import tables
from ..markup import Element, children, find, number, remove, value
from .editor import Editor
from .removal import release

Rows = list[list[str | None]]


def table(
    editor: Editor, rows: Rows, header: bool = True, after: int | None = None, before: int | None = None
) -> None:
    """A new table of plain text."""
    if not (columns := max(map(len, rows), default=0)):
        raise InvalidInput("rows is empty.")
    padded = [[*row, *[""] * (columns - len(row))] for row in rows]
    cells = [[tables.plain_cell(editor.document, text or "") for text in row] for row in padded]
    position = editor.position(after, before)
    width = editor.writer(position).room[0]
    editor.insert(position, [tables.table(editor.document, cells, width, has_header=header)])


def set_cell(editor: Editor, block: int, row: int, column: int, text: str) -> None:
    """Replace a cell's text, keeping its format. Rows and columns count from 1, with the header."""
    cells = children(_row(editor, block, row), "tc")
    if not 1 <= column <= len(cells):
        raise InvalidInput(f"row {row} has columns 1 to {len(cells)}.")
    cell = cells[column - 1]
    if _continues(cell):
        raise InvalidInput("that cell is merged with the one above it. Set that one.")
    old = children(cell, "p", "tbl")
    new = tables.paragraph_like(next(cell.iter(f"{W}p"), None), text)
    (old[0].addprevious if old else cell.append)(new)
    release(editor.document, old, new)
    for each in old:
        remove(each)


def add_rows(editor: Editor, block: int, rows: Rows, after_row: int | None = None) -> None:
    """New rows that look like those beside them, at the end unless placed."""
    existing = editor.rows(block)
    if not rows or sum(map(len, rows)) > tables.MAX_CELLS:
        raise InvalidInput(f"rows needs 1 to {tables.MAX_CELLS:,} cells.")
    after = len(existing) if after_row is None else after_row
    if not 0 <= after <= len(existing) or not existing:
        raise InvalidInput(f"the table has rows 1 to {len(existing)}.")
    model = existing[min(max(after - 1, 1), len(existing) - 1)]
    if after < len(existing) and any(map(_continues, children(existing[after], "tc"))):
        raise InvalidInput(
            f"rows {after} and {after + 1} share a merged cell. Add the rows above or below it."
        )
    position = editor.after_row(existing[after - 1] if after else find(editor.blocks(block)[0], "tblGrid"))
    for texts in rows:
        position.addprevious(tables.row_like(model, [text or "" for text in texts]))


def delete_rows(editor: Editor, block: int, row: int, through: int = 0) -> None:
    """Remove rows, from row through the last."""
    rows = [_row(editor, block, each) for each in range(row, (through or row) + 1)]
    if not rows:
        raise InvalidInput(f"through is the number of the last row, so it cannot be less than {row}.")
    if len(rows) == len(tables.rows_of(editor.blocks(block)[0])):
        raise InvalidInput("a table needs a row. Use delete to remove the table.")
    for each in rows:
        _hand_down_merged(each)
    release(editor.document, rows)
    for each in rows:
        editor.after_row(each)
        remove(each)


def _row(editor: Editor, block: int, row: int) -> Element:
    rows = editor.rows(block)
    if not 1 <= row <= len(rows):
        raise InvalidInput(f"the table has rows 1 to {len(rows)}.")
    if rows[row - 1].getparent() is None:
        raise InvalidInput(f"row {row} was deleted earlier in this batch.")
    return rows[row - 1]


def _continues(cell: Element) -> bool:
    return find(cell, "tcPr/vMerge") is not None and value(cell, "tcPr/vMerge") != "restart"


def _hand_down_merged(row: Element) -> None:
    """A merged cell that begins in this row begins in the next instead."""
    following = next(row.itersiblings(f"{W}tr"), None)
    below = {} if following is None else dict(_by_grid(following))
    for column, cell in list(_by_grid(row)):
        if value(cell, "tcPr/vMerge") == "restart" and column in below and _continues(below[column]):
            below[column][:] = list(cell)


def _by_grid(row: Element) -> Iterator[tuple[int, Element]]:
    column = number(value(row, "trPr/gridBefore"))
    for cell in children(row, "tc"):
        yield column, cell
        column += number(value(cell, "tcPr/gridSpan"), 1)
