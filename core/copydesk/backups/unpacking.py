"""Filling an empty home with the files of a backup, and emptying it again if the restore fails."""

import contextlib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import tomlkit

from copydesk.backups.archive import Entry, Reader, damaged, sync_folder
from copydesk.backups.packing import FILES, FOLDERS, HOME, SETTINGS
from copydesk.errors import CopydeskError, InvalidInput
from copydesk.opening import RESTORING, require_no_restore

SET_ASIDE = "copydesk.restored.toml"
_OLD_SITES_OWN = ("database_url", "search_url", "search_key", "deploy_folder")
_HARMLESS = (SETTINGS, "copydesk.log", "lost+found")


@contextlib.contextmanager
def filling(home: Path, backup: Path) -> Iterator[None]:
    """Nothing opens the home meanwhile. After a failure, it is as it was."""
    require_no_restore(home)
    is_new = not home.exists()
    try:
        before = set() if is_new else set(home.iterdir())
        if found := sorted(each.name for each in before if _is_in_the_way(each, backup)):
            raise InvalidInput(
                f"{home} is not empty: it holds {found[0]}. Restore into a new home, named with --home."
            )
        home.mkdir(0o700, parents=True, exist_ok=True)
        (home / RESTORING).touch(exist_ok=False)
        try:
            yield
        except BaseException:
            _empty(home, before)
            if is_new:
                home.rmdir()
            raise
        (home / RESTORING).unlink()
        sync_folder(home)
    except OSError as error:
        raise CopydeskError(
            f"Nothing was restored into {home}: {error.strerror or error}."
            " Check that it is a folder with room, and that this user may write to it."
        ) from error


def _is_in_the_way(path: Path, backup: Path) -> bool:
    if path.name in _HARMLESS or path.resolve() == backup.resolve():
        return False
    return not path.is_dir() or any(path.iterdir())  # An empty folder may be where a volume is mounted.


def _empty(home: Path, before: set[Path]) -> None:
    mounted = [each for each in before if each.name in FOLDERS]
    added = {each for folder in (home, *mounted) for each in folder.iterdir()} - before
    for path in sorted(added, key=lambda each: each.name == RESTORING):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def unpack(reader: Reader, home: Path, tell: Callable[[str], None]) -> None:
    (home / "plugins").mkdir(exist_ok=True)
    for entry in reader.entries():
        if not entry.name.startswith(HOME):
            continue
        name = entry.name.removeprefix(HOME)
        if name not in FILES and name.partition("/")[0] not in FOLDERS:
            raise damaged(reader.file, f"{name[:200]!r} is no part of a home")
        if name == SETTINGS:
            _unpack_settings(b"".join(reader.blocks(entry.name)), home, entry, tell)
        else:
            _write(home, name, entry, reader.blocks(entry.name))


def _write(home: Path, name: str, entry: Entry, blocks: Iterable[bytes]) -> None:
    for parent in reversed(Path(name).parents):
        (home / parent).mkdir(0o700, exist_ok=True)
    if name.endswith("/"):
        (home / name).mkdir(0o700, exist_ok=True)
        return
    mode = 0o700 if entry.is_executable else 0o600
    with open(home / name, "xb", opener=lambda path, flags: os.open(path, flags, mode)) as file:
        file.writelines(blocks)
        file.flush()
        os.fsync(file.fileno())
    # A workspace knows its own files by their times.
    os.utime(home / name, ns=(entry.modified_ns, entry.modified_ns))


def _unpack_settings(data: bytes, home: Path, entry: Entry, tell: Callable[[str], None]) -> None:
    try:
        settings = tomlkit.parse(data.decode("utf-8-sig"))
    except ValueError:
        tell(f"The backup's {SETTINGS} cannot be read, and was left out. Write the settings again.")
        return
    if dropped := [name for name in _OLD_SITES_OWN if settings.pop(name, None)]:
        tell(f"Left out of the settings, as the old site's own: {', '.join(dropped)}.")
    name = SET_ASIDE if (home / SETTINGS).exists() else SETTINGS
    if name == SET_ASIDE:
        tell(f"This home's {SETTINGS} stays. The old site's settings are in {SET_ASIDE}, which is not read.")
    _write(home, name, entry, [tomlkit.dumps(settings).encode()])
