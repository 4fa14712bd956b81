"""Choosing a file's name for a path. It must be one that the next pull finds again."""

from collections.abc import Callable, Sequence

from copydesk import InvalidInput

from .disk import Disk
from .entries import Spot
from .layout import Layout
from .names import Formats, key_of, path_of, spellings, suffix_of


class Placer:
    def __init__(
        self, disk: Disk, layout: Layout, formats: Formats, is_ignored: Callable[[str], bool]
    ) -> None:
        self._disk = disk
        self._layout = layout
        self._formats = formats
        self._is_ignored = is_ignored

    def spot(self, name: str) -> Spot:
        file_format, area = self._formats.find(name), self._layout.area_of(name)
        if not file_format:
            raise InvalidInput(f"No plugin here writes files like {key_of(name)}. Install it again.")
        if not area:
            raise InvalidInput(
                f"This source leaves out {key_of(name)}, as excluded or not content. Move the page."
            )
        if not area.takes(name.rpartition("/")[2], file_format):
            raise InvalidInput(
                f"{key_of(name)} is not among the site's data files. Move it into _data or data."
            )
        return Spot(name, file_format, area)

    def place(self, path: str, *, is_page: bool, former: Sequence[str]) -> Spot:
        """`former` has the names that the file has had, the latest first."""
        for name in former:
            file_format = self._formats.find(name)
            if file_format and path_of(name, file_format) == path:
                return self.spot(name)
        suffixes = self._formats.suffixes(for_pages=is_page)
        if not suffixes:
            raise InvalidInput("No plugin here writes such files. Install the Markdown plugin again.")
        *folders, last = path.strip("/").split("/")
        if is_page or suffix_of(last).lower() not in suffixes:
            last += suffix_of(former[0]) if former else suffixes[0]
        prefix = ""
        for part in folders:
            prefix += next((each for each in spellings(part) if self._disk.has(prefix + each)), part) + "/"
        spot = self.spot(prefix + last)
        if self._is_ignored(spot.name):
            raise InvalidInput(
                f"Git ignores {key_of(spot.name)}, so this source leaves it out. Move the page."
            )
        return spot

    def rival(self, spot: Spot, moving: str = "") -> str | None:
        """Whatever has the spot's name, or another name for the same path."""
        prefix = spot.name[: spot.name.rfind("/") + 1]
        last = spot.path.rpartition("/")[2]
        suffixes = self._formats.suffixes(for_pages=True) if spot.file_format.holds_pages else [""]
        suffixes += [suffix.upper() for suffix in suffixes]
        names = [spot.name, *(prefix + stem + suffix for stem in spellings(last) for suffix in suffixes)]
        # A disk that ignores case would find the file that is moving. The move itself checks that name.
        others = (name for name in dict.fromkeys(names) if name.casefold() != moving.casefold())
        return next((name for name in others if self._disk.has(name)), None)
