"""Whether a file is what its name says, and is safe to unpack."""

import io
import zipfile

from copydesk import InvalidInput

from .limits import MAX_PACKING, MAX_UNPACKED_BYTES

NAMES = {
    "text": "text",
    "markdown": "Markdown",
    "html": "a web page",
    "csv": "a table",
    "pdf": "a PDF",
    "docx": "a Word document",
    "pptx": "a PowerPoint presentation",
    "xlsx": "an Excel workbook",
}
_OFFICE_FOLDERS = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
# Office wraps an encrypted file in the container that it used for everything before 2007.
_OLD_CONTAINER = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_HARMLESS_BYTES = 20_000_000
HAS_PASSWORD = "It is protected by a password. Save a copy without one."


def check_label(kind: str, data: bytes) -> None:
    if data.startswith(_OLD_CONTAINER):
        old = "It is in a format of Office 2003 or earlier. Save it as .docx, .pptx or .xlsx."
        raise InvalidInput(HAS_PASSWORD if _ENCRYPTED in data else old)
    found = _office_kind(data) if data.startswith(b"PK\x03\x04") else None
    if data.startswith(b"%PDF-") or (kind == "pdf" and not found and b"%PDF-" in data[:1024]):
        found = "pdf"
    if found and found != kind:
        raise InvalidInput(f"It is {NAMES[found]}, not {NAMES[kind]}. Rename it to end in .{found}.")
    if not found and kind in ("pdf", *_OFFICE_FOLDERS.values()):
        raise InvalidInput(f"It is not {NAMES[kind]}, whatever its name says. Open it and save it as one.")


def _office_kind(data: bytes) -> str | None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        # A part cannot hold more than it declares: zipfile stops reading there.
        unpacked = sum(part.file_size for part in parts)
        if unpacked > MAX_UNPACKED_BYTES:
            raise InvalidInput(f"It unpacks to more than {MAX_UNPACKED_BYTES // 1_000_000} MB. Split it.")
        if unpacked > max(len(data) * MAX_PACKING, _HARMLESS_BYTES):
            raise InvalidInput(
                f"It unpacks to over {MAX_PACKING} times its size, as a zip bomb does. Save it again."
            )
        if any(part.flag_bits & 1 for part in parts):
            raise InvalidInput(HAS_PASSWORD)
        for part in (part for part in parts if part.filename.endswith((".xml", ".rels"))):
            with archive.open(part) as xml:
                if b"<!ENTITY" in xml.read(4096):
                    raise InvalidInput("It declares XML entities, as no Office file does. Save it again.")
    folders = (part.filename.partition("/")[0] for part in parts)
    return next((_OFFICE_FOLDERS[folder] for folder in folders if folder in _OFFICE_FOLDERS), None)
