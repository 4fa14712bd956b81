"""Names for the files of a session, which stay inside its folder on any system."""

import re
import unicodedata
from collections.abc import Collection

MAX_PARTS = 8
MAX_PART_BYTES = 100
UNNAMED = "untitled.txt"

_FORBIDDEN = re.compile('[\x00-\x1f\x7f-\x9f<>:"|?*\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9]|lpt[0-9]) *(\.|$)", re.IGNORECASE)
_OURS = re.compile(
    r"__step_|(planning_prompt\.txt|planning_response\.txt|(initial_)?plan\.json|session\.json|feedback|inputs)$",
    re.IGNORECASE,
)


def safe_path(path: str) -> str:
    """A relative path that no system takes for anything else, and that is none of the session's own."""
    given = re.split(r"[/\\]", _FORBIDDEN.sub("_", unicodedata.normalize("NFC", path)))
    parts = [part for each in given if (part := _safe_part(each))][-MAX_PARTS:] or [UNNAMED]
    return "/".join([f"file-{parts[0]}" if _OURS.match(parts[0]) else parts[0], *parts[1:]])


def place_among(path: str, taken: Collection[str]) -> str:
    """Where a file goes beside others: in place of a namesake in any case, but never a folder's."""
    files = {each.lower(): each for each in taken}
    placed = ""
    *folders, name = path.split("/")
    for folder in folders:
        while (placed + folder).lower() in files:
            folder += "_"
        placed += f"{folder}/"
    while any(each.startswith(f"{placed}{name}/".lower()) for each in files):
        name += "_"
    return files.get((placed + name).lower(), placed + name)


def _safe_part(part: str) -> str:
    # Its end is kept, for the extension. Windows drops the dots and spaces that end a name.
    part = part.rstrip(". ").encode()[-MAX_PART_BYTES:].decode(errors="ignore").lstrip(" ")
    return f"_{part}" if _DEVICE.match(part) or part.lower() == ".git" else part
