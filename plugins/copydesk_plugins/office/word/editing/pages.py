"""Operations on the pages, and on the document as a whole."""

import re
from collections.abc import Iterator
from typing import Any, Literal

from docx.section import Section

from copydesk import InvalidInput

from ...runs import W, text_of
from ..document import Document, text_width
from ..inline import run
from ..markup import (
    EMU_IN_TWIP,
    TWIPS_IN_CM,
    Element,
    children,
    drop,
    is_on,
    look_of,
    number,
    put,
    remove,
    value,
    w,
)
from ..properties import set_properties
from ..tables import font_of
from .editor import Editor

Align = Literal["", "left", "center", "right"]

_SIZES = {
    "A3": (16838, 23811),
    "A4": (11906, 16838),
    "A5": (8391, 11906),
    "Letter": (12240, 15840),
    "Legal": (12240, 20160),
}
_FIELDS = {"{page}": "PAGE", "{pages}": "NUMPAGES"}
_MARGINS = {
    "top": 1440,
    "right": 1440,
    "bottom": 1440,
    "left": 1440,
    "header": 720,
    "footer": 720,
    "gutter": 0,
}


def header(editor: Editor, text: str, align: Align = "") -> None:
    """Set the header's text, and keep its pictures. {page} and {pages} are page numbers."""
    set_margin(editor.document, "header", text, align)


def footer(editor: Editor, text: str, align: Align = "") -> None:
    """The same for the footer."""
    set_margin(editor.document, "footer", text, align)


def page(
    editor: Editor,
    size: Literal["", "A3", "A4", "A5", "Letter", "Legal"] = "",
    orientation: Literal["", "portrait", "landscape"] = "",
    margin_cm: float | None = None,
    top_cm: float | None = None,
    right_cm: float | None = None,
    bottom_cm: float | None = None,
    left_cm: float | None = None,
) -> None:
    """Set up all pages."""
    given = {"top": top_cm, "right": right_cm, "bottom": bottom_cm, "left": left_cm}
    margins = {
        side: cm for side, own in given.items() if (cm := margin_cm if own is None else own) is not None
    }
    if not (size or orientation or margins):
        raise InvalidInput("give a size, an orientation or a margin.")
    if not all(0 <= cm <= 20 for cm in margins.values()):
        raise InvalidInput("a margin goes from 0 to 20 cm.")
    for section in editor.document.sections:
        width, height = number(value(section, "pgSz", "w"), 12240), number(value(section, "pgSz", "h"), 15840)
        is_wide = orientation == "landscape" if orientation else width > height
        width, height = sorted(_SIZES.get(size, (width, height)), reverse=is_wide)
        put(section, w("pgSz", w=width, h=height, orient="landscape" if is_wide else "portrait"))
        twips = {side: number(value(section, "pgMar", side), usual) for side, usual in _MARGINS.items()}
        twips |= {side: round(cm * TWIPS_IN_CM) for side, cm in margins.items()}
        if min(width - twips["left"] - twips["right"], height - twips["top"] - twips["bottom"]) < 1440:
            raise InvalidInput("those margins leave no room for text.")
        put(section, w("pgMar", **twips))
    if _has_too_wide(editor.document):
        editor.document.warn("A picture or table is wider than the text now.")


def properties(
    editor: Editor,
    title: str | None = None,
    subject: str | None = None,
    author: str | None = None,
    keywords: str | None = None,
    category: str | None = None,
    comments: str | None = None,
) -> None:
    """Set the file's properties."""
    given = {"title": title, "subject": subject, "author": author}
    given |= {"keywords": keywords, "category": category, "comments": comments}
    if not (texts := {name: text for name, text in given.items() if text is not None}):
        raise InvalidInput("give a property to set.")
    set_properties(editor.document, **texts)


def set_margin(document: Document, kind: str, text: str, align: str) -> None:
    for story in _stories(document, kind):
        paragraphs = children(story, "p")
        old = [each for each in paragraphs if not _has_picture(each)]
        model = next((each for each in paragraphs if text_of(each).strip()), None)
        style = (
            w("pPr", w("pStyle", val=document.styles.needed(kind)))
            if model is None
            else look_of(model, "pPr")
        )
        new = w("p", style, *_runs(text, font_of(model)))
        drop(style, "framePr")
        if align:
            put(style, w("jc", val=align))
        for each in filter(_has_picture, paragraphs):
            _drop_words(each)
        for each in old:
            remove(each)
        for control in story.findall(f"{W}sdt"):
            if not children(control, "p", "tbl"):
                remove(control)
        story.append(new)
        if any(text_of(each).strip() for each in story.iter(f"{W}p") if each is not new):
            document.warn(f"The {kind}'s tables and text boxes were kept. Change their words with replace.")


def _stories(document: Document, kind: str) -> Iterator[Element]:
    """Each header or footer that the pages show, but for a first page's own."""
    has_even = document.setting("evenAndOddHeaders") is not None
    for index, section in enumerate(document.sections):
        for name in (kind, f"even_page_{kind}")[: 1 + has_even]:
            margin: Any = getattr(Section(section, document.main), name)
            if not margin.is_linked_to_previous or not index:
                yield margin.part.element
        if is_on(section, "titlePg"):
            document.warn(f"A first page has a {kind} of its own, which was kept.")


def _runs(text: str, font: Element) -> Iterator[Element]:
    for part in filter(None, re.split(r"((?<!\{)\{pages?\})", text, flags=re.IGNORECASE)):
        if code := _FIELDS.get(part.lower()):
            yield w("fldSimple", run("1", font), instr=code)
        else:
            yield run(part, font)


def _has_picture(element: Element) -> bool:
    return next(element.iter(f"{W}drawing", f"{W}pict", f"{W}object"), None) is not None


def _drop_words(paragraph: Element) -> None:
    paragraph[:] = [each for each in paragraph if each.tag == f"{W}pPr" or _has_picture(each)]


def _has_too_wide(document: Document) -> bool:
    room = max(map(text_width, document.sections)) * 1.05
    pictures = (
        number(each.get("cx", "")) / EMU_IN_TWIP for each in document.body.iterfind(".//{*}inline/{*}extent")
    )
    tables = (
        number(each.get(f"{W}w", ""))
        for each in document.body.iter(f"{W}tblW")
        if each.get(f"{W}type") == "dxa"
    )
    return any(width > room for width in (*pictures, *tables))
