"""The names of the files that are written."""

import posixpath
import re

from copydesk import InvalidInput


def path_ending_in(ending: str, path: str) -> str:
    """A name without an ending gets one."""
    path = path.strip()
    if path.lower().endswith(ending):
        return path
    if not posixpath.basename(path) or re.search(r"\.[a-zA-Z]{1,4}$", path):
        raise InvalidInput(
            f"path must be a file's name that ends in {ending}, such as reports/march{ending}."
        )
    return path + ending


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]
