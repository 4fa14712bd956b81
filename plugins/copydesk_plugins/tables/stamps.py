"""A row's stamp. It is all that one import can tell the next, so it also says two things about the file."""

import hashlib
import json
from collections.abc import Iterable


def stamp_of(content: object, type: str | None, *, is_whole: bool) -> str:
    digest = hashlib.blake2b(json.dumps(content).encode(), digest_size=12).hexdigest()
    return f"{'whole' if is_whole else 'open'}:{digest}:{type or ''}"


def was_whole(stamp: str) -> bool:
    """Whether the file's last line had its end."""
    return stamp.startswith("whole:")


def type_in(stamps: Iterable[str]) -> str | None:
    """The setting `type`, as it was last given."""
    return next(filter(None, (stamp.rpartition(":")[2] for stamp in stamps)), None)
