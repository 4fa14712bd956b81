"""The backup file: a zip whose last member describes the others. docs/backups.md has the format."""

import contextlib
import hashlib
import json
import os
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import IO, Any

import orjson

from copydesk import schemas
from copydesk.errors import CopydeskError, InvalidInput

FORMAT = 1
MANIFEST = "copydesk-backup.json"
UNFINISHED = ".unfinished"
BLOCK_BYTES = 1 << 20
MAX_MANIFEST_BYTES = 1_000_000
MAX_LINE_BYTES = 1_000_000_000

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # The others are inflated without a bound on memory.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, OverflowError, RuntimeError)


@dataclass(frozen=True, kw_only=True)
class Manifest:
    format: int = FORMAT
    release: str
    revision: str
    made_at: datetime
    tables: dict[str, list[str]]
    """The columns of each."""
    indexes: list[str] = field(default_factory=list)
    """Those whose vectors it holds."""
    sha256: str = ""


@dataclass(frozen=True)
class Entry:
    """A folder's name ends in a slash."""

    name: str
    modified_ns: int = 0
    is_executable: bool = False

    def header(self) -> bytes:
        return f"{self.name}\0{self.modified_ns}\0{self.is_executable:d}\0".encode()


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._checksum = hashlib.sha256()

    def add(self, entry: Entry, blocks: Iterable[bytes], *, is_packed: bool = True) -> None:
        info, digest = zipfile.ZipInfo(entry.name), hashlib.sha256(entry.header())
        kind = stat.S_IFDIR | 0o700 if entry.name.endswith("/") else stat.S_IFREG | 0o600
        info.external_attr = (kind | stat.S_IXUSR * entry.is_executable) << 16
        info.comment = str(entry.modified_ns).encode()  # A zip's own times are in steps of two seconds.
        info.compress_type = zipfile.ZIP_DEFLATED if is_packed else zipfile.ZIP_STORED
        info._compresslevel = 1  # type: ignore[attr-defined]  # It has no public name before Python 3.13.
        with self._archive.open(info, "w", force_zip64=True) as member:
            for block in blocks:
                digest.update(block)
                member.write(block)
        self._checksum.update(digest.digest())

    def add_lines(self, name: str, values: Iterable[Any]) -> None:
        self.add(Entry(name), _as_lines(values))

    def finish(self, manifest: Manifest) -> None:
        document = schemas.dump(manifest) | {"sha256": self._checksum.hexdigest()}
        self._archive.writestr(MANIFEST, json.dumps(document, indent=1), zipfile.ZIP_DEFLATED)


@contextlib.contextmanager
def writing(file: Path, *, replace: bool) -> Iterator[Writer]:
    """The file appears whole or not at all, and only its owner can read it."""
    if file.is_dir():
        raise InvalidInput(f"{file} is a folder. Name a file in it.")
    if not replace and os.path.lexists(file):
        raise _exists(file)
    try:
        descriptor, name = tempfile.mkstemp(UNFINISHED, f".{file.name[:100]}.", file.parent)
        try:
            with os.fdopen(descriptor, "wb") as stream:
                with zipfile.ZipFile(stream, "w") as archive:
                    yield Writer(archive)
                stream.flush()
                os.fsync(descriptor)
            _publish(Path(name), file, replace=replace)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        where = "" if UNFINISHED in str(error.filename or UNFINISHED) else f" ({error.filename})"
        raise CopydeskError(
            f"The backup {file} was not made: {error.strerror or error}{where}."
            " Check that its folder exists and has room, and that this user may read the whole home."
        ) from error


def _publish(unfinished: Path, file: Path, *, replace: bool) -> None:
    if not replace and os.path.lexists(file):  # It has appeared meanwhile.
        raise _exists(file)
    unfinished.replace(file)
    sync_folder(file.parent)


def sync_folder(folder: Path) -> None:
    with contextlib.suppress(OSError):  # Windows and some network file systems cannot.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _exists(file: Path) -> InvalidInput:
    return InvalidInput(f"{file} exists. Choose another name, or replace it with --force.")


def _as_lines(values: Iterable[Any]) -> Iterator[bytes]:
    block = bytearray()
    for value in values:
        block += orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE)
        if len(block) >= BLOCK_BYTES:
            yield bytes(block)
            block.clear()
    yield bytes(block)


def blocks_of(stream: IO[bytes]) -> Iterator[bytes]:
    while block := stream.read(BLOCK_BYTES):
        yield block


def is_plain(name: str) -> bool:
    """Whether it is a path that stays below its start, and that a zip can hold."""
    parts = name.removesuffix("/").split("/")
    forbidden = '\\\0:<>"|?*' if os.name == "nt" else "\\\0"
    is_text = not any(each in forbidden or "\ud800" <= each <= "\udfff" for each in name)
    return is_text and not {"", ".", ".."} & set(parts)


class Reader:
    """A backup that has been read to its end once, and found whole."""

    def __init__(self, file: Path, archive: zipfile.ZipFile) -> None:
        self.file = file
        self._archive = archive
        if any(each.compress_type not in _METHODS for each in archive.infolist()):
            raise damaged(file, "it is packed in an unknown way")
        self.manifest = self._manifest()
        checksum = hashlib.sha256()
        for entry in self.entries():
            if not is_plain(entry.name):
                raise damaged(file, f"the path {entry.name[:200]!r} leads outside the home")
            digest = hashlib.sha256(entry.header())
            for block in self.blocks(entry.name):
                digest.update(block)
            checksum.update(digest.digest())
        if checksum.hexdigest() != self.manifest.sha256:
            raise damaged(file, "its checksum is wrong")

    def entries(self) -> Iterator[Entry]:
        for info in self._archive.infolist():
            if info.filename != MANIFEST:
                is_executable = not info.is_dir() and bool(info.external_attr >> 16 & stat.S_IXUSR)
                yield Entry(info.filename, int(info.comment), is_executable)

    def blocks(self, name: str) -> Iterator[bytes]:
        with self._archive.open(name) as member:
            yield from blocks_of(member)

    def lines(self, name: str) -> Iterator[tuple[Any, int]]:
        """Each value, with its size."""
        try:
            with self._archive.open(name) as member:
                while line := member.readline(MAX_LINE_BYTES):
                    yield orjson.loads(line), len(line)
        except _DAMAGE as error:
            raise damaged(self.file, f"{name} cannot be read") from error

    def _manifest(self) -> Manifest:
        with self._archive.open(MANIFEST) as member:
            document = json.loads(member.read(MAX_MANIFEST_BYTES))
        number = document.get("format") if isinstance(document, dict) else None
        if isinstance(number, int) and number > FORMAT:
            raise too_new(self.file)
        return schemas.load(Manifest, document, f"The manifest of {self.file}")


@contextlib.contextmanager
def reading(file: Path) -> Iterator[Reader]:
    try:
        stream = file.open("rb")
    except OSError as error:
        raise InvalidInput(f"{file} cannot be read: {error.strerror}. Name a backup file.") from error
    with stream:
        try:
            reader = Reader(file, zipfile.ZipFile(stream))
        except (*_DAMAGE, OSError) as error:
            raise damaged(file, "it is cut short, altered or of another kind") from error
        yield reader


def damaged(file: Path, fault: str) -> InvalidInput:
    return InvalidInput(f"{file} is no whole Copydesk backup: {fault}. Use another copy.")


def too_new(file: Path) -> InvalidInput:
    return InvalidInput(f"A newer Copydesk made {file}. Upgrade Copydesk to restore it.")
