"""The pages of a PDF that need OCR, and pictures of them."""

import contextlib
import io
from collections.abc import Sequence
from typing import Any

from copydesk import Image

from .pdf import opened

_LONGEST_SIDE = 1800  # Pixels: about 150 to the inch on A4.
_LONGEST_STAMP = 80  # A scanner may add its name or a page number, as text.
_MOST_OF_A_PAGE = 0.6


def find(data: bytes, texts: Sequence[str], pictures: int) -> dict[int, str | None]:
    """By their places from 0, with data URLs for the first so many."""
    scans: dict[int, str | None] = {}
    with contextlib.closing(opened(data)) as document:
        for number in (number for number, text in enumerate(texts) if len(text) <= _LONGEST_STAMP):
            with contextlib.closing(document[number]) as page:
                if _is_mostly_a_picture(page) if texts[number] else _shows_anything(page):
                    scans[number] = _picture(page) if len(scans) < pictures else None
    return scans


def _shows_anything(page: Any) -> bool:
    return next(page.get_objects(), None) is not None


def _is_mostly_a_picture(page: Any) -> bool:
    from pypdfium2 import raw  # type: ignore[import-untyped]

    boxes = (each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered > _MOST_OF_A_PAGE * page.get_width() * page.get_height())


def _picture(page: Any) -> str | None:
    saved = io.BytesIO()
    page.render(scale=_LONGEST_SIDE / max(page.get_size())).to_pil().convert("RGB").save(
        saved, "JPEG", quality=80
    )
    image = Image.of(saved.getvalue())
    return image.url if image else None
