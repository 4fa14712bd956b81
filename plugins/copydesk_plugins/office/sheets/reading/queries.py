"""Choosing and ordering rows by what is in their columns."""

import operator
import re
from collections.abc import Callable
from typing import Any

from openpyxl.utils import get_column_letter

from copydesk import InvalidInput

from ..areas import area_or_none, listed
from .rows import Row, Value

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|<>|==|=|<|>|~|\scontains\s)\s*(.*)", re.DOTALL | re.IGNORECASE)
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "=": operator.eq,
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def folded(text: str) -> str:
    return " ".join(text.split()).casefold()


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


def condition(text: str, header: Row | None) -> Callable[[Row], bool]:
    if not (parts := _CONDITION.fullmatch(text.strip())):
        raise InvalidInput(
            f'{text[:60]!r} is no condition. Write one as "Price >= 10", with = != < <= > >= or ~.'
        )
    column, sign = column_named(parts[1], header), parts[2].strip().lower()
    wanted = folded(re.sub(r"\A(['\"])(.*)\1\Z", r"\2", parts[3]))
    is_figure = re.fullmatch(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)%?", wanted)
    number = float(wanted.replace("%", "e-2")) if is_figure else None
    is_date = bool(re.fullmatch(r"[0-9]{4}-[0-9]{2}(?:-[0-9]{2}(?:[ t][0-9:]+)?)?", wanted))
    compare = _COMPARISONS.get(sign, operator.eq)
    if compare is not operator.eq and number is None and not is_date:
        raise InvalidInput(f"{sign} takes a number such as 1200.5, or a date such as 2026-03-01.")

    def holds(value: Value | None) -> bool:
        own = folded(value.text) if value else ""
        if sign in ("~", "contains"):
            return wanted in own
        if value and number is not None and value.number is not None:
            return compare(float(f"{value.number:.15g}"), number)
        if value and value.kind == "date" and (is_date or len(wanted) == len("2026")):
            return compare(own[: len(wanted)].replace("t", " "), wanted.replace("t", " "))
        return compare is operator.eq and own == wanted

    return lambda row: holds(row.values.get(column)) != (sign in ("!=", "<>"))


def order_of(value: Value | None, *, descending: bool) -> tuple[int, Any]:
    """Numbers come first, then dates, then text, and empty cells last, in either direction."""
    rank = 3 if value is None else {"number": 0, "date": 1}.get(value.kind, 2)
    key = "" if value is None else value.number if value.kind == "number" else value.text.casefold()
    return -rank if descending else rank, key
