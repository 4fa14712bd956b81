"""Rows of values, from a workbook or a CSV file alike."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, Protocol

from ..areas import Area, area_or_none
from ..references import TOKEN, function_of

Kind = Literal["text", "number", "date", "truth", "error", "unsaved"]

ROWS_SAMPLED = 30

_MISTAKABLE = re.compile(r'\A(?:[\s=#"]|[-+]?[0-9][0-9.,:%Ee+ -]*\Z|(?:TRUE|FALSE)\Z)|[|\x00-\x1f]|\s\Z')
_TOTAL = re.compile(r"(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal)\s*:?", re.IGNORECASE)
_YEARS = range(1900, 2100)


class Value(NamedTuple):
    kind: Kind
    text: str
    number: float | None = None
    formula: str = ""

    def shown(self, *, with_formula: bool = False) -> str:
        """Text is quoted if it could be taken for something else."""
        text = self.text
        if self.kind == "text" and (_MISTAKABLE.search(text) or (self.formula and with_formula)):
            text = json.dumps(text, ensure_ascii=False)
        if self.kind != "unsaved" and not (self.formula and with_formula):
            return text
        typed = " ".join(re.sub(r"_xl(?:fn|ws|pm)\.", "", self.formula).splitlines())
        return f"={typed} (no saved value)" if self.kind == "unsaved" else f"={typed} → {text}"


class Row(NamedTuple):
    number: int
    values: dict[int, Value]
    """By column, and only those that are filled."""
    is_hidden: bool = False

    def within(self, area: Area) -> "Row":
        if area.left <= min(self.values) and max(self.values) <= area.right:
            return self
        return self._replace(values={at: each for at, each in self.values.items() if at in area.columns})

    @property
    def is_total(self) -> bool:
        """Whether it is labelled so, or sums up the cells above it."""
        first = next(iter(self.values.values()))
        if first.kind == "text" and _TOTAL.fullmatch(first.text.strip()):
            return True
        return any(self._sums_above(at, each.formula) for at, each in self.values.items() if each.formula)

    def _sums_above(self, column: int, formula: str) -> bool:
        if not formula.startswith(("SUM(", "SUBTOTAL(", "AVERAGE(")):
            return False
        tokens = list(TOKEN.finditer(formula))
        if function_of(tokens[0]) == "SUBTOTAL" and any(token["columns"] for token in tokens):
            return True
        areas = [area_or_none(token["area"]) for token in tokens if token["area"] and not token["prefix"]]
        return len(areas) == 1 and any(
            area and area.left == area.right == column and area.bottom < self.number for area in areas
        )


class Source(Protocol):
    title: str
    last_row: int
    """The last that is filled."""

    def rows(self, area: Area) -> Iterator[Row]:
        """Those that have something within it."""

    def remarks(self, area: Area) -> list[str]:
        """What else someone who looked at these cells would see."""


def header_among(rows: Iterable[Row]) -> Row | None:
    """The first row that is about as full as any, if it reads like names. Those above it are titles."""
    sample = list(itertools.islice(rows, ROWS_SAMPLED))
    widest = max((len(row.values) for row in sample), default=0)
    for row, below in itertools.zip_longest(sample, sample[1:]):
        if len(row.values) > widest / 2:
            names = (_is_name(each, below and below.values.get(at)) for at, each in row.values.items())
            return row if all(names) else None
    return None


def header_for(source: Source, area: Area) -> Row | None:
    """A range that begins below an empty row may be a table of its own."""
    columns = Area(left=area.left, right=area.right)
    above = area.top > 1 and next(source.rows(columns._replace(top=area.top - 1, bottom=area.top - 1)), None)
    return (None if above else header_among(source.rows(area))) or header_among(source.rows(columns))


def _is_name(value: Value, below: Value | None) -> bool:
    """Columns may be named by years and by dates."""
    if value.kind == "date":
        return below is not None and below.kind != "date"
    return value.kind == "text" or (value.number in _YEARS and bool(below and below.number not in _YEARS))
