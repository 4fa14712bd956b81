"""Dates as people write them. A field holds them as 2026-03-04 or 2026-03-04T09:30:00."""

import contextlib
import re
from dataclasses import dataclass
from datetime import date, datetime, time

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9]{2}:[0-9]{2}:[0-9]{2})?")
_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:end]: number for number, name in enumerate(_NAMES.split(), 1) for end in (3, 4, None)}
_CLOCK = r"(?:(?:T|,? )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d))? ?(?P<half>[ap]m)?)?"
_FORMS = [
    re.compile(form + _CLOCK, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        r"(?P<day>\d\d?)(?P<gap>\.)(?P<month>\d\d?)\.(?P<year>\d{4})",
        r"(?P<first>\d\d?)(?P<gap>[-/])(?P<next>\d\d?)(?P=gap)(?P<year>\d{4}|(?<=/)\d\d)",
        r"(?P<day>\d\d?)[- ](?P<month>[a-z]{3,9})[- ](?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]


@dataclass(frozen=True)
class Date:
    readings: dict[str, str]
    """Its value for each order that it can have been written in."""
    gap: str | None
    """What is between its parts, if they are numbers and the year is last."""

    @property
    def is_ambiguous(self) -> bool:
        return len(set(self.readings.values())) > 1

    @property
    def order(self) -> str | None:
        """The order that it proves."""
        return next(iter(self.readings)) if len(self.readings) == 1 else None

    def value(self, order: str) -> str:
        return self.readings[self.order or order]


def read_date(text: str) -> Date | None:
    match = (
        next(filter(None, (form.fullmatch(text) for form in _FORMS)), None) if 5 < len(text) < 40 else None
    )
    if match is None:
        return None
    parts, year = match.groupdict(), int(match["year"])
    if len(match["year"]) == 2:
        year += 2000 if year < 30 else 1900  # As Excel has it.
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"].lower() == "pm")
    if "first" in parts:
        orders = {DAY_FIRST: (parts["first"], parts["next"]), MONTH_FIRST: (parts["next"], parts["first"])}
    else:
        orders = dict.fromkeys((DAY_FIRST, MONTH_FIRST), (parts["day"], parts["month"]))
    readings = {}
    for order, (day, month) in orders.items():
        with contextlib.suppress(ValueError):
            clock = time(hour, int(match["minute"] or 0), int(match["second"] or 0))
            calendar_day = date(year, _MONTHS.get(month.lower()) or int(month), int(day))
            readings[order] = iso(datetime.combine(calendar_day, clock))
    return Date(readings, parts.get("gap") if match.start("year") else None) if readings else None


def iso(moment: datetime) -> str:
    return moment.isoformat(timespec="seconds").removesuffix("T00:00:00")


def is_iso(text: str) -> bool:
    return bool(ISO.fullmatch(text) and (found := read_date(text)) and found.value(DAY_FIRST) == text)


def spell_date(value: str, order: str, model: Date | None) -> str:
    if not (model and model.gap):
        return value
    year, month, day = value[:10].split("-")
    parts = (day, month, year) if order == DAY_FIRST or model.gap == "." else (month, day, year)
    return f"{model.gap.join(parts)} {value[11:]}".strip()
