"""What a mounted server's scope and tools are called here. No plugin may use such a name."""

import hashlib
import re
from collections.abc import Iterable

MAX_ALIAS_LENGTH = 40
"""An alias is part of each tool's id."""
_MAX_ID_LENGTH = 64
_SCOPE, _TOOL, _JOINT = "mcp:", "mcp__", "__"


def scope_of(alias: str) -> str:
    return _SCOPE + alias


def tool_id(alias: str, name: str) -> str:
    """A name that had to be altered gets a checksum, so that it cannot take another tool's grant."""
    start = f"{_TOOL}{alias}{_JOINT}"
    room = _MAX_ID_LENGTH - len(start)
    plain = re.sub(r"[^A-Za-z0-9-]+", "_", name).lstrip("_")  # Never a joint, so the last one ends the alias.
    if plain and plain == name and len(plain) <= room:
        return start + plain
    checksum = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{start}{plain[: room - len(checksum) - 1]}-{checksum}"


def readable(name: str) -> str:
    """A tool's id without its server or a checksum."""
    return re.sub(r"(?<=.)-[0-9a-f]{8}\Z", "", name.rpartition(_JOINT)[2])


def is_mounted(name: str) -> bool:
    return name.casefold().startswith((_SCOPE, _TOOL))


def aliases_in(ids: Iterable[str], scopes: Iterable[str]) -> set[str]:
    """The servers that these tool ids and scopes belong to, in lower case."""
    return {
        name.removeprefix(_TOOL).rpartition(_JOINT)[0]
        for name in map(str.casefold, ids)
        if name.startswith(_TOOL)
    } | {name.removeprefix(_SCOPE) for name in map(str.casefold, scopes) if name.startswith(_SCOPE)}
