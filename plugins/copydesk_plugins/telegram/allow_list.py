"""The entries that say who may talk: `123`, `@name`, or either with `=copydesk-user`."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Self

from copydesk import InvalidInput

_ENTRY = re.compile(r"([1-9][0-9]{0,18}|@[A-Za-z][A-Za-z0-9_]{1,31})(?:\s*=\s*([^\s=,]+))?")


@dataclass(frozen=True)
class Listed:
    who: str
    """An id, or a username in lower case with its `@`."""
    user: str = ""
    """The Copydesk user for whom they act. A guest has none."""

    @classmethod
    def parse(cls, entry: str) -> Self:
        if match := _ENTRY.fullmatch(entry.strip()):
            return cls(match[1].lower(), match[2] or "")
        fault = "Write a Telegram id or an @username, as in 123456789, @ann or @ann=copydesk-user."
        raise InvalidInput(f"allowedUsers: {fault}", errors={"allowedUsers": [fault]})

    def __str__(self) -> str:
        return f"{self.who}={self.user}" if self.user else self.who


def find(entries: Iterable[str], telegram_id: int, usernames: Collection[str]) -> Listed | None:
    """An id's entry comes first, since a username can change hands."""
    listed = {each.who: each for each in map(Listed.parse, entries)}
    names = [str(telegram_id), *(f"@{name.lower()}" for name in usernames)]
    return next((listed[name] for name in names if name in listed), None)


def without(entries: Iterable[str], who: str) -> list[str]:
    return [entry for entry in entries if Listed.parse(entry).who != who]
