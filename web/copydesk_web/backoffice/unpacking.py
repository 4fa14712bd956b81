"""The files in an upload: loose ones, a whole folder, or a zip."""

import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from werkzeug.datastructures import FileStorage

from copydesk.errors import InvalidInput

MAX_FILES = 20_000
MAX_BYTES = 200_000_000


def unpacked(uploads: Sequence[FileStorage]) -> dict[PurePosixPath, bytes]:
    """By relative paths, without hidden files and without a folder that holds them all."""
    files: dict[PurePosixPath, bytes] = {}
    room = MAX_BYTES
    for name, read in _entries(uploads):
        path = PurePosixPath(name.replace("\\", "/").lstrip("/"))
        if not path.parts or any(part.startswith((".", "__MACOSX")) for part in path.parts):
            continue
        files[path] = read(room + 1)
        room -= len(files[path])
        if room < 0 or len(files) > MAX_FILES:
            raise InvalidInput(
                f"Unpacked, an upload may have {MAX_FILES:,} files and {MAX_BYTES // 10**6} MB."
            )
    if len({path.parts[0] for path in files}) == 1 and all(path.parts[1:] for path in files):
        return {PurePosixPath(*path.parts[1:]): data for path, data in files.items()}
    return files


def _entries(uploads: Sequence[FileStorage]) -> Iterator[tuple[str, Callable[[int], bytes]]]:
    if len(uploads) != 1 or not (uploads[0].filename or "").lower().endswith(".zip"):
        yield from ((upload.filename or "", upload.stream.read) for upload in uploads)
        return

    def reader(entry: zipfile.ZipInfo) -> Callable[[int], bytes]:
        def read(most: int) -> bytes:
            try:
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise NotImplementedError  # Python cannot stop the others from unpacking gigabytes.
                with archive.open(entry) as file:
                    return file.read(most)
            except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
                raise _unreadable() from error

        return read

    try:
        archive = zipfile.ZipFile(uploads[0].stream)
    except (zipfile.BadZipFile, OSError, RuntimeError, ValueError) as error:
        raise _unreadable() from error
    with archive:
        yield from ((_name(entry), reader(entry)) for entry in archive.infolist() if not entry.is_dir())


def _name(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    try:
        return entry.filename if entry.flag_bits & 0x800 else entry.filename.encode("cp437").decode()
    except UnicodeError:
        return entry.filename


def _unreadable() -> InvalidInput:
    return InvalidInput("The zip is damaged, has a password, or is packed in an unusual way. Make it again.")
