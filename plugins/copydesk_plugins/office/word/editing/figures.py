"""Operations that add pictures and charts."""

from copydesk import InvalidInput

from ...chart_data import Chart, Kind, Series, check
from ..drawings import picture_run
from ..markup import TWIPS_IN_CM
from .editor import Editor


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
    kind: Kind,
    categories: list[str],
    series: list[Series],
    title: str = "",
    caption: str = "",
    after: int | None = None,
    before: int | None = None,
) -> None:
    """A chart that Word can edit. A series has a value, or null, for each category."""
    check(wanted := Chart(kind, categories, series, title))
    position = editor.position(after, before)
    editor.insert(position, editor.writer(position).chart(wanted, caption))
