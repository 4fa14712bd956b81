"""What a path says about its file. Whether it is allowed is for the workspace to say."""

import re
import unicodedata
from pathlib import PurePosixPath

PICTURES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
}


def tidy(path: str) -> str:
    """As the workspace spells it."""
    names = map(str.strip, re.split(r"[/\\]", unicodedata.normalize("NFC", path)))
    return "/".join(name for name in names if name not in ("", "."))


def name_of(path: str) -> str:
    return tidy(path).rpartition("/")[2]


def folder_of(path: str) -> str:
    return tidy(path).rpartition("/")[0]


def suffix_of(path: str) -> str:
    return PurePosixPath(name_of(path).rstrip(". ")).suffix.lower()


def is_picture(path: str) -> bool:
    return suffix_of(path) in PICTURES


def is_within(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")
