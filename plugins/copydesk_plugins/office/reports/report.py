"""A whole report. This runs in the child process."""

from collections.abc import Mapping

from reportlab.lib.pagesizes import A4, LETTER, landscape
from reportlab.platypus import Flowable, HRFlowable, PageBreak, Spacer

from copydesk import InvalidInput

from ..dialect import blocks_of, front_matter, is_page_break
from ..files import Pictures
from ..operations import xml_text
from . import look
from .blocks import Story
from .inline import Span, Typesetter, spans_of, text_of
from .lettering import Lettering
from .pages import Pages

_PAPERS = {"a4": A4, "letter": LETTER}
_PAPERS |= {f"{name} landscape": landscape(size) for name, size in _PAPERS.items()}
_CONTENTS_DEPTH = 3
_SHORT_CONTENTS = 12
_MAX_TITLE_CHARACTERS = 300


def make(
    markdown: str, pictures: Pictures, name: str, options: Mapping[str, str], contents: bool
) -> tuple[bytes, int, list[str]]:
    """Returns the PDF, the number of its pages, and warnings."""
    stated, markdown = front_matter(markdown)
    blocks = blocks_of(markdown)
    if all(map(is_page_break, blocks)):
        raise InvalidInput("The report has no text. Give markdown, or a source that has some.")
    title, author = (
        " ".join(xml_text(options[key] or stated.get(key, "")).split()) for key in ("title", "author")
    )
    first = text_of(spans_of(blocks[0].children)) if blocks[0].tag == "h1" else ""
    if first and (first == title or (not title and sum(block.tag == "h1" for block in blocks) == 1)):
        title, blocks = first, blocks[1:]
    if max(len(title), len(author)) > _MAX_TITLE_CHARACTERS:
        raise InvalidInput(f"A title and an author may have {_MAX_TITLE_CHARACTERS} characters each.")

    typesetter = Typesetter(Lettering(title + markdown))
    pages = Pages(_paper(options["paper"]), typesetter.lettering, title or name, author)
    story = Story(pages, typesetter, pictures)
    body = story.flowables(blocks)
    listed = [heading for heading in story.headings.values() if contents and heading.depth < _CONTENTS_DEPTH]
    opening = _title(title, author, typesetter) if title else []
    if listed:
        opening += [
            *pages.contents(listed, typesetter),
            PageBreak() if len(listed) > _SHORT_CONTENTS else Spacer(0, 14),
        ]
    data = pages.pdf(opening + body or [Spacer(0, 1)])  # Without a page, no reader opens it.
    return data, pages.page, typesetter.lettering.warnings() + story.warnings


def _paper(name: str) -> tuple[float, float]:
    plain = " ".join(name.lower().replace("-", " ").replace("_", " ").split()).removeprefix("us ")
    if (size := _PAPERS.get(plain.removesuffix(" portrait") or "a4")) is None:
        raise InvalidInput(
            f"There is no paper {name[:40]!r}. Use A4 or Letter, and add landscape if you wish."
        )
    return size


def _title(title: str, author: str, typesetter: Typesetter) -> list[Flowable]:
    size = look.TITLE_SIZE
    parts: list[Flowable] = [typesetter.paragraph([Span(title)], size, bold=True, leading=size * 1.22)]
    if author:
        parts.append(typesetter.paragraph([Span(author)], 11, textColor=look.MUTED, spaceBefore=6))
    return [*parts, HRFlowable(56, 3, "butt", look.ACCENT, spaceBefore=12, spaceAfter=20, hAlign="LEFT")]
