"""Links as a run sees them: with its staged changes on top.

A sweep may change thousands of pages, so those are indexed too, and a question reads only a few.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from uuid import UUID

from copydesk.content.items import Item
from copydesk.content.reach import Reach
from copydesk.links.atlas import Atlas
from copydesk.links.indexing import entry_of
from copydesk.links.layout import Layout, read_layout
from copydesk.links.survey import Survey
from copydesk.storage import Database, UnitOfWork

_LEAST_AT_ONCE = 5

StagedPage = Callable[[UnitOfWork, UUID, UUID], Item | None]
"""Takes a change set's id and a page's. Gives the page as staged, if the set changes it."""


class Edits:
    """The index of the pages that a step holds in memory. It may name too many, but never too few."""

    def __init__(self) -> None:
        self.pages: Mapping[UUID, Item] = {}
        self._layout: Layout | None = None
        self._by_key: dict[str, set[UUID]] = defaultdict(set)
        self._by_name: dict[str, set[UUID]] = defaultdict(set)

    def update(self, pages: Mapping[UUID, Item], layout: Layout) -> None:
        known = self.pages if layout == self._layout else {}
        for entry in (entry_of(p, layout) for item_id, p in pages.items() if known.get(item_id) is not p):
            for key in entry.claims:
                self._by_key[key].add(entry.item_id)
            for name in entry.names:
                self._by_name[name].add(entry.item_id)
        self.pages, self._layout = pages, layout

    def claiming(self, keys: Iterable[str]) -> set[UUID]:
        return {item_id for key in keys for item_id in self._by_key.get(key, ())}

    def naming(self, names: Iterable[str]) -> set[UUID]:
        return {item_id for name in names for item_id in self._by_name.get(name, ())}


def index_staged(
    database: Database, conversation_id: UUID, staged: StagedPage, deadline: float = math.inf
) -> bool:
    """Reads what has been staged since the last time, and says if it read all. No editor waits for that."""
    with database.read() as uow:
        pending = uow.change_sets.pending_of(conversation_id)
        if not pending or not (unread := uow.links.staged_unread(pending.id)):
            return True
        layout, read, entries = read_layout(uow), [], []
        for each in unread:
            read.append(each)
            if page := staged(uow, pending.id, each):
                entries.append(entry_of(page, layout))
            if len(read) >= _LEAST_AT_ONCE and time.monotonic() >= deadline:
                break
    with database.write() as uow:
        if uow.change_sets.pending_of(conversation_id) == pending:  # Otherwise they stay unread.
            uow.links.save_staged(pending.id, read, entries)
    return len(read) == len(unread)


def staged_surveys(
    uow: UnitOfWork, reach: Reach, set_id: UUID | None, edits: Edits, staged: StagedPage
) -> Callable[[list[Item]], Survey]:
    """Gives what makes a survey with some more pages on top."""
    unread = uow.links.staged_unread(set_id) if set_id else set()
    loaded: dict[UUID, Item | None] = {}

    def page_of(item_id: UUID) -> Item | None:
        if item_id not in loaded:
            loaded[item_id] = edits.pages.get(item_id) or (staged(uow, set_id, item_id) if set_id else None)
        return loaded[item_id]

    def claiming(keys: Collection[str]) -> set[UUID]:
        return edits.claiming(keys).union(unread, uow.links.staged_claiming(set_id, keys) if set_id else ())

    def naming(names: Collection[str]) -> set[UUID]:
        return edits.naming(names).union(unread, uow.links.staged_naming(set_id, names) if set_id else ())

    def survey_with(more: list[Item]) -> Survey:
        atlas = Atlas(uow, reach.space, more, page_of, claiming)
        return Survey(atlas, reach, lambda names: naming(names).union(page.id for page in more))

    return survey_with
