"""What a search asks for."""

import contextlib
import fnmatch
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time

from copydesk import InvalidInput, WorkspaceFile

from .words import folded

MAX_CHARACTERS = 1000


@dataclass(frozen=True, kw_only=True)
class Criteria:
    query: str = ""
    name: str = ""
    folder: str = ""
    since: str = ""
    until: str = ""

    def __post_init__(self) -> None:
        for field, value in vars(self).items():
            if len(value) > MAX_CHARACTERS:
                raise InvalidInput(f"The {field} may have {MAX_CHARACTERS:,} characters. Shorten it.")

    def among(self, files: Iterable[WorkspaceFile]) -> list[WorkspaceFile]:
        """Those with the name and the date."""
        since, until = _moment("since", self.since, time.min), _moment("until", self.until, time.max)
        if since and until and since > until:
            raise InvalidInput("since is later than until. Swap them.")
        name = folded(self.name.strip()).replace("\\", "/").removeprefix("**/").removeprefix("/")
        return [
            file
            for file in files
            if (since or file.modified) <= file.modified <= (until or file.modified)
            and (not name or _is_called(folded(file.path), name))
        ]


def _is_called(path: str, name: str) -> bool:
    if "/" not in name:
        path = path.rpartition("/")[2]
    # A star crosses folders already, and `**/` may also stand for none.
    return name in path or fnmatch.fnmatchcase(path, name.replace("**/", "*"))


def _moment(field: str, text: str, time_of_day: time) -> datetime | None:
    if not (text := text.strip()):
        return None
    with contextlib.suppress(ValueError):
        return datetime.combine(date.fromisoformat(text), time_of_day, UTC)
    with contextlib.suppress(ValueError):
        moment = datetime.fromisoformat(text.removesuffix(" UTC"))
        return moment.replace(tzinfo=moment.tzinfo or UTC)
    raise InvalidInput(f"{field} must be a date such as 2030-01-31, or a time such as 2030-01-31T09:00Z.")
