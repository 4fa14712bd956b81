"""Every post of a site. One that is left out is taken for deleted, so none is left out on a guess."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from copydesk import Entry, Unread
from copydesk_plugins.wordpress.live.answers import Overwhelmed, Refused, Row
from copydesk_plugins.wordpress.live.library import Library, PostType, position_of
from copydesk_plugins.wordpress.posts import TRASH, USUAL_TYPES, key_of

BATCH_POSTS = 100
MOST_FAILURES = 10


class Listing:
    def __init__(self, library: Library, stamps: Mapping[str, str], warn: Callable[[str], None]) -> None:
        self._library = library
        self._stamps = stamps
        self._warn = warn
        self._unseen = dict.fromkeys(stamps)
        self._failures = 0

    def __iter__(self) -> Iterator[Entry | Unread]:
        for kind in self._library.types.values():
            try:
                outline = self._library.outline(kind)
            except Refused as refusal:
                if kind.name in USUAL_TYPES:
                    raise
                self._warn(f"The posts of the type {kind.name} could not be listed. {refusal.message}")
                continue
            wanted = [row for row in outline if self._is_wanted(row)]
            for start in range(0, len(wanted), BATCH_POSTS):
                yield from self._fetched(kind, wanted[start : start + BATCH_POSTS])
        for key in list(self._unseen):
            yield from self._asked_for(key)

    def _is_wanted(self, row: Row) -> bool:
        """What is in the trash at first is listed, as in an export. What goes there later is deleted."""
        key = key_of(position_of(row))
        if row.get("status") == TRASH and self._stamps and self._stamps.get(key) != TRASH:
            self._unseen.pop(key, None)
            return False
        return True

    def _fetched(self, kind: PostType, outline: Sequence[Row]) -> Iterator[Entry | Unread]:
        """Fewer at a time if the site fails, so that a post which breaks a plugin does not stop the rest."""
        try:
            rows = self._library.several(kind, [row["id"] for row in outline])
        except Overwhelmed as error:
            if middle := len(outline) // 2:
                yield from self._fetched(kind, outline[:middle])
                yield from self._fetched(kind, outline[middle:])
                return
            self._failures += 1
            if self._failures > MOST_FAILURES:
                raise
            key = key_of(position_of(outline[0]))
            self._unseen.pop(key, None)
            yield Unread(key, error.message)
        else:
            for entry in map(self._library.entry, filter(self._is_wanted, rows)):
                self._unseen.pop(entry.key, None)
                yield entry

    def _asked_for(self, key: str) -> Iterator[Entry | Unread]:
        """A post that Copydesk has, and that no list held."""
        if not self._library.types_for(key):
            yield Unread(key)
            return
        try:
            if (row := self._library.one(key)) and self._is_wanted(row):
                yield self._library.entry(row)
        except Refused as refusal:
            yield Unread(key, refusal.message)
