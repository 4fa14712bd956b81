"""The files in an upload: loose ones, a whole folder, or a zip."""

from collections.abc import Callable, Sequence
from pathlib import PurePosixPath

from werkzeug.datastructures import FileStorage

from copydesk import zips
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


def _entries(uploads: Sequence[FileStorage]) -> list[tuple[str, Callable[[int], bytes]]]:
    if len(uploads) == 1 and (uploads[0].filename or "").lower().endswith(".zip"):
        return [(member.name, member.read) for member in zips.members(uploads[0].stream)]
    return [(upload.filename or "", upload.stream.read) for upload in uploads]
