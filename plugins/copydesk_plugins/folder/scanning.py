"""One pass over the folder, a file at a time."""

from collections.abc import Collection, Iterator, Mapping

from copydesk import CopydeskError, Entry, InvalidInput, Unread

from .disk import LINK, Disk, Kind
from .entries import Spot
from .layout import Layout
from .names import Formats, folders_above, key_of

MAX_PATH_LENGTH = 500


class Scan:
    def __init__(
        self,
        disk: Disk,
        layout: Layout,
        formats: Formats,
        ignored: Collection[str],
        stamps: Mapping[str, str],
    ) -> None:
        self._disk = disk
        self._layout = layout
        self._formats = formats
        self._ignored = ignored
        self._stamps = stamps
        self._holders: dict[str, str] = {}
        self._unreadable: dict[str, str] = {}

    def __iter__(self) -> Iterator[Entry | Unread]:
        yield from self._folder("", "folder")
        if reason := self._unreadable.get(""):
            raise CopydeskError(f"The source's folder was not read. {reason}")
        yield from (Unread(prefix, reason) for prefix, reason in self._unreadable.items())
        # What cannot be seen has not been deleted.
        for key in self._stamps:
            if shut := next((prefix for prefix in folders_above(key) if prefix in self._unreadable), None):
                yield Unread(key, f"Its folder {shut} was not read. {self._unreadable[shut]}")
            elif not self._formats.find(key):
                yield Unread(key, "No plugin here reads such files. Install it again.")

    def _folder(self, prefix: str, kind: Kind) -> Iterator[Entry | Unread]:
        try:
            if kind != "folder":
                raise InvalidInput(LINK)
            if len(prefix) > MAX_PATH_LENGTH:
                raise InvalidInput(f"A path may have at most {MAX_PATH_LENGTH} characters.")
            listing = self._disk.listing(prefix) or {}
        except InvalidInput as error:
            self._unreadable[key_of(prefix)] = error.message
            return
        if not (area := self._layout.area(prefix, listing)):
            return
        for last in sorted(listing, key=lambda last: self._precedence(prefix, last)):
            name, file_format = prefix + last, self._formats.find(last)
            if listing[last] == "folder" or (listing[last] == "linked folder" and not file_format):
                if self._is_wanted(f"{name}/") and name not in self._ignored:
                    yield from self._folder(f"{name}/", listing[last])
            elif file_format and area.takes(last, file_format) and self._is_wanted(name):
                yield from self._file(Spot(name, file_format, area))

    def _precedence(self, prefix: str, last: str) -> tuple[bool, str, int, str]:
        """Of two files for one path, the one that is the page stays so. Else the shorter suffix wins."""
        return key_of(prefix + last) not in self._stamps, last.rpartition(".")[0], len(last), last

    def _is_wanted(self, name: str) -> bool:
        return name not in self._ignored and not self._layout.leaves_out(name)

    def _file(self, spot: Spot) -> Iterator[Entry | Unread]:
        key, path = key_of(spot.name), spot.path
        try:
            if holder := self._holders.get(path):
                raise InvalidInput(f"{holder} is already the page {path}. Rename one of them.")
            if key in self._stamps:
                self._holders[path] = key
            if file := self._disk.read(spot.name):
                is_same = key in self._stamps and self._stamps[key] == spot.stamp(file.data)
                found = Unread(key) if is_same else spot.entry(file.data)
                self._holders[path] = key
                yield found
        except InvalidInput as error:
            yield Unread(key, error.message)
