"""Reading an uploaded zip in memory, and never more of it than is asked for."""

import zipfile
import zlib
from typing import IO

from copydesk.errors import InvalidInput

# `zipfile` inflates the other methods without a bound on memory.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, OverflowError, RuntimeError)
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800


class Member:
    def __init__(self, archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> None:
        self._archive = archive
        self._entry = entry
        self.name = _decoded_name(entry).replace("\\", "/")
        self.size = entry.file_size

    def read(self, most: int) -> bytes:
        if self._entry.compress_type not in _METHODS or self._entry.flag_bits & _ENCRYPTED:
            raise InvalidInput(
                "The zip has a password, or is packed in an unusual way. Make an ordinary one."
            )
        try:
            with self._archive.open(self._entry) as file:
                return file.read(min(most, self.size + 1))  # One that lies about its size stops early.
        except _DAMAGE as error:
            raise InvalidInput("The zip is damaged. Make it again.") from error


def members(stream: IO[bytes]) -> list[Member]:
    """Its files. Their names are as the zip has them, so none is safe to use as a path."""
    try:
        archive = zipfile.ZipFile(stream)
    except _DAMAGE as error:
        raise InvalidInput("The zip is damaged, or is no zip file. Make it again.") from error
    found = (Member(archive, entry) for entry in archive.infolist())
    return [member for member in found if not member.name.endswith("/")]


def _decoded_name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    try:
        return entry.filename if entry.flag_bits & _NAMED_IN_UTF8 else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename
