"""A tool by which an agent hands its user a file."""

import csv
import io
import re
from pathlib import PurePosixPath

from copydesk import InvalidInput, Tool, ToolContext, hookimpl, tool

# Other kinds are binary, or run when they are opened.
_SUFFIXES = (".md", ".txt", ".csv", ".tsv", ".html", ".json", ".xml", ".yaml", ".yml", ".svg", ".ics")
_FORMULA = re.compile(r"[\t\r]|\s*+[-=+@－＝＋＠]")
_NUMBER = re.compile(r"\s*+[-+][\d.,]++%?\s*+")


@tool(scope="downloads")
def give_file(name: str, content: str, context: ToolContext) -> str:
    """Give the user a text file to download.

    Args:
        name: With a suffix, such as report.md or pages.csv.
        content: All of its text.
    """
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in _SUFFIXES:
        raise InvalidInput(f"The name must end in one of: {', '.join(_SUFFIXES)}.")
    if suffix in (".csv", ".tsv"):
        content = _for_a_spreadsheet(content, "\t" if suffix == ".tsv" else _delimiter(content))
    context.give_file(name, content.encode())
    return "The user has the file, with a link to it. Do not write a link yourself."


@hookimpl
def register_tools() -> list[Tool]:
    return [give_file]


def _delimiter(table: str) -> str:
    return max(",;\t", key=table.partition("\n")[0].count)


def _for_a_spreadsheet(table: str, delimiter: str) -> str:
    """No cell is taken for a formula, and Excel reads it as UTF-8."""
    try:
        rows = list(csv.reader(io.StringIO(table.removeprefix("\ufeff"), newline=""), delimiter=delimiter))
    except csv.Error as error:
        raise InvalidInput(f"The table cannot be read: {error}. Check its quotes.") from error
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter).writerows(map(_guarded, row) for row in rows)
    return ("" if table.isascii() else "\ufeff") + written.getvalue()


def _guarded(cell: str) -> str:
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell
