"""Operations that add pictures and charts."""

from dataclasses import dataclass
from typing import Literal

from copydesk import InvalidInput

from ..drawings import picture_run
from ..markup import TWIPS_IN_CM
from .editor import Editor

MAX_CATEGORIES = 1_000
MAX_SERIES = 20


@dataclass
class Series:
    name: str
    values: list[float | None]


def image(
    editor: Editor,
    path: str,
    alt: str,
    caption: str = "",
    width_cm: float = 0,
    after: int | None = None,
    before: int | None = None,
) -> None:
    """A picture from the workspace. alt says what it shows."""
    if width_cm and width_cm < 0.1:
        raise InvalidInput("width_cm must be at least 0.1.")
    position = editor.position(after, before)
    writer = editor.writer(position)
    width, height = writer.room
    room = round(min(width_cm * TWIPS_IN_CM or width, width)), height
    drawing = picture_run(editor.document, path, alt, room, fill=bool(width_cm))
    editor.insert(position, writer.figure(drawing, caption))


def chart(
    editor: Editor,
    kind: Literal["bar", "column", "horizontal_bar", "line", "pie"],
    categories: list[str],
    series: list[Series],
    title: str = "",
    caption: str = "",
    after: int | None = None,
    before: int | None = None,
) -> None:
    """A chart that Word can edit. A series has a value, or null, for each category."""
    from ..charts import chart_run  # python-pptx takes as long to import as all the rest.

    if not (0 < len(categories) <= MAX_CATEGORIES and 0 < len(series) <= MAX_SERIES):
        raise InvalidInput(f"a chart has 1 to {MAX_CATEGORIES:,} categories and 1 to {MAX_SERIES} series.")
    for each in series:
        if len(each.values) != len(categories):
            raise InvalidInput(
                f"{each.name!r} has {len(each.values)} values for {len(categories)} categories."
            )
    if kind == "pie" and (len(series) > 1 or any((value or 0) < 0 for value in series[0].values)):
        raise InvalidInput("a pie has one series, without negative values.")
    position = editor.position(after, before)
    writer = editor.writer(position)
    width = min(writer.room[0], round(17 * TWIPS_IN_CM))
    values = [(each.name, each.values) for each in series]
    drawing = chart_run(editor.document, kind, title, categories, values, (width, width // 2))
    editor.insert(position, writer.figure(drawing, caption))
