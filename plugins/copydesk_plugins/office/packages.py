"""Looking at an Office file before any library unpacks it."""

import io
import zipfile

from copydesk import InvalidInput

MAX_UNPACKED_BYTES = 200_000_000
MAX_PACKING = 100
MAX_PARTS = 10_000

_PACKED_FREELY = 20_000_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def checked(path: str, data: bytes) -> list[str]:
    """The names of its parts. `zipfile` unpacks no more than a part declares, so the sizes can be trusted."""
    if data.startswith(_COMPOUND_FILE):
        raise InvalidInput(f"{path} has a password, or is in Office's old format. Save it again without.")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = archive.infolist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError) as error:
        raise InvalidInput(f"{path} is damaged, or is no Office file. Save it again.") from error
    if any(part.flag_bits & 1 or part.compress_type not in _METHODS for part in parts):
        raise InvalidInput(f"{path} has a password, or is packed in an unusual way. Save it again.")
    unpacked = sum(part.file_size for part in parts)
    if len(parts) > MAX_PARTS or unpacked > min(
        MAX_UNPACKED_BYTES, max(_PACKED_FREELY, MAX_PACKING * len(data))
    ):
        raise InvalidInput(f"{path} unpacks to far too much. Split it, or save it again.")
    names = [part.filename for part in parts]
    if "[Content_Types].xml" not in names:
        raise InvalidInput(f"{path} is no Office file. Save it as .docx, .xlsx or .pptx.")
    return names
