"""What a formula refers to. openpyxl's tokenizer is too slow for whole sheets, and splits no reference."""

import re

_CELL = r"\$?[A-Za-z]{1,3}\$?[0-9]{1,7}"
_AREA = rf"{_CELL}(?::{_CELL})?|\$?[A-Za-z]{{1,3}}:\$?[A-Za-z]{{1,3}}|\$?[0-9]{{1,7}}:\$?[0-9]{{1,7}}"
_COLUMNS = r"\[(?:[^\[\]']|'.|\[(?:[^\[\]']|'.)*+\])*+\]"

TOKEN = re.compile(
    rf"""
    (?P<text>"(?:[^"]|"")*+")
    | (?P<error>\#(?:N/A|DIV/0!|NAME\?|[A-Z]++!))
    | (?P<prefix>(?:'(?P<quoted>(?:[^']|'')++)'|(?P<bare>(?:\[[^\[\]]*+\])?[\w.]*+(?::[\w.]++)?))!)?
      (?:
        (?P<area>{_AREA})(?![\w.(\[!])
        | (?P<function>[^\W\d][\w.]*+)\s*+\(
        | (?P<name>(?:[^\W\d]|\\)[\w.]*+)(?P<columns>{_COLUMNS})?
        | (?P<own_columns>{_COLUMNS})
      )
    | [0-9.]++(?:[Ee][-+]?[0-9]++)?
    | (?P<sign>\S)
    """,
    re.VERBOSE,
)


def sheet_of(token: re.Match[str]) -> str:
    """The name before its `!`. That of another workbook has brackets, and a run of sheets has a colon."""
    return token["quoted"].replace("''", "'") if token["quoted"] else token["bare"] or ""


def function_of(token: re.Match[str]) -> str:
    """As it is typed, without the prefixes that a file gives it."""
    return (token["function"] or "").upper().removeprefix("_XLFN.").removeprefix("_XLWS.")
