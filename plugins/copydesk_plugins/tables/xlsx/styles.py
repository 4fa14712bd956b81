"""A cell's style says whether its number is a date, or has leading zeros."""

import contextlib
import re
from datetime import datetime, time, timedelta

from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900, from_excel, to_excel

from ..dates import iso
from ..grid import Cell
from ..numbers import tidy
from .markup import children, start_tag, with_attribute
from .package import Package

_ASIAN_DATES = (*range(27, 37), *range(50, 59))
_CELL_STYLES = re.compile(rb"<((?:[\w.-]+:)?cellXfs)\b.*?</\1>", re.DOTALL)


class Styles:
    def __init__(self, package: Package, part: str | None, *, is_1904: bool) -> None:
        self.part, self._package = part, package
        self._epoch = CALENDAR_MAC_1904 if is_1904 else CALENDAR_WINDOWS_1900
        formats = {**BUILTIN_FORMATS, **dict.fromkeys(_ASIAN_DATES, "yyyy-mm-dd")}
        codes, self._quoted, self._added = [], dict[int, int](), list[int]()
        if part:
            tree = package.tree(part)
            own = tree.iterfind("{*}numFmts/{*}numFmt")
            formats |= {int(each.attrib["numFmtId"]): each.get("formatCode", "") for each in own}
            for number, style in enumerate(tree.iterfind("{*}cellXfs/{*}xf")):
                codes.append(formats.get(int(style.get("numFmtId", 0)), "")[:255])
                if style.get("quotePrefix") in ("1", "true"):
                    self._quoted[number] = number
        self._count = len(codes)
        self.dates = {number for number, code in enumerate(codes) if is_date_format(code)}
        self._durations = {number for number in self.dates if is_timedelta_format(codes[number])}
        self._zeros = {number: len(code) for number, code in enumerate(codes) if re.fullmatch("00+", code)}

    def value(self, text: str, style: int) -> Cell:
        number = tidy(float(text))
        if style in self.dates and number >= 0:
            with contextlib.suppress(OverflowError, ValueError):
                return self._moment(number, style)
        if text.isdigit() and (style in self._zeros or isinstance(number, float)):
            return text.zfill(self._zeros.get(style, 0))
        # A sum is stored as 0.30000000000000004, and shown and saved to CSV as 0.3.
        return number if isinstance(number, int) else tidy(float(f"{number:.15g}"))

    def _moment(self, number: float, style: int) -> str:
        if style in self._durations:
            minutes, seconds = divmod(round(number * 86_400), 60)
            return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        moment = from_excel(number + timedelta(seconds=0.4) / timedelta(days=1), self._epoch)
        return moment.isoformat("seconds") if isinstance(moment, time) else iso(moment)

    def serial(self, text: str, style: int) -> float | None:
        """The number for a date, if a cell of this style would read back as it."""
        if style not in self.dates:
            return None
        number = float(to_excel(datetime.fromisoformat(text), self._epoch))  # type: ignore[no-untyped-call]
        return number if self.value(repr(number), style) == text else None

    def quoted(self, style: int) -> int:
        """Its twin that keeps a cell as text even when someone edits it, as a typed apostrophe does."""
        if style < self._count and style not in self._quoted:
            self._quoted[style] = self._count + len(self._added)
            self._added.append(style)
        return self._quoted.get(style, style)

    def edited(self) -> dict[str, bytes]:
        if not (self.part and self._added):
            return {}
        xml = self._package.read(self.part)
        found = _CELL_STYLES.search(xml)
        if found is None:
            raise ValueError("The styles are not in UTF-8.")
        styles = [style for _, style in children(found[0])]
        styles += [with_attribute(styles[style], "quotePrefix", 1) for style in self._added]
        opening = with_attribute(start_tag(found[0])[0], "count", len(styles))
        whole = b"".join([xml[: found.start()], opening, *styles, b"</%b>" % found[1], xml[found.end() :]])
        return {self.part: whole}
