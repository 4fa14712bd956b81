"""Artifacts as a browser gives and takes them: zipped, or as loose files. Nothing is unpacked to disk."""

import functools
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from copydesk import zips
from copydesk.errors import InvalidInput
from copydesk_deploy.artifacts.folders import MAX_FILE_BYTES, gathered, text_of
from copydesk_deploy.plan import MAX_BYTES, MAX_FILES, Export, Source

MAX_NAME_LENGTH = 1000


@dataclass(frozen=True)
class _File:
    name: str
    unpacked_size: int
    read: Callable[[], bytes]


def zipped(export: Export) -> bytes:
    """The same export gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in export.files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, text, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def read_uploads(uploads: Iterable[tuple[str, IO[bytes]]]) -> Source:
    """As `read_folder`, of files by their names. A zip counts as a folder, unless it is inside one."""
    files: dict[str, _File] = {}
    for file in (each for name, stream in uploads for each in _opened(name, stream)):
        if len(file.name) > MAX_NAME_LENGTH or len(files) >= MAX_FILES:
            raise InvalidInput(
                f"There may be {MAX_FILES:,} files, with names of up to {MAX_NAME_LENGTH:,} characters."
            )
        if not _is_hidden(file.name) and files.setdefault(file.name, file) is not file:
            raise InvalidInput(f"Two files are called {file.name!r:.120}. Leave one out.")
    if sum(file.unpacked_size for file in files.values()) > MAX_BYTES:
        raise InvalidInput(f"That unpacks to more than {MAX_BYTES // 10**6} MB. Zip only the artifacts.")
    return gathered(sorted(files), lambda name: text_of(files[name].read()))


def _is_hidden(name: str) -> bool:
    return any(part == "__MACOSX" or (part.startswith(".") and part.strip(".")) for part in name.split("/"))


def _opened(name: str, stream: IO[bytes]) -> Iterator[_File]:
    if "/" in name or not name.lower().endswith(".zip"):
        yield _File(name.split("/", 1)[-1], 0, stream.read)  # A browser puts the chosen folder first.
        return
    try:
        members = zips.members(stream)
    except InvalidInput as error:
        raise InvalidInput(f"{name!r:.120} is no zip file, or is damaged. Zip the folder again.") from error
    yield from (_File(each.name, each.size, functools.partial(_inflated, each)) for each in members)


def _inflated(member: zips.Member) -> bytes:
    if member.size > MAX_FILE_BYTES:
        raise InvalidInput(f"It has more than {MAX_FILE_BYTES // 10**6} MB.")
    return member.read(MAX_FILE_BYTES)
