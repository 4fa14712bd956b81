"""A source, opened, and where its entries belong in the tree."""

import dataclasses
from dataclasses import dataclass
from datetime import UTC

from copydesk.cancellation import Cancellation
from copydesk.content.items import check_fields
from copydesk.content.paths import is_within, page_path
from copydesk.content.reach import KNOWLEDGE, SITE
from copydesk.errors import InvalidInput
from copydesk.sources.source import Entry, Source
from copydesk.values import check_json, same

MAX_KEY_LENGTH = 1000
_KNOWLEDGE_MARK = f"{KNOWLEDGE} "


@dataclass(frozen=True)
class Place:
    source: Source
    root: str
    space: str = SITE
    cancellation: Cancellation = dataclasses.field(default_factory=Cancellation)
    """Also requested if another process may have taken the origin over."""

    @property
    def origin(self) -> str:
        return (
            self.source.origin if self.space == SITE else f"{_KNOWLEDGE_MARK}{self.root} {self.source.origin}"
        )

    def path_of(self, entry: Entry) -> str:
        return page_path(f"{self.root}/{entry.path}")

    def below_root(self, path: str) -> str | None:
        is_below = is_within(path, self.root) and path != self.root
        return path.removeprefix(self.root.rstrip("/")) if is_below else None

    def checked(self, entry: Entry) -> Entry:
        """Raise `InvalidInput` unless it can be stored. Its type's rules do not count: nothing is lost."""
        if not 0 < len(entry.key) <= MAX_KEY_LENGTH:
            raise InvalidInput(f"Its key needs 1 to {MAX_KEY_LENGTH:,} characters.")
        check_json([entry.key, entry.stamp, entry.type], "Its key or type")
        check_fields(entry.fields)
        self.path_of(entry)
        moment = entry.publish_at
        if moment and not moment.tzinfo:
            moment = moment.replace(tzinfo=UTC)
        return dataclasses.replace(
            entry, path=page_path(entry.path), publish_at=moment and moment.astimezone(UTC)
        )


def is_knowledge(origin: str) -> bool:
    return origin.startswith(_KNOWLEDGE_MARK)


def alike(a: Entry, b: Entry) -> bool:
    """Whatever their stamps."""
    rest = [dataclasses.replace(entry, fields={}, empty_fields=(), stamp="") for entry in (a, b)]
    return rest[0] == rest[1] and same(a.fields, b.fields)
