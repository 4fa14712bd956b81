"""Which of the folder's files are the site's content, and which are output, dependencies or settings."""

import contextlib
import dataclasses
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from unicodedata import normalize

from copydesk import CopydeskError, FileFormat, InvalidInput

from .disk import Disk
from .generators import JEKYLL, UNKNOWN, Generator, recognise
from .names import folders_above

_LEVELS_ABOVE = 3
_NEVER_CONTENT = ("node_modules", "bower_components", "__MACOSX", "_site")
_DATA_FOLDERS = ("data", "src/data")


@dataclass(frozen=True)
class Area:
    """One folder, as its site's generator sees it."""

    generator: Generator = UNKNOWN
    config: str = ""
    """The text of the generator's configuration."""
    within_site: str = ""
    """The way from the site's root, as in `content/news/`."""
    machinery: tuple[str, ...] = ()
    holds_data: bool = False

    @property
    def folders(self) -> list[str]:
        return self.within_site.split("/")[:-1]

    def below(self, part: str) -> "Area":
        way = self.within_site + part
        holds_data = (
            self.holds_data or part == "_data" or way in (*_DATA_FOLDERS, *self.generator.data_folders)
        )
        return dataclasses.replace(self, within_site=f"{way}/", holds_data=holds_data)

    def takes(self, last: str, file_format: FileFormat) -> bool:
        """YAML elsewhere configures some tool."""
        return (
            file_format.holds_pages or self.holds_data or bool(re.fullmatch(self.generator.data_files, last))
        )


class Layout:
    def __init__(self, disk: Disk, folder: Path, home: Path, exclude: Sequence[str]) -> None:
        self._disk = disk
        self._folder = folder
        self._home = f"{home.relative_to(folder)}/" if home.is_relative_to(folder) else None
        self._patterns = [variant for pattern in exclude for variant in _variants(pattern)]
        self._areas: dict[str, Area | None] = {}

    def area(self, prefix: str, names: Collection[str] | None = None) -> Area | None:
        """None for a folder that is left out. `names` is what it holds, if that has been listed."""
        if prefix not in self._areas:
            self._areas[prefix] = self._work_out(prefix, names)
        return self._areas[prefix]

    def area_of(self, name: str) -> Area | None:
        """None for a file that is left out."""
        return None if self.leaves_out(name) else self.area(name[: name.rfind("/") + 1])

    def leaves_out(self, name: str) -> bool:
        """Whether its name alone decides so. A folder's ends in a slash."""
        parent, slash, last = name.removesuffix("/").rpartition("/")
        if last.startswith(".") or last in _NEVER_CONTENT or name == self._home:
            return True
        if self._patterns:
            path = normalize("NFC", f"/{name.removesuffix('/')}")
            if any(
                fnmatchcase(path if "/" in each else path.rpartition("/")[2], each) for each in self._patterns
            ):
                return True
        outer = self.area(parent + slash)
        return outer is None or outer.within_site + last in outer.machinery

    def _work_out(self, prefix: str, names: Collection[str] | None) -> Area | None:
        if prefix and self.leaves_out(prefix):
            return None
        if names is None:
            names = self._disk.listing(prefix) or ()
        if not prefix:
            return _site_at(self._disk, "", names) or _area_within_site(self._folder, names)
        *_, parent, _ = "", *folders_above(prefix)
        last, outer = prefix[len(parent) : -1], self.area(parent)
        if outer is None or _holds_packages(last, names):
            return None
        return (None if outer.holds_data else _site_at(self._disk, prefix, names)) or outer.below(last)


def _site_at(disk: Disk, prefix: str, names: Collection[str]) -> Area | None:
    def has(name: str) -> bool:
        with contextlib.suppress(InvalidInput):
            return disk.has(prefix + name)
        return False

    if not (found := recognise(names, has)):
        return None
    generator, config = found[0], ""
    with contextlib.suppress(InvalidInput):
        file = disk.read(prefix + found[1])
        config = file.data.decode("utf-8-sig", "replace") if file else ""
    return Area(generator, config, machinery=(generator.output_in(config), *generator.machinery))


def _area_within_site(folder: Path, names: Collection[str]) -> Area:
    """A content folder follows the conventions of the site around it."""
    for root in _surroundings(folder):
        with contextlib.suppress(CopydeskError, OSError), contextlib.closing(Disk(root)) as disk:
            if area := _site_at(disk, "", disk.listing("") or ()):
                for part in folder.relative_to(root).parts:
                    area = area.below(part)
                return area
    generator = JEKYLL if "_posts" in names or folder.name == "_posts" else UNKNOWN
    return Area(generator, machinery=generator.machinery, holds_data=folder.name == "_data")


def _surroundings(folder: Path) -> Iterator[Path]:
    """The folders above, within the same repository."""
    for inner in [folder, *folder.parents][:_LEVELS_ABOVE]:
        if (inner / ".git").exists():
            return
        yield inner.parent


def _holds_packages(last: str, names: Collection[str]) -> bool:
    """Python's, PHP's or Go's. Any other `vendor` may be pages about vendors."""
    return "pyvenv.cfg" in names or (last == "vendor" and ("autoload.php" in names or "modules.txt" in names))


def _variants(pattern: str) -> set[str]:
    """As in .gitignore, a pattern with a slash starts at the folder, and `**/` may stand for nothing."""
    pattern = normalize("NFC", pattern).rstrip("/")
    if "/" in pattern:
        pattern = "/" + pattern.removeprefix("./").lstrip("/")
    return {pattern, pattern.replace("**/", "")}
