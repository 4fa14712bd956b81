"""Choosing and ordering rows by what is in their columns."""

import operator
import re
import unicodedata
from collections.abc import Callable
from typing import Any

from openpyxl.utils import get_column_letter

from copydesk import InvalidInput

from ...wording import listed
from ..areas import area_or_none
from .rows import Row, Value

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|<>|==|=|<|>|~|\scontains\s)\s*(.*)", re.DOTALL | re.IGNORECASE)
_QUOTED = re.compile("'[^']*'|\"[^\"]*\"")
_SECOND_SIGN = re.compile(r"\A[<>=~]|\s(?:and|or|&&?|\|\|?)\s.*[<>=~]", re.IGNORECASE)
_NUMBER = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)%?")
_DATE = re.compile(r"[0-9]{4}(?:-[0-9]{2}(?:-[0-9]{2}(?:[ t][0-9:]+)?)?)?")
_ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def folded(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())).casefold()


def column_named(name: str, header: Row | None) -> int:
    """By its header, or else by its letter. `ID` and `SKU` are taken for headers that are not there."""
    headings = {} if header is None else header.values
    wanted = folded(name.strip().strip("\"'`"))
    found = [column for column, value in headings.items() if folded(value.text) == wanted]
    if len(found) > 1:
        raise InvalidInput(
            f"Columns {listed(list(map(get_column_letter, found)))} are all {name!r}. Give a letter."
        )
    area = area_or_none(f"{wanted}1") if wanted.isalpha() else None
    if found or (area and (len(wanted) == 1 or not headings or area.left <= max(headings))):
        return found[0] if found else area.left  # type: ignore[union-attr]
    known = listed([repr(value.text[:40]) for value in headings.values()], 60)
    raise InvalidInput(
        f"There is no column {name[:60]!r}. Give its letter{f', or one of: {known}' * bool(known)}."
    )


class Condition:
    def __init__(self, text: str, header: Row | None) -> None:
        if not (parts := _CONDITION.fullmatch(text.strip())):
            raise InvalidInput(
                f'{text[:60]!r} is no condition. Write one as "Price >= 10", with = != < <= > >= or ~.'
            )
        if _SECOND_SIGN.search(parts[3]) and not _QUOTED.fullmatch(parts[3]):
            raise InvalidInput(
                f"{text[:60]!r} has more than one of = != < <= > >= and ~. List each condition by itself,"
                " and call again for an alternative. Put quotes around a value that holds such a sign."
            )
        self._column, self._sign = column_named(parts[1], header), parts[2].strip().lower()
        self._wanted = wanted = folded(re.sub(r"\A(['\"])(.*)\1\Z", r"\2", parts[3]))
        self._number = float(wanted.replace("%", "e-2")) if _NUMBER.fullmatch(wanted) else None
        self._date = wanted.replace("t", " ") if _DATE.fullmatch(wanted) else ""
        self._compare = _ORDERINGS.get(self._sign) or operator.eq
        self.incomparable = 0
        """How many cells it has met that may well be meant, but hold no such value."""
        if self._sign in _ORDERINGS and self._number is None and not self._date:
            raise InvalidInput(f"{self._sign} takes a number such as 1200.5, or a date such as 2026-03-01.")

    def holds(self, row: Row) -> bool:
        return self._matches(row.values.get(self._column)) != (self._sign in ("!=", "<>"))

    def _matches(self, value: Value | None) -> bool:
        if value is None:
            return not self._wanted
        if value.kind == "unsaved":
            self.incomparable += 1
        elif self._sign in ("~", "contains"):
            return self._wanted in folded(value.text)
        elif self._number is not None and value.number is not None:
            return bool(self._compare(float(f"{value.number:.15g}"), self._number))
        elif self._date and (value.kind == "date" or ("-" in value.text and _DATE.fullmatch(value.text))):
            return bool(self._compare(value.text[: len(self._date)], self._date))
        elif self._sign in _ORDERINGS:
            self.incomparable += 1
        else:
            return folded(value.text) == self._wanted
        return False


def order_of(value: Value | None, *, descending: bool) -> tuple[int, Any]:
    """Numbers come first, then dates, then text, and empty cells last, in either direction."""
    rank = 3 if value is None else {"number": 0, "date": 1}.get(value.kind, 2)
    key = "" if value is None else value.number if value.kind == "number" else value.text.casefold()
    return -rank if descending else rank, key
