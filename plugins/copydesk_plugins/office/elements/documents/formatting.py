"""The formats of Word's letters and paragraphs."""

import functools
from collections.abc import Callable, Iterable
from typing import Any

from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.shared import Pt, RGBColor
from docx.text.font import Font
from docx.text.parfmt import ParagraphFormat

from ...word.markup import is_on, number, value
from ..element import Properties, Setters
from ..values import as_choice, as_flag, as_number, as_points, as_rgb, as_text

_ALIGNMENTS = {
    "left": WD_ALIGN_PARAGRAPH.LEFT,
    "center": WD_ALIGN_PARAGRAPH.CENTER,
    "centre": WD_ALIGN_PARAGRAPH.CENTER,
    "right": WD_ALIGN_PARAGRAPH.RIGHT,
    "justify": WD_ALIGN_PARAGRAPH.JUSTIFY,
}
_Format = tuple[str, Callable[[Any], Any]]
_OF_LETTERS: dict[str, _Format] = {
    "bold": ("bold", as_flag),
    "italic": ("italic", as_flag),
    "underline": ("underline", as_flag),
    "size": ("size", lambda given: Pt(as_points(given))),
    "font": ("name", as_text),
}
_OF_PARAGRAPHS: dict[str, _Format] = {
    "align": ("alignment", lambda given: as_choice(given, _ALIGNMENTS)),
    "space_before": ("space_before", lambda given: Pt(as_number(given, 0, 400))),
    "space_after": ("space_after", lambda given: Pt(as_number(given, 0, 400))),
    "page_break_before": ("page_break_before", as_flag),
}


def letter_setters(node: Any) -> Setters:
    """For all the runs in it, or for itself if it is one."""

    def fonts() -> list[Font]:
        return [Font(run) for run in node.iter("{*}r") if hasattr(run, "get_or_add_rPr")]

    colours = functools.partial(_set, lambda: (font.color for font in fonts()), "rgb", _colour)
    return {name: functools.partial(_set, fonts, *how) for name, how in _OF_LETTERS.items()} | {
        "color": colours
    }


def paragraph_setters(node: Any) -> Setters:
    def formats() -> list[ParagraphFormat]:
        return [ParagraphFormat(each) for each in node.iter("{*}p") if hasattr(each, "get_or_add_pPr")]

    return {name: functools.partial(_set, formats, *how) for name, how in _OF_PARAGRAPHS.items()}


def letters_of(run: Any) -> Properties:
    """What it says itself, beyond its style."""
    colour = value(run, "rPr/color")
    return {
        "bold": is_on(run, "rPr/b") or None,
        "italic": is_on(run, "rPr/i") or None,
        "underline": value(run, "rPr/u") not in ("", "none") or None,
        "size": number(value(run, "rPr/sz")) / 2 or None,
        "font": value(run, "rPr/rFonts", "ascii") or None,
        "color": None if colour in ("", "auto") else f"#{colour}",
    }


def _set(
    targets: Callable[[], Iterable[Any]], attribute: str, read: Callable[[Any], Any], given: Any
) -> None:
    checked = read(given)
    for target in targets():
        setattr(target, attribute, checked)


def _colour(given: Any) -> RGBColor:
    return RGBColor.from_string(as_rgb(given))
