"""Pages with their footer, bookmarks, and the table of contents.

A number that is not yet known is drawn as a form, which is filled in at the end. So one pass is enough.
"""

import io
from collections.abc import Sequence
from typing import Any, NamedTuple

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Flowable, Frame, PageTemplate

from copydesk import InvalidInput

from . import look
from .flowables import Decorated, draw_runs, width_of
from .inline import Span, Typesetter
from .lettering import Lettering

MAX_PAGES = 1_000

_NUMBERS_ROOM = 30


class Heading(NamedTuple):
    bookmark: str
    depth: int
    """From 0, and never more than one below the heading before it."""
    text: str


class Pages(BaseDocTemplate):
    def __init__(self, size: tuple[float, float], lettering: Lettering, title: str, author: str) -> None:
        self._output = io.BytesIO()
        self._lettering, self._title = lettering, title
        self._page_of: dict[str, int] = {}
        margins: dict[str, Any] = {
            f"{side}Margin": look.MARGIN for side in ("left", "right", "top", "bottom")
        }
        super().__init__(
            self._output,
            pagesize=size,
            title=title,
            author=author,
            subject="",
            creator="Copydesk",
            displayDocTitle=True,
            initialFontName=lettering.font(),
            **margins,
        )
        frame = Frame(look.MARGIN, look.MARGIN, self.width, self.height, 0, 0, 0, 0)
        self.addPageTemplates(PageTemplate(frames=[frame], onPageEnd=self._furnish))

    def pdf(self, story: list[Flowable]) -> bytes:
        self._doSave = False
        self.build(story)
        self._fill_in_numbers(self.canv)
        self.canv.save()
        return self._output.getvalue()

    def mark(self, heading: Heading, canvas: Canvas, height: float) -> None:
        canvas.bookmarkHorizontal(heading.bookmark, 0, height + look.GAP)
        canvas.addOutlineEntry(heading.text, heading.bookmark, heading.depth, closed=heading.depth > 0)
        self._page_of[heading.bookmark] = self.page

    def contents(self, headings: Sequence[Heading], typesetter: Typesetter) -> list[Flowable]:
        return [self._entry(heading, typesetter) for heading in headings]

    def _entry(self, heading: Heading, typesetter: Typesetter) -> Flowable:
        def number(canvas: Canvas, height: float) -> None:
            canvas.linkRect("", heading.bookmark, (0, 0, self.width, height), relative=1, thickness=0)
            canvas.saveState()
            canvas.setStrokeColor(look.RULE)
            canvas.setLineWidth(0.3)
            canvas.line(heading.depth * look.INDENT, -3, self.width, -3)
            canvas.translate(self.width, height - look.TEXT_SIZE)
            canvas.doForm(heading.bookmark)
            canvas.restoreState()

        text = typesetter.paragraph(
            [Span(heading.text)], bold=not heading.depth, rightIndent=_NUMBERS_ROOM, spaceBefore=6
        )
        return Decorated(text, heading.depth * look.INDENT, [number])

    def _furnish(self, canvas: Canvas, _: object) -> None:
        if self.page > MAX_PAGES:
            raise InvalidInput(f"A report may have {MAX_PAGES:,} pages. Split it.")
        width, height = self.pagesize
        canvas.saveState()
        if self.page == 1:
            canvas.setFillColor(look.ACCENT)
            canvas.rect(0, height - 10, width, 10, stroke=0, fill=1)
        canvas.setStrokeColor(look.RULE)
        canvas.setLineWidth(0.5)
        canvas.line(look.MARGIN, 46, width - look.MARGIN, 46)
        title = self._lettering.shortened(self._title, look.SMALL_SIZE, self.width - 2 * _NUMBERS_ROOM)
        draw_runs(canvas, look.MARGIN, 32, self._lettering.runs(title), look.SMALL_SIZE, look.MUTED)
        canvas.translate(width - look.MARGIN, 32)
        canvas.doForm(f"page{self.page}")
        canvas.restoreState()

    def _fill_in_numbers(self, canvas: Canvas) -> None:
        forms = {
            f"page{page}": (f"{page} / {self.page}", look.SMALL_SIZE) for page in range(1, self.page + 1)
        }
        forms |= {name: (str(page), look.TEXT_SIZE) for name, page in self._page_of.items()}
        for name, (text, size) in forms.items():
            runs = self._lettering.runs(text)
            canvas.beginForm(name, -100, -10, 0, 20)
            draw_runs(canvas, -width_of(runs, size), 0, runs, size, look.MUTED)
            canvas.endForm()
