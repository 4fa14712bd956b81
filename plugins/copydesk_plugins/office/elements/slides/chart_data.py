"""The figures of a chart: as a model gives them, as a file holds them, and as python-pptx takes them."""

import datetime
import io
from typing import Any

from pptx.chart.data import CategoryChartData, XyChartData

from copydesk import InvalidInput

from ...operations import from_json, shown
from ..element import Properties, about
from ..values import as_list, as_number, as_text

MAX_SERIES = 30
MAX_POINTS = 1_000

_SERIES = 'It must be like [{"name": "Sales", "values": [3, 5]}], and in a scatter chart each may have "x".'


class _TextStaysText:
    """The workbook behind a chart would hold a name that starts with "=" as a formula."""

    @property
    def xlsx_blob(self) -> bytes:
        import openpyxl  # It is slow to import, and reading a deck does without.

        written: bytes = super().xlsx_blob  # type: ignore[misc]
        book: Any = openpyxl.load_workbook(io.BytesIO(written))
        for row in book.worksheets[0].iter_rows():
            for cell in row:
                if cell.data_type == "f":
                    cell.value, cell.data_type = getattr(cell.value, "text", cell.value), "s"
        book.save(saved := io.BytesIO())
        return saved.getvalue()


class _Categories(_TextStaysText, CategoryChartData):
    pass


class _Points(_TextStaysText, XyChartData):
    pass


def chart_data(categories: Any, series: Any, *, is_scatter: bool, number_format: str = "General") -> Any:
    data: Any = (_Points if is_scatter else _Categories)(number_format)
    categories, series = from_json(categories, list), from_json(from_json(series, list), dict)
    if not is_scatter:
        with about("categories"):
            data.categories = [as_text(each) for each in as_list(categories, MAX_POINTS)]
    with about("series"):
        for each in _series(series):
            name, values = as_text(each.get("name")), _numbers(each["values"])
            along = _numbers(each.get("x", categories)) if is_scatter else categories
            if len(values) != len(along):
                raise InvalidInput(f"{shown(name)} has {len(values)} values, and needs {len(along)}.")
            if is_scatter:
                points = data.add_series(name)
                for x, y in zip(along, values, strict=True):
                    points.add_data_point(x, y)
            else:
                data.add_series(name, values)
    return data


def _series(value: Any) -> list[Properties]:
    if isinstance(value, dict):
        value = (
            [value] if "values" in value else [{"name": name, "values": each} for name, each in value.items()]
        )
    for each in as_list(value, MAX_SERIES):
        if not isinstance(each, dict) or "values" not in each or set(each) - {"name", "values", "x"}:
            raise InvalidInput(_SERIES)
    return list(value)


def _numbers(values: Any) -> list[float | None]:
    return [None if each in (None, "") else _plain(as_number(each)) for each in as_list(values, MAX_POINTS)]


def figures_in(chart: Any) -> Properties:
    """From its XML, which python-pptx reads only for the kinds that it can draw."""
    series = []
    for each in chart.xpath(".//c:ser"):
        x = {"x": _points(each.find("{*}xVal"))} if each.find("{*}xVal") is not None else {}
        values = _points(next(each.iterchildren("{*}val", "{*}yVal"), None))
        series.append({"name": "".join(each.xpath("c:tx//c:v/text()")), **x, "values": values})
    categories = _points(chart.find(".//{*}ser/{*}cat"))
    if has_dates(chart):
        epoch = datetime.date(1904, 1, 1) if chart.date_1904 else datetime.date(1899, 12, 30)
        categories = [each and str(epoch + datetime.timedelta(each)) for each in categories]
    return {"categories": categories or None, "series": series}


def has_dates(chart: Any) -> bool:
    from openpyxl.styles.numbers import is_date_format

    formats = chart.xpath(".//c:cat/c:numRef//c:formatCode/text()")
    return bool(formats and (chart.xpath(".//c:dateAx") or is_date_format(formats[0])))


def _points(source: Any) -> list[Any]:
    if source is None or (first := source.find(".//{*}pt")) is None:
        return []
    cache = first.getparent()
    points = {int(each.get("idx")): each.findtext("{*}v", "") for each in cache.findall("{*}pt")}
    count = max([*map(int, source.xpath(".//*[local-name()='ptCount']/@val")), max(points) + 1])
    is_numeric = cache.tag.endswith(("numCache", "numLit"))
    return [_figure(points.get(index)) if is_numeric else points.get(index, "") for index in range(count)]


def _figure(text: str | None) -> float | None:
    try:
        return _plain(float(text or ""))
    except ValueError:  # Such as #N/A.
        return None


def _plain(number: float) -> float:
    return int(number) if number.is_integer() and abs(number) < 1e15 else number
