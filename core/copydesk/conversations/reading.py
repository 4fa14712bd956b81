"""From the bytes of an upload to its text, or to the reason why it has none."""

import contextlib
import mimetypes
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from copydesk.conversations.conversation import IMAGE_TYPES
from copydesk.decoding import decode_text
from copydesk.errors import InvalidInput, ModelError
from copydesk.media.converters import Converter, DocumentPage, by_suffix
from copydesk.providers.chat import Image
from copydesk.values import storable

MAX_TRANSCRIBED_PAGES = 20
"""Of one document."""
NO_OCR = "This site has no model for OCR. An admin can choose one in its settings (ocrProfileId)."
NO_TEXT = "It holds no text."

_BINARY = "application/octet-stream"
_NEVER_TEXT = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".exe", ".dll", ".rtf")
_OFFICE_PARTS = {b"word/document.xml": ".docx", b"ppt/presentation.xml": ".pptx", b"xl/workbook.xml": ".xlsx"}
_PAGES_NAMED = 10

Transcribe = Callable[[Mapping[int, Image]], Mapping[int, str]]
"""Takes pictures by their page numbers. It leaves out those that fail, and raises `ModelError` if all do."""


@dataclass(frozen=True)
class Reading:
    media_type: str
    text: str = ""
    caveat: str | None = None


def media_type_of(name: str) -> str:
    """Only its bytes make a file an image that a model is sent, whatever it is called."""
    guessed = mimetypes.guess_type(f"file{PurePosixPath(name).suffix}")[0]
    return guessed if guessed and guessed not in IMAGE_TYPES else _BINARY


def read(name: str, data: bytes, converters: Collection[Converter], transcribe: Transcribe | None) -> Reading:
    """Raise `InvalidInput` if it is of a kind that can be read, and yet cannot."""
    if image := Image.of(data):
        if _is_cut_short(data):
            raise InvalidInput(f"{name} cannot be read. It is damaged: its end is missing. Save it again.")
        return _read_image(image, transcribe)
    converter = by_suffix(converters, name) or by_suffix(converters, f"file{_true_suffix(name, data)}")
    if converter is None:
        kinds = "".join(f"{each.suffixes[0]}, " for each in converters)
        return Reading(
            media_type_of(name),
            caveat=f"Its kind cannot be read. Attach {kinds}.png, .jpg, .gif or .webp files.",
        )
    try:
        if converter.paginate:
            pages = converter.paginate(data, MAX_TRANSCRIBED_PAGES if transcribe else 0)
        else:
            pages = [DocumentPage(text=converter.convert(data))]
    except InvalidInput as error:
        refusal = InvalidInput(f"{name} cannot be read. {error.message}")
        refusal.code = error.code
        raise refusal from error
    text, caveat = _joined(pages, transcribe)
    return Reading(media_type_of(name), text, caveat or (None if text else NO_TEXT))


def _true_suffix(name: str, data: bytes) -> str:
    """Some clients send no name, and text and Office have more suffixes than could be listed."""
    if data.startswith(b"%PDF-"):
        return ".pdf"
    if data.startswith(b"PK\x03\x04") and not name.lower().endswith(".zip"):
        return next((suffix for part, suffix in _OFFICE_PARTS.items() if part in data), "")
    if not name.lower().endswith(_NEVER_TEXT):
        with contextlib.suppress(InvalidInput):
            decode_text(data)
            return ".txt"
    return ""


def _is_cut_short(image: bytes) -> bool:
    """As a broken download is. A provider would refuse every turn that holds it."""
    if image.startswith(b"RIFF"):
        return int.from_bytes(image[4:8], "little") > len(image)
    if image.startswith(
        b"\xff\xd8"
    ):  # The picture's data starts, and never ends. A video may follow its end.
        return b"\xff\xda" in image and b"\xff\xd9" not in image[image.index(b"\xff\xda") :]
    return image[12:16] == b"IHDR" and b"IEND" not in image


def _read_image(image: Image, transcribe: Transcribe | None) -> Reading:
    media_type = image.url[len("data:") : image.url.index(";")]
    if transcribe is None:
        return Reading(media_type, caveat=f"It was not transcribed. {NO_OCR}")
    try:
        return Reading(media_type, storable(transcribe({1: image})[1]))
    except ModelError as error:  # A model that sees can still use it.
        return Reading(media_type, caveat=f"It was not transcribed. {error.message}")


def _joined(pages: Sequence[DocumentPage], transcribe: Transcribe | None) -> tuple[str, str | None]:
    images = {number: page.image for number, page in enumerate(pages, 1) if page.image}
    transcribed: Mapping[int, str] = {}
    reason = f"OCR reads {MAX_TRANSCRIBED_PAGES} pages of a document. Split it." if transcribe else NO_OCR
    if transcribe and images:
        try:
            transcribed = transcribe(images)
            if len(transcribed) < len(images):
                reason = "OCR failed on some pages, and its run says why."
        except ModelError as error:
            if all(page.is_scan or not page.text for page in pages):
                raise
            reason = error.message
    texts = (transcribed.get(number) or page.text for number, page in enumerate(pages, 1))
    text = storable("\n\n".join(filter(str.strip, texts)))
    unread = [str(n) for n, page in enumerate(pages, 1) if page.is_scan and n not in transcribed]
    return text, f"{_named(unread)} only a picture, and not transcribed. {reason}" if unread else None


def _named(pages: Sequence[str]) -> str:
    if len(pages) == 1:
        return f"Page {pages[0]} is"
    more = f" and {len(pages) - _PAGES_NAMED:,} more" if len(pages) > _PAGES_NAMED else ""
    return f"Pages {', '.join(pages[:_PAGES_NAMED])}{more} are"
