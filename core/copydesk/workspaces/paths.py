"""Paths within a workspace, and why none leads out of it."""

import os
import re
import unicodedata
from pathlib import Path

from copydesk.errors import InvalidInput
from copydesk.values import is_storable

MAX_PATH_CHARACTERS = 500
MAX_NAME_BYTES = 200
MAX_DEPTH = 20

_UNPORTABLE = re.compile(r'[\x00-\x1f\x7f<>:"|?*\u202a-\u202e\u2066-\u2069]')
_RESERVED = re.compile(r"\.git|git~1|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)


def plain_path(path: str) -> str:
    """As `notes/a.txt`. The workspace itself is the empty path."""
    if len(path) > MAX_PATH_CHARACTERS or not is_storable(path):
        raise InvalidInput(f"A path may have {MAX_PATH_CHARACTERS} characters, all of them ordinary text.")
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", path))
    names = [name for name in map(str.strip, parts) if name not in ("", ".")]
    if ".." in names:
        raise InvalidInput("A path cannot leave the workspace. Give one such as notes/plan.md.")
    if len(names) > MAX_DEPTH:
        raise InvalidInput(f"Folders go {MAX_DEPTH} levels deep.")
    for name in names:
        if len(name.encode()) > MAX_NAME_BYTES:
            raise InvalidInput(f"A name may have {MAX_NAME_BYTES} bytes. Shorten it.")
        if _RESERVED.fullmatch(name.rstrip(". ")) or not name.strip(". "):
            raise InvalidInput(f"The name {name!r} is reserved. Choose another.")
    return "/".join(names)


def require_portable(path: str) -> None:
    """Only of new files. One that a person has put in the folder may be called anything."""
    if odd := _UNPORTABLE.search(path):
        raise InvalidInput(f"A file's name cannot hold {odd[0]!r}. Choose another.")


def locate(root: Path, path: str) -> Path:
    """Where a plain path is on the disk. No part of it may be a link."""
    place = root
    for name in filter(None, path.split("/")):
        decomposed = place / unicodedata.normalize("NFD", name)  # As macOS saves it.
        # `Path.exists` raises if that form is too long for the disk, as Korean's soon is.
        place = (
            decomposed if os.path.lexists(decomposed) and not os.path.lexists(place / name) else place / name
        )
        if place.is_symlink():
            raise InvalidInput(f"{path} leads through a link, and a workspace follows none.")
    return place
