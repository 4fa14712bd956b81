"""A folder of documents as background for agents. It is only ever read."""

import hashlib
import os
import re
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Annotated

from marshmallow.validate import Length

from copydesk import Converter, Entry, InvalidInput, Source, SourceSetup, Unread

from .walking import Closed, File, cannot_be_read, walk

NO_TEXT = "It holds no text. If it is a scan, run text recognition on it."
_CLOCK_TICK_SECONDS = 2  # The coarsest that a file system has.
_MAX_PATH_LENGTH, _MAX_NAME_BYTES, _MAX_TITLE_LENGTH = 499, 240, 255
_NOT_IN_A_PATH = re.compile(r"[\x00-\x1f\x7f\\]")


@dataclass(frozen=True, kw_only=True)
class KnowledgeSettings:
    folder: Annotated[str, Length(1, 4096), "On the server. A relative path starts from the site's folder."]


@dataclass(frozen=True)
class _Sighting:
    """What a file was when it was last read."""

    times: str
    """Its size and times. Empty if it was so new that it could change again within the same tick."""
    digest: str
    fault: str | None = None


# By origin and key. A stamp comes only with a new text, so this is what spares a server from reading a file
# that was merely touched, and from converting a broken one, at every pull.
_sightings: dict[str, dict[str, _Sighting]] = {}


class KnowledgeFolder(Source):
    def __init__(self, setup: SourceSetup[KnowledgeSettings]) -> None:
        self._setup = setup
        try:
            self._folder = (setup.home / Path(setup.settings.folder).expanduser()).resolve()
        except (RuntimeError, ValueError) as error:
            raise InvalidInput(f"{setup.settings.folder!r} names no folder. Check the path.") from error
        if self._folder == setup.home.resolve():
            raise InvalidInput("That is the site's own folder. Name one that holds only documents.")
        self.origin = self._folder.as_uri()
        self._converters = {suffix: each for each in reversed(setup.converters) for suffix in each.suffixes}
        self._sightings = _sightings.setdefault(self.origin, {})

    def pull(self, stamps: Mapping[str, str]) -> Iterator[Entry | Unread]:
        listed, others = set[str](), Counter[str]()
        for found in self._walk():
            self._setup.cancellation.check()
            key, suffix = _as_text(found.name), _as_text(PurePosixPath(found.name).suffix.lower())
            if isinstance(found, Closed):
                yield Unread(key, found.reason)
                yield from (Unread(old) for old in stamps if old.startswith(key) and old not in listed)
            elif suffix not in self._converters:
                others[suffix or "no suffix"] += 1
            else:
                listed.add(key)
                entry = self._entry(key, found, self._converters[suffix], stamps.get(key, ""))
                if key in stamps and entry == Unread(key, NO_TEXT):  # Left out, so that its old text goes.
                    self._setup.warn(f"{key} no longer holds any text, so it was removed.")
                else:
                    yield entry
        for key in self._sightings.keys() - listed:
            self._sightings.pop(key, None)
        if others:
            kinds = ", ".join(f"{suffix} ({files:,})" for suffix, files in others.most_common(10))
            self._setup.warn(f"Files of other kinds were ignored: {kinds}.")

    def _walk(self) -> Iterator[File | Closed]:
        try:
            yield from walk(self._folder, leaving_out=self._setup.home)
        except OSError as error:
            raise InvalidInput(
                f"{self._folder} cannot be read as a folder: {error.strerror}. Check the path."
            ) from error

    def _entry(self, key: str, file: File, converter: Converter, stamp: str) -> Entry | Unread:
        known_times, _, known_digest = stamp.partition(" ")
        last = self._sightings.get(key) or _Sighting(known_times, known_digest)
        try:
            times = _times(file.status())
            is_untouched = bool(times) and times == last.times
            if is_untouched and (last.digest == known_digest or last.fault):
                return Unread(key, None if last.digest == known_digest else last.fault)
            data = file.read()
        except InvalidInput as error:
            return Unread(key, error.message)
        except OSError as error:
            return Unread(key, cannot_be_read(error))

        digest = hashlib.sha256(data).hexdigest()
        text, fault = "", last.fault if digest == last.digest and digest != known_digest else None
        if digest != known_digest and not fault:
            text, fault = _converted(converter, data)
        self._sightings[key] = _Sighting(times, digest, fault)
        if not text:
            return Unread(key, fault)
        fields = {"title": _title(key, text), "file": key, "body": text}
        return Entry(key=key, path=_path(key, self._setup.root), fields=fields, stamp=f"{times} {digest}")


def _converted(converter: Converter, data: bytes) -> tuple[str, str | None]:
    """The text, or the reason why there is none."""
    try:
        text = converter.convert(data)
    except InvalidInput as error:
        return "", error.message
    return (text, None) if text.strip() else ("", NO_TEXT)


def _times(status: os.stat_result) -> str:
    is_new = abs(time.time() - status.st_mtime) < _CLOCK_TICK_SECONDS
    return "" if is_new else f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _as_text(name: str) -> str:
    """A name that is not UTF-8 shows its odd bytes as in an address: `caf%E9.txt`."""
    return re.sub("[\udc80-\udcff]", lambda odd: f"%{ord(odd[0]) - 0xDC00:X}", name)


def _title(key: str, text: str) -> str:
    first = text.partition("\n")[0]
    return (first[2:].strip() if first.startswith("# ") else PurePosixPath(key).stem)[:_MAX_TITLE_LENGTH]


def _path(key: str, root: str) -> str:
    """With its suffix, so that `a.pdf` and `a.docx` differ. What a path cannot hold is replaced or cut."""
    names = _NOT_IN_A_PATH.sub("_", unicodedata.normalize("NFC", key)).split("/")
    path = "/".join(name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") for name in names)
    return f"/{path}"[: _MAX_PATH_LENGTH - len(root)]
