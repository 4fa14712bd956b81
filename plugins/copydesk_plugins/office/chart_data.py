"""What a ```chart block says, or the operation that adds a chart to a Word file."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from copydesk import InvalidInput

from .operations import coerced

MAX_CATEGORIES = 400
MAX_SERIES = 12
MAX_SLICES = 12
MAX_LABEL_CHARACTERS = 200

_MAGNITUDES = (1e-12, 1e15)
_OTHER_KEYS = {"type": "kind", "labels": "categories"}
_EXAMPLE = (
    '{"kind":"bar","title":"Sales","categories":["May","June"],"series":[{"name":"Oak","values":[4,7]}]}'
)


Kind = Literal["bar", "column", "horizontal_bar", "line", "pie"]


@dataclass
class Series:
    values: list[float | None]
    name: str = ""


@dataclass
class Chart:
    kind: Kind
    categories: list[str]
    series: list[Series]
    title: str = ""


def chart_of(text: str) -> Chart:
    try:
        chart: Chart = coerced(_keys(text), Chart, "chart")
        check(chart)
    except InvalidInput as error:
        raise InvalidInput(f"A chart cannot be drawn: {error.message} Write it as {_EXAMPLE}") from error
    return chart


def _keys(text: str) -> dict[str, Any]:
    try:
        keys = {_OTHER_KEYS.get(key, key): value for key, value in json.loads(text).items()}
    except (ValueError, AttributeError, RecursionError) as error:
        raise InvalidInput("it is no JSON object.") from error
    if isinstance(series := keys.get("series"), dict) and "values" not in series:
        keys["series"] = [{"name": name, "values": values} for name, values in series.items()]
    return keys


def check(chart: Chart) -> None:
    most = MAX_SLICES if chart.kind == "pie" else MAX_CATEGORIES
    if not (0 < len(chart.categories) <= most and 0 < len(chart.series) <= MAX_SERIES):
        raise InvalidInput(
            f"a {chart.kind} chart may have 1 to {most} categories and 1 to {MAX_SERIES} series."
        )
    if (
        max(map(len, [chart.title, *chart.categories, *(each.name for each in chart.series)]))
        > MAX_LABEL_CHARACTERS
    ):
        raise InvalidInput(f"its title and each label may have {MAX_LABEL_CHARACTERS} characters.")
    for each in chart.series:
        if len(each.values) != len(chart.categories):
            raise InvalidInput(
                f"{each.name!r} has {len(each.values)} values for {len(chart.categories)} categories."
            )
        if all(value is None for value in each.values):
            raise InvalidInput(f"{each.name!r} has no numbers.")
    values = [value for each in chart.series for value in each.values if value]
    if values and not _MAGNITUDES[0] <= max(map(abs, values)) <= _MAGNITUDES[1]:
        raise InvalidInput("its values are too large or too small. Give them in another unit.")
    if chart.kind == "pie" and (len(chart.series) > 1 or min(values, default=-1) < 0):
        raise InvalidInput("a pie has one series, with a value above 0 and none below.")
