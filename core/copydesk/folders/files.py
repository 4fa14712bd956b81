"""Reading and writing the page files in a folder."""

import contextlib
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from uuid import uuid4

from copydesk.content.formats import FileFormat
from copydesk.content.items import check_fields
from copydesk.content.paths import page_path
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.folders.progress import Progress, counted, unwatched
from copydesk.folders.spool import Kept, Spool
from copydesk.values import Fields

MAX_FILE_BYTES = 5_000_000
_UNFINISHED = re.compile(r"\.copydesk-[0-9a-f]{32}")
_GIT_CONFLICT = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ](?:/|$)|(?:^|/)(?:con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(?:[./]|$)', re.IGNORECASE
)
_NEVER_CONTENT = ("node_modules", "__MACOSX")


@dataclass(frozen=True)
class PageFile:
    name: str
    """Relative to the folder, with forward slashes."""
    path: str
    data: bytes
    fields: Fields


@dataclass(frozen=True, slots=True)
class ScannedFile:
    """A page file that has been read, and waits on disk."""

    name: str
    path: str
    data: Kept[bytes]
    fields: Kept[Fields]

    def load(self) -> PageFile:
        return PageFile(self.name, self.path, self.data.get(), self.fields.get())


@dataclass
class Scan:
    files: dict[str, ScannedFile] = field(default_factory=dict)
    skipped: dict[str, str] = field(default_factory=dict)
    """Why each page file or folder could not be read. A folder's name ends in a slash."""
    ignored: list[str] = field(default_factory=list)
    """What is not a page: other kinds of file, and hidden ones."""
    unmerged: list[str] = field(default_factory=list)
    """The files that hold git's conflict markers."""

    @property
    def litter(self) -> list[str]:
        """What an export that was killed left behind."""
        return [name for name in self.ignored if _UNFINISHED.fullmatch(PurePosixPath(name).name)]

    def why_skipped(self, name: str) -> str | None:
        if unread := set(name.split("/")).intersection(_NEVER_CONTENT):
            return f"Nothing in {min(unread)} is read. Move the page."
        places = [name, *(f"{parent}/" for parent in PurePosixPath(name).parents)]
        return next((self.skipped[place] for place in places if place in self.skipped), None)


class Formats:
    def __init__(self, formats: Iterable[FileFormat]) -> None:
        self._by_suffix = {suffix: each for each in formats for suffix in each.suffixes}

    @property
    def suffixes(self) -> list[str]:
        return list(self._by_suffix)

    def find(self, name: str) -> FileFormat | None:
        return self._by_suffix.get(name[name.rfind(".") :].lower())

    def of(self, name: str) -> FileFormat:
        if found := self.find(name):
            return found
        raise CopydeskError(f"No plugin here handles files like {name}. Install the one that imported it.")


def path_of(name: str) -> str:
    return page_path(name.rpartition(".")[0])


def scan_folder(folder: Path, formats: Formats, spool: Spool, progress: Progress) -> Scan:
    scan, holders = Scan(), dict[str, str]()
    for name in counted(list(_page_names(folder, "", formats, scan)), "Reading", progress):
        try:
            file = _read(folder, name, formats.of(name))
            if holders.setdefault(file.path, name) != name:
                raise InvalidInput(
                    f"{holders[file.path]} is already the page {file.path}. Rename one of them."
                )
            scan.files[name] = ScannedFile(name, file.path, spool.keep(file.data), spool.keep(file.fields))
            if _is_unmerged(file.data):
                scan.unmerged.append(name)
        except InvalidInput as error:
            scan.skipped[name] = error.message
        except OSError as error:
            scan.skipped[name] = f"It cannot be read: {error.strerror}. Check its permissions."
    return scan


def _page_names(folder: Path, prefix: str, formats: Formats, scan: Scan) -> Iterator[str]:
    with os.scandir(folder / prefix) as listing:
        # Among a.markdown and a.md, the shorter suffix is met first, and so becomes the page.
        entries = sorted(
            listing, key=lambda entry: (entry.name.rpartition(".")[0], len(entry.name), entry.name)
        )
    for entry in entries:
        name = prefix + entry.name + ("/" if entry.is_dir() else "")
        if (
            entry.name.startswith(".")
            or entry.name in _NEVER_CONTENT
            or not (entry.is_dir() or formats.find(name))
        ):
            scan.ignored.append(name)
        elif entry.is_symlink():
            scan.skipped[name] = "It is a link, which could lead outside the folder. Put the real one here."
        elif entry.is_dir():
            try:
                yield from _page_names(folder, name, formats, scan)
            except OSError as error:
                scan.skipped[name] = f"It cannot be read: {error.strerror}. Check its permissions."
        elif entry.is_file():
            yield name
        else:
            scan.skipped[name] = "It is not an ordinary file."


def _read(folder: Path, name: str, file_format: FileFormat) -> PageFile:
    path = path_of(name)
    with (folder / name).open("rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_FILE_BYTES:
            raise InvalidInput(f"It is larger than {MAX_FILE_BYTES // 1_000_000} MB. Split it.")
        data = file.read()
    fields = file_format.read(data)
    check_fields(fields)
    return PageFile(name, path, data, fields)


def _is_unmerged(data: bytes) -> bool:
    """The pattern is slow, and few files come as far."""
    return (b"<<<<<<< " in data or b">>>>>>> " in data) and bool(_GIT_CONFLICT.search(data))


def write_files(
    folder: Path,
    writes: Mapping[str, bytes | Kept[bytes]],
    removals: Collection[str],
    progress: Progress = unwatched,
) -> None:
    """Write every file beside its place first, so that a full disk or a locked folder changes nothing."""
    for name in filter(_NOT_ON_WINDOWS.search, writes) if sys.platform == "win32" else ():
        raise CopydeskError(f"Windows allows no file named {name}. Rename it. Nothing was exported.")
    made: list[Path] = []
    unfinished: dict[str, str] = {}

    def beside(name: str) -> Path:
        return (folder / name).with_name(unfinished[name])

    target = folder
    try:
        _make_folders(folder, made)
        for name, data in counted(writes.items(), "Writing", progress):
            target = folder / name
            _make_folders(target.parent, made)
            unfinished[name] = f".copydesk-{uuid4().hex}"
            beside(name).write_bytes(data.get() if isinstance(data, Kept) else data)
            if target.exists():
                shutil.copymode(target, beside(name))
        for name, twin in _alike_but_for_case(writes):
            if (folder / twin).with_name(unfinished[name].upper()).exists():  # The disk ignores case.
                raise CopydeskError(
                    f"On this disk {name} and {twin} are one file. Rename one. Nothing was exported."
                )
    except BaseException as error:
        for name in unfinished:
            beside(name).unlink(missing_ok=True)
        for directory in reversed(made):
            directory.rmdir()
        if isinstance(error, OSError):
            raise CopydeskError(
                f"{target} cannot be written: {error.strerror}. Nothing was exported."
            ) from error
        raise
    for name in unfinished:
        beside(name).replace(folder / name)
    for name in removals:
        (folder / name).unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # Stops at the first folder that is not empty.
            for parent in PurePosixPath(name).parents[:-1]:
                (folder / parent).rmdir()


def _alike_but_for_case(names: Iterable[str]) -> Iterator[tuple[str, str]]:
    firsts: dict[str, str] = {}
    for name in names:
        if (first := firsts.setdefault(name.casefold(), name)) != name:
            yield first, name


def _make_folders(directory: Path, made: list[Path]) -> None:
    if not directory.is_dir():
        _make_folders(directory.parent, made)
        directory.mkdir()
        made.append(directory)
