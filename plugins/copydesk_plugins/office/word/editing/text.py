"""Operations on words within paragraphs."""

import copy
import re
from typing import Literal

from copydesk import InvalidInput

from ... import runs
from ...dialect import SCHEMES
from ...runs import W
from ..inline import hyperlink
from ..markup import Element, drop, is_duplicate, properties, put, setting, w
from .editor import Editor

Align = Literal["", "left", "center", "right", "justify"]
Highlight = Literal["", "none", "yellow", "green", "cyan", "magenta", "red", "blue"]


def replace(
    editor: Editor,
    find: str,
    with_: str,
    match_case: bool = True,
    whole_word: bool = False,
    block: int = 0,
    through: int = 0,
) -> str:
    """Plain text, keeping its format: in these blocks, or everywhere, with headers, notes and text boxes."""
    if not find:
        raise InvalidInput("find is empty.")
    pattern = runs.literal(find, match_case=match_case, whole_word=whole_word)
    paragraphs = editor.paragraphs(block, through) if block or through else editor.document.everywhere("p")
    counts = [(runs.replace(each, pattern, with_), each) for each in paragraphs]
    total = sum(count for count, each in counts if count and not is_duplicate(each))
    if not total:
        raise _not_found(find, paragraphs)
    return f"Replaced {find[:40]!r} {'once' if total == 1 else f'{total} times'}."


def format_(
    editor: Editor,
    block: int,
    through: int = 0,
    text: str = "",
    style: str = "",
    bold: bool | None = None,
    italic: bool | None = None,
    underline: bool | None = None,
    font: str = "",
    size: float | None = None,
    color: str = "",
    highlight: Highlight = "",
    align: Align = "",
    space_before: float | None = None,
    space_after: float | None = None,
    page_break_before: bool | None = None,
) -> None:
    """Format blocks, or only this text in them. Sizes are points. style is a name, such as Heading 2."""
    marks = [
        *_switches(b=bold, bCs=bold, i=italic, iCs=italic),
        *([] if underline is None else [w("u", val="single" if underline else "none")]),
        *([w("rFonts", ascii=font, hAnsi=font, cs=font)] if font else []),
        *([] if size is None else [w(name, val=_points(size, "size", 1, 2)) for name in ("sz", "szCs")]),
        *([w("color", val=_colour(color))] if color else []),
        *([w("highlight", val=highlight)] if highlight else []),
    ]
    layout = [
        *([w("pStyle", val=editor.document.styles.chosen(style))] if style else []),
        *([w("jc", val=align.replace("justify", "both"))] if align else []),
        *_switches(pageBreakBefore=page_break_before),
    ]
    spaces = {"before": space_before, "after": space_after}
    twips = {side: _points(each, f"space_{side}", 0, 20) for side, each in spaces.items() if each is not None}
    if not (marks or layout or twips):
        raise InvalidInput("give something to change, such as bold or style.")
    paragraphs = editor.paragraphs(block, through)
    for paragraph, chosen in _matches(paragraphs, text) if text else [(each, None) for each in paragraphs]:
        for run in paragraph.iter(f"{W}r") if chosen is None else chosen:
            for mark in marks:
                put(properties(run), copy.deepcopy(mark))
        for each in layout:
            put(properties(paragraph), copy.deepcopy(each))
        for side, amount in twips.items():
            setting(properties(paragraph), "spacing").set(W + side, str(amount))


def link(editor: Editor, text: str, url: str, block: int = 0) -> None:
    """Make this text a link wherever it is in the body, or in one block."""
    document = editor.document
    if hyperlink(document, url) is None:
        raise InvalidInput(f"url must begin with one of: {', '.join(SCHEMES)}")
    paragraphs = editor.paragraphs(block) if block else list(document.body.iter(f"{W}p"))
    for _, chosen in _matches(paragraphs, text):
        made = None
        for run in chosen:
            if (old := next(run.iterancestors(f"{W}hyperlink"), None)) is not None:
                old.attrib.clear()
                old.attrib.update(hyperlink(document, url).attrib)
                continue
            if run.getparent().tag in (f"{W}ins", f"{W}moveTo"):
                raise InvalidInput(
                    "that text is a tracked change. Accept it in Word first, or rewrite the block."
                )
            if made is None or run.getprevious() is not made:
                run.addprevious(made := hyperlink(document, url))
            made.append(run)
            drop(properties(run), "color", "u")
            put(properties(run), w("rStyle", val=document.styles.needed("Hyperlink")))


def _matches(paragraphs: list[Element], text: str) -> list[tuple[Element, list[Element]]]:
    pattern = runs.literal(text)
    found = [
        (paragraph, runs.isolate(paragraph, *match.span()))
        for paragraph in paragraphs
        for match in pattern.finditer(runs.text_of(paragraph))
        if match[0]
    ]
    if not found:
        raise _not_found(text, paragraphs)
    return found


def _not_found(text: str, paragraphs: list[Element]) -> InvalidInput:
    loosely = runs.literal(text, match_case=False)
    near = next(filter(None, (loosely.search(runs.text_of(each)) for each in paragraphs)), None)
    advice = (
        f"There is {near[0][:80]!r}."
        if near
        else "Give words of one paragraph, without Markdown's marks or a list's number."
    )
    return InvalidInput(f"{text[:80]!r} was not found. {advice}")


def _switches(**states: bool | None) -> list[Element]:
    return [w(name, val=int(state)) for name, state in states.items() if state is not None]


def _points(points: float, name: str, least: int, units: int) -> int:
    if not least <= points <= 500:
        raise InvalidInput(f"{name} goes from {least} to 500 points.")
    return round(points * units)


def _colour(text: str) -> str:
    from PIL import ImageColor

    try:
        parts = ImageColor.getrgb(f"#{text}" if re.fullmatch("[0-9a-fA-F]{6}", text) else text)
        return bytes(parts[:3]).hex().upper()
    except ValueError as error:
        raise InvalidInput(f"color must be such as #1F3A5F or red, not {text[:40]!r}.") from error
