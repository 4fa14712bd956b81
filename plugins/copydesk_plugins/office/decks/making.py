"""Writing, editing and reading a deck. This runs in the child process."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from PIL import Image

from copydesk import InvalidInput

from ..chart_data import chart_of
from ..dialect import front_matter, is_chart, picture_path
from ..files import Pictures, stem_of
from ..operations import xml_text
from ..paging import paged, with_warnings
from ..pictures import picture
from ..wording import counted
from .document import Deck, deck_in, html_of, is_untouched
from .editing import OPERATIONS
from .fitting import body_scale
from .slides import LAYOUTS, MAX_SIDE_BY_SIDE, Slide, divided, slide_of, text_of
from .splitting import SMALLEST_SCALE, parts_of

MAX_SLIDES = 200
MAX_CHARACTERS = 200_000

_LARGEST_PICTURE = (1920, 1080)
_LARGEST_PNG_BYTES = 400_000
_LONGEST_LISTED_TITLE = 30


def write(
    path: str, old: bytes | None, markdown: str, style: Sequence[str], pictures: Pictures
) -> tuple[bytes, str]:
    _require_short([markdown])
    deck = deck_in(old or b"") or Deck()
    theme, accent, language = style
    deck.restyle(theme, accent or None, language)
    stated, rest = front_matter(markdown)
    is_first_slide = stated.get("layout") in LAYOUTS
    deck.slides = divided(xml_text(markdown) if is_first_slide else rest, at_headings=True)
    return _finished(path, deck, pictures)


def edit(path: str, old: bytes, operations: Any, overwrite: bool, pictures: Pictures) -> tuple[bytes, str]:
    deck, was_edited = _opened(path, old), not is_untouched(old)
    if was_edited and not overwrite:
        raise InvalidInput(
            f"{path} was edited by hand, and those edits would be lost."
            " Ask the user, then pass overwrite=true."
        )
    OPERATIONS.apply(deck, operations)
    data, said = _finished(path, deck, pictures)
    return data, said + "\nWarning: The edits by hand are now only in the previous version." * was_edited


def read(path: str, data: bytes, page: int) -> str:
    deck = _opened(path, data)
    about = f"{_summary(deck)}, accent {deck.accent or 'of the theme'}, language {deck.language}."
    if not is_untouched(data):
        about += "\nWarning: It was edited by hand, and those edits are not shown here."
    slides = (f"[Slide {number}]\n{slide}" for number, slide in enumerate(deck.slides, 1))
    return paged([about, *slides], page, between="\n\n")


def _opened(path: str, data: bytes) -> Deck:
    if deck := deck_in(data):
        return deck
    raise InvalidInput(f"{path} is not a deck that write_deck made, so it has no slides to read or change.")


def _finished(path: str, deck: Deck, pictures: Pictures) -> tuple[bytes, str]:
    _require_short(deck.slides)
    sources: list[str] = []
    warnings = []
    for number, markdown in enumerate(deck.slides, 1):
        try:
            parts = list(parts_of(markdown, _checked(markdown, number)))
        except InvalidInput as error:
            raise InvalidInput(f"Nothing was changed. Slide {number}: {error.message}") from error
        if len(parts) > 1:
            warnings.append(
                f"A slide was too full, and is now slides {len(sources) + 1} to {len(sources) + len(parts)}."
            )
        sources += parts
        if len(sources) > MAX_SLIDES:
            break
    if not sources:
        raise InvalidInput("A deck needs at least one slide, so nothing was changed.")
    if len(sources) > MAX_SLIDES:
        raise InvalidInput(f"A deck may have {MAX_SLIDES} slides, once those that are too full are split.")
    deck.slides = sources
    slides = [slide_of(markdown, is_first=not index) for index, markdown in enumerate(sources)]
    deck.pictures = _embedded(slides, pictures, deck.pictures)
    warnings += _crowded(slides)
    said = with_warnings("\n".join([f"{_summary(deck)}.", *_listed(slides)]), warnings)
    return html_of(deck, slides, stem_of(path)), said


def _require_short(texts: Sequence[str]) -> None:
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise InvalidInput(f"A deck may have {MAX_CHARACTERS:,} characters. Shorten or split it.")


def _checked(markdown: str, number: int) -> Slide:
    slide = slide_of(markdown, is_first=number == 1)
    if len(slide.visuals) > MAX_SIDE_BY_SIDE:
        raise InvalidInput(f"A slide may have {MAX_SIDE_BY_SIDE} pictures or charts.")
    for node in filter(is_chart, slide.visuals):
        chart_of(node.content)
    return slide


def _embedded(slides: Sequence[Slide], given: Pictures, carried: Mapping[str, str]) -> dict[str, str]:
    """A picture that is named anew is taken from the workspace, if it is still there."""
    embedded = {}
    for name in {picture_path(node) for slide in slides for node in slide.visuals if not is_chart(node)}:
        found = given.get(name, f"The deck has lost the picture {name}. Replace its slide.")
        if isinstance(found, bytes):
            embedded[name] = _address_of(name, found)
        elif name in carried:
            embedded[name] = carried[name]
        else:
            raise InvalidInput(f"Nothing was changed. {found}")
    return embedded


def _address_of(name: str, data: bytes) -> str:
    found, saved = picture(name, data), io.BytesIO()
    with Image.open(io.BytesIO(found.data)) as opened:
        image = opened.convert("RGBA" if opened.has_transparency_data else "RGB")
    image.thumbnail(_LARGEST_PICTURE)
    kind = found.extension
    image.save(saved, kind, quality=85)
    if kind == "png" and saved.tell() > _LARGEST_PNG_BYTES and image.mode == "RGB":  # A photograph.
        kind, saved = "jpeg", io.BytesIO()
        image.save(saved, kind, quality=85)
    return f"data:image/{kind};base64,{base64.b64encode(saved.getvalue()).decode()}"


def _crowded(slides: Sequence[Slide]) -> Iterator[str]:
    for number, slide in enumerate(slides, 1):
        if (scale := body_scale(slide)) is None:
            yield f"Slide {number} cannot be split or fitted. It scrolls, and prints in part. Shorten it."
        elif scale < SMALLEST_SCALE:
            yield f"Slide {number} cannot be split, so its text is at {scale}% of the usual size. Shorten it."


def _listed(slides: Sequence[Slide]) -> Iterator[str]:
    for number, slide in enumerate(slides, 1):
        title = " ".join(text_of(slide.heading).split()) if slide.heading else ""
        short = title if len(title) <= _LONGEST_LISTED_TITLE else f"{title[: _LONGEST_LISTED_TITLE - 1]}…"
        yield f"{number}. {short} ({slide.layout})"


def _summary(deck: Deck) -> str:
    return f"{counted(len(deck.slides), 'slide')}, theme {deck.theme}"
