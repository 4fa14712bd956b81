"""Telling a later edition of a page from something else that happens to have its path."""

from collections import Counter
from collections.abc import Mapping, Sequence
from uuid import UUID

from copydesk.content.items import Item
from copydesk.sources.source import Entry
from copydesk.storage import UnitOfWork
from copydesk.values import Fields

_ALIKE = 60  # Unrelated English texts score about 45.
_COMPARED_CHARACTERS = 2000


def unrelated(uow: UnitOfWork, origin: str, meetings: Sequence[tuple[Entry, Item]]) -> set[UUID]:
    """The pages of other origins that these entries must not take over, or a push would overwrite those.

    Where at least half of an origin's pages are met by their like, the rest have only been rewritten.
    """
    owners: dict[UUID, str] = {}
    unlike: set[UUID] = set()
    for entry, page in meetings:
        ties = [tie for tie in uow.ties.of_item(page.id) if tie.origin != origin and not tie.is_gone]
        if ties and entry.key != entry.path:  # A row that names a path means that page.
            owners[page.id] = ties[-1].origin
            if not any(_resembles(entry, state) for state in (page.fields, *(t.base.fields for t in ties))):
                unlike.add(page.id)
    met, missed = Counter(owners.values()), Counter(owners[item_id] for item_id in unlike)
    return {item_id for item_id in unlike if 2 * missed[owners[item_id]] > met[owners[item_id]]}


def _resembles(entry: Entry, state: Fields) -> bool:
    """By their texts, but for the key. A list of new prices has none."""
    from rapidfuzz import fuzz

    names = [name for name in _texts(entry.fields) & _texts(state) if entry.fields[name] not in entry.key]
    new, old = (
        " ".join(each[name][:_COMPARED_CHARACTERS] for name in sorted(names))
        for each in (entry.fields, state)
    )
    return not names or fuzz.ratio(new, old) >= _ALIKE


def _texts(fields: Mapping[str, object]) -> set[str]:
    return {name for name, value in fields.items() if isinstance(value, str) and value.strip()}
