"""What is at each address of one space: the index, with any pages that are not saved yet on top."""

import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple
from uuid import UUID

from copydesk.content.items import Item
from copydesk.content.reach import Reach
from copydesk.links import keys
from copydesk.links.anchors import Ids, ids_of
from copydesk.links.indexing import claims_or_path, loaded, outline_or_blank
from copydesk.links.keys import Rank
from copydesk.links.layout import read_layout
from copydesk.links.outline import Outline
from copydesk.links.store import Holder
from copydesk.storage import UnitOfWork

MAX_REMEMBERED = 20_000


class Sheet(NamedTuple):
    item_id: UUID
    path: str
    outline: Outline


class Atlas:
    def __init__(
        self,
        uow: UnitOfWork,
        space: str,
        unsaved: Iterable[Item] = (),
        staged: Callable[[UUID], Item | None] = lambda _: None,
        claiming: Callable[[Collection[str]], Iterable[UUID]] = lambda _: (),
    ) -> None:
        """Besides `unsaved`, `claiming` names the pages that may be at some keys, and `staged` gives one."""
        self.uow = uow
        self.space = space
        self.layout = read_layout(uow)
        self._unsaved = {page.id: page for page in unsaved if page.space == space}
        self._staged = functools.cache(lambda item_id: self._unsaved.get(item_id) or staged(item_id))
        self._claiming = claiming
        self._holders: dict[str, list[Holder]] = {}
        self._sheets: dict[UUID, Sheet | None] = {}
        self._anchors: dict[UUID, Ids] = {}
        self._folders: dict[tuple[Reach, str], bool] = {}
        self._new: dict[str, list[Holder]] = defaultdict(list)
        for page in self._unsaved.values():
            self._place(page)

    @functools.cached_property
    def hosts(self) -> dict[str, str]:
        """Those that the site is served from, each with the folder that it is in."""
        found: dict[str, str] = {}
        for key in self.uow.links.keys_from(self.space, keys.HOST):
            host, _, folder = key.removeprefix(keys.HOST).partition("/")
            found[host] = "" if host in found or not folder else f"/{folder}"
        return found

    def look_up(self, wanted: Iterable[str]) -> None:
        """Many at once, ahead of `holders`."""
        if not (missing := {key for key in wanted if key not in self._holders}):
            return
        found = self.uow.links.holders(self.space, missing)
        for item_id in {*self._claiming(missing), *(h.item_id for each in found.values() for h in each)}:
            page = self._staged(item_id)
            if page and page.space == self.space and item_id not in self._unsaved:
                self._unsaved[item_id] = page
                self._place(page)
        for key in missing:
            saved = [self._as_staged(key, holder) for holder in found.get(key, ())]
            self._holders[key] = sorted([*saved, *self._new.get(key, ())], key=lambda h: (h.rank, h.path))

    def holders(self, key: str) -> list[Holder]:
        """The best claim first."""
        if key not in self._holders:
            self.look_up([key])
        return self._holders[key]

    def has_pages_below(self, reach: Reach, key: str) -> bool:
        if (reach, key) not in self._folders:
            self._folders[reach, key] = self.uow.links.has_key_from(reach, key, Rank.LIKELY)
        return self._folders[reach, key]

    def read(self, ids: Collection[UUID]) -> list[Sheet]:
        """Those that are not deleted."""
        if len(self._sheets) > MAX_REMEMBERED:
            self._sheets, self._anchors = {}, {}
        missing = [item_id for item_id in ids if item_id not in self._sheets]
        for item_id in missing:
            page = self._staged(item_id)
            is_there = page and not page.deleted
            self._sheets[item_id] = self.sheet_of(page) if page and is_there else None
        for row in self.uow.links.outlines([each for each in missing if not self._staged(each)]):
            self._sheets[row.item_id] = Sheet(row.item_id, row.path, loaded(row.document))
        return [sheet for item_id in ids if (sheet := self._sheets[item_id])]

    def sheet_of(self, page: Item) -> Sheet:
        return Sheet(page.id, page.path, outline_or_blank(page, self.layout)[0])

    def anchors(self, sheet: Sheet) -> Ids:
        if sheet.item_id not in self._anchors:
            self._anchors[sheet.item_id] = ids_of(sheet.outline.anchors)
        return self._anchors[sheet.item_id]

    def _place(self, page: Item) -> None:
        for key, rank in claims_or_path(page, self.layout).items():
            self._new[key].append(Holder(rank, page.id, page.path))

    def _as_staged(self, key: str, holder: Holder) -> Holder:
        page = self._staged(holder.item_id)
        if page is None:
            return holder
        if page.deleted:
            return Holder(Rank.DELETED, page.id, page.path)
        # The claims of an unsaved page are made afresh, but for its id in WordPress.
        is_kept = key.startswith("//") and "?" in key
        return Holder(holder.rank if is_kept else Rank.MOVED, page.id, page.path)
