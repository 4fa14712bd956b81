"""Figures about many rows, so that nobody has to page through them."""

import math
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from openpyxl.utils import get_column_letter

from copydesk import InvalidInput

from ...wording import counted
from .queries import column_named
from .rows import Row, Value

MAX_GROUPS = 10_000

_COMMONEST = 5
_ISO_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_PERIODS = {"year": len("2026"), "month": len("2026-03"), "day": len("2026-03-01")}


class _Column:
    def __init__(self) -> None:
        self.numbers = array("d")
        self.dates: list[str] = []
        self.texts: Counter[str] = Counter()
        self.others: Counter[str] = Counter()

    def add(self, value: Value) -> None:
        if value.number is not None:
            self.numbers.append(value.number)
        elif value.kind == "date":
            self.dates.append(value.text)
        elif value.kind in ("error", "unsaved"):
            self.others["errors" if value.kind == "error" else "formulas with no saved value"] += 1
        elif value.text:
            self.texts[value.text] += 1

    def figures(self) -> Iterator[str]:
        if numbers := sorted(self.numbers):
            total, middle = math.fsum(numbers), len(numbers) // 2
            figures = {
                "sum": total,
                "mean": total / len(numbers),
                "median": (numbers[middle] + numbers[~middle]) / 2,
            }
            figures |= {"min": numbers[0], "max": numbers[-1]}
            yield ", ".join(
                [counted(len(numbers), "number"), *(f"{name} {each:.15g}" for name, each in figures.items())]
            )
        yield from (f"{count} {what}" for what, count in self.others.items())

    def words(self) -> Iterator[str]:
        if self.dates:
            yield f"{counted(len(self.dates), 'date')}, {min(self.dates)} to {max(self.dates)}"
        if self.texts:
            commonest = [f"{_short(text)!r} ×{count}" for text, count in self.texts.most_common(_COMMONEST)]
            count = counted(self.texts.total(), "text")
            yield f"{count}, {len(self.texts)} different, most often {', '.join(commonest)}"


def summary(rows: Iterable[Row], header: Row | None) -> Iterator[str]:
    columns: dict[int, _Column] = defaultdict(_Column)
    for row in rows:
        for at, value in row.values.items():
            columns[at].add(value)
    for at, column in sorted(columns.items()):
        yield f"{_label(at, header)}: {'; '.join([*column.figures(), *column.words()])}"


def grouped(rows: Iterable[Row], header: Row | None, group_by: str) -> Iterator[str]:
    """`Region`, or `Date:month`. The groups of dates are in order, and others largest first."""
    name, _, period = group_by.rpartition(":")
    length = _PERIODS.get(period.strip().lower())
    by = column_named(name if length else group_by, header)
    groups: dict[str, dict[int, _Column]] = defaultdict(lambda: defaultdict(_Column))
    sizes: Counter[str] = Counter()
    for row in rows:
        key = row.values.get(by)
        group = "" if key is None else key.text[:length] if _ISO_DATE.match(key.text) else key.shown()
        sizes[group] += 1
        if len(sizes) > MAX_GROUPS:
            raise InvalidInput(f"That makes more than {MAX_GROUPS:,} groups. Narrow it with where.")
        for at, value in row.values.items():
            if at != by and value.kind in ("number", "error", "unsaved"):
                groups[group][at].add(value)
    for group, size in sorted(sizes.items()) if length else sizes.most_common():
        lines = (
            f"  {_label(at, header)}: {'; '.join(each.figures())}"
            for at, each in sorted(groups[group].items())
        )
        yield "\n".join([f"{group or '(empty)'}: {counted(size, 'row')}", *lines])


def _label(column: int, header: Row | None) -> str:
    heading = header.values.get(column) if header else None
    return get_column_letter(column) + (f" {_short(heading.text)!r}" if heading else "")


def _short(text: str) -> str:
    return text if len(text) <= 60 else f"{text[:60]}…"
