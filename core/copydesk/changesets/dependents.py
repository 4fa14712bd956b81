"""Which changes make no sense without which."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from copydesk.changesets.changes import Change, ChangeKind, ChangeStatus
from copydesk.changesets.findings import ChangeFilter
from copydesk.changesets.store import ChangeSetStore
from copydesk.content.items import texts_in
from copydesk.links.link import REDIRECT_FIELDS
from copydesk.values import ABSENT

ARRIVALS = ChangeKind.CREATE, ChangeKind.MOVE
LEFT_OUT_ARRIVALS = ChangeFilter(status=ChangeStatus.LEFT_OUT, kinds=ARRIVALS)

_PATH_START = re.compile(r"/(?<![\w/.-]/)")
_PATH_END = re.compile(r"(?![\w-]|/\w)")


def with_dependents(store: ChangeSetStore, set_id: UUID, chosen: Sequence[Change]) -> list[Change]:
    """The chosen changes, and all that would be left dangling without them."""
    paths = {change.destination for change in chosen if change.destination}
    near = store.near(set_id, {path for path in paths if paths.isdisjoint(_above(path))}) if paths else []
    arrivals, dependents = _Arrivals(near), defaultdict(list)
    for change in near:
        for arrival in arrivals.needed_by(change):
            dependents[arrival.id].append(change)
    return _closure(chosen, lambda change: dependents[change.id])


def with_needs(store: ChangeSetStore, set_id: UUID, chosen: Sequence[Change]) -> list[Change]:
    """The chosen changes, and the left out pages that they rely on, each new one with its fields."""
    arrivals = _Arrivals(store.find(set_id, LEFT_OUT_ARRIVALS))

    def needs(change: Change) -> list[Change]:
        whole = store.changes_of(set_id, change.item_id) if change.kind is ChangeKind.CREATE else []
        return [*whole, *arrivals.needed_by(change)]

    return _closure(chosen, needs)


class _Arrivals:
    """The changes that create or move a page, indexed, since a set may hold thousands."""

    def __init__(self, changes: Iterable[Change]) -> None:
        self._by_path: dict[str, list[Change]] = defaultdict(list)
        self._by_page: dict[UUID, Change] = {}
        for change in changes:
            if change.destination:
                self._by_path[change.destination].append(change)
                self._by_page[change.item_id] = change
        self._lengths = {len(path) for path in self._by_path}

    def needed_by(self, change: Change) -> Iterator[Change]:
        own = self._by_page.get(change.item_id)
        if own and (own.kind is ChangeKind.CREATE or change.field in REDIRECT_FIELDS):
            yield own
        if change.destination:
            paths = {change.destination, *_above(change.destination)}
        else:
            paths = self._named_in(change.after) - self._named_in(change.before)
        for path in paths:
            yield from (each for each in self._by_path.get(path, ()) if each.item_id != change.item_id)

    def _named_in(self, value: Any) -> set[str]:
        return {
            path
            for text in (texts_in(value) if value is not ABSENT and self._lengths else ())
            for start in map(re.Match.start, _PATH_START.finditer(text))
            for length in self._lengths
            if (path := text[start : start + length]) in self._by_path
            and _PATH_END.match(text, start + length)
        }


def _above(path: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(path).parents]


def _closure(chosen: Sequence[Change], neighbours: Callable[[Change], list[Change]]) -> list[Change]:
    found, waiting = {change.id: change for change in chosen}, list(chosen)
    while waiting:
        more = {other.id: other for other in neighbours(waiting.pop()) if other.id not in found}
        found |= more
        waiting += more.values()
    return list(found.values())
