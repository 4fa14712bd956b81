"""Which changes make no sense without which."""

import re
from collections.abc import Callable, Sequence

from copydesk.changesets.changes import Change, ChangeKind
from copydesk.content.items import texts_in
from copydesk.content.paths import is_within
from copydesk.links.link import REDIRECT_FIELDS
from copydesk.values import ABSENT


def with_dependents(chosen: Sequence[Change], changes: Sequence[Change]) -> list[Change]:
    """The chosen changes, and all that would be left dangling without them."""
    return _closure(
        chosen, lambda need: [c for c in changes if _depends(c, need)] if need.destination else []
    )


def with_needs(chosen: Sequence[Change], changes: Sequence[Change]) -> list[Change]:
    """The chosen changes, and the new or moved pages that they rely on, each new one with its fields."""
    arrivals = [change for change in changes if change.destination]

    def needs(change: Change) -> list[Change]:
        whole = (
            [c for c in changes if c.item_id == change.item_id] if change.kind is ChangeKind.CREATE else []
        )
        return [*whole, *(arrival for arrival in arrivals if _depends(change, arrival))]

    return _closure(chosen, needs)


def _closure(chosen: Sequence[Change], neighbours: Callable[[Change], list[Change]]) -> list[Change]:
    found, waiting = {change.id: change for change in chosen}, list(chosen)
    while waiting:
        more = {other.id: other for other in neighbours(waiting.pop()) if other.id not in found}
        found |= more
        waiting += more.values()
    return list(found.values())


def _depends(change: Change, arrival: Change) -> bool:
    if change.item_id == arrival.item_id:
        return arrival.kind is ChangeKind.CREATE or change.field in REDIRECT_FIELDS
    if change.destination:
        return is_within(change.destination, arrival.after)
    link = re.compile(rf"(?<![\w/.-]){re.escape(arrival.after)}(?![\w-]|/\w)")
    had, has = (
        value is not ABSENT and any(map(link.search, texts_in(value)))
        for value in (change.before, change.after)
    )
    return has and not had
