"""Merging what a source holds into its pages, within one transaction."""

import dataclasses
import itertools
from collections.abc import Collection, Iterator
from uuid import uuid4

from copydesk.accounts.actor import Actor
from copydesk.content.events import Event
from copydesk.content.history import add_versions, announce
from copydesk.content.items import PAGE, Item
from copydesk.content.paths import MAX_NAME_BYTES, MAX_PATH_LENGTH
from copydesk.content.publishing import published, scheduled, withdrawn
from copydesk.content.reach import Reach
from copydesk.errors import Clash
from copydesk.folders.base import choose_base
from copydesk.merging.merge import Overlap, Side, merge_fields
from copydesk.schedules.queue import queue_published
from copydesk.sources.place import Place, alike
from copydesk.sources.report import SyncReport
from copydesk.sources.source import Entry
from copydesk.sources.store import Tie
from copydesk.storage import UnitOfWork
from copydesk.values import Fields, now, same

_VERSIONS_SEARCHED = 200
_FROM_OUTSIDE = ("content.import", "content.pull")


class Intake:
    """Collects what is to be written, until `save`. A page with a conflict is left as it is."""

    def __init__(self, uow: UnitOfWork, place: Place, prefer: Side | None, report: SyncReport) -> None:
        self._uow = uow
        self._place = place
        self._prefer = prefer
        self._report = report
        self.numbered: list[str] = []
        self._pages: list[Item] = []
        self._publications: list[Item] = []
        self._ties: list[Tie] = []
        self._holders: dict[str, Item | None] = {}

    def look_at(self, paths: Collection[str]) -> dict[str, Item]:
        found = self._uow.content.at_paths(Reach(self._place.space), paths)
        self._holders = {path: found.get(path) for path in paths} | self._holders
        return found

    def create(self, entry: Entry, former: Item | None = None) -> None:
        """`former` is its deleted page, which comes back with its history."""
        page = former or Item(id=uuid4(), space=self._place.space, path="", fields={})
        path = self._free_path(self._place.path_of(entry))
        kind = page.type if entry.type == PAGE else entry.type
        new = dataclasses.replace(page, path=path, type=kind, fields=entry.fields, deleted=False)
        self._keep(page, new, entry, path, in_step=True, follows_status=True)
        self._report.created.append(path)

    def adopt(self, entry: Entry, page: Item) -> None:
        """Tie an entry to a page that was here first. The entry may have only some of its fields."""
        states = (_part(state, entry) for state in self._past(page, entry))
        base = dataclasses.replace(entry, fields=choose_base(states, entry.fields), status=None, stamp="")
        tie = Tie(origin=self._place.origin, item_id=page.id, base=base, version=0, path=page.path)
        self._merge(entry, tie, page, follows_status=True)

    def take(self, entry: Entry, tie: Tie, page: Item) -> None:
        if tie.is_gone:
            (self.create if page.deleted else self.adopt)(entry, page)
        elif alike(entry, tie.base):
            self._report.unchanged += 1
            if entry.stamp != tie.base.stamp:
                self._ties.append(dataclasses.replace(tie, base=entry))
        elif not page.deleted:
            is_news = (entry.status, entry.publish_at) != (tie.base.status, tie.base.publish_at)
            self._merge(entry, tie, page, follows_status=is_news or page.status == entry.status)
        elif self._prefer == "theirs":
            self.create(entry, page)
        elif self._prefer == "ours":
            self._ties.append(dataclasses.replace(tie, base=entry, in_step=False))
        else:
            self._clash(page, "it was deleted in Copydesk, but edited at the source")

    def take_answer(self, entry: Entry, tie: Tie, page: Item, *, follows_status: bool) -> None:
        """After a push, given a tie whose base is what the page sent."""
        self._merge(entry, tie, page, follows_status=follows_status)

    def take_restrictions(self, entry: Entry, page: Item) -> None:
        """A password or a withdrawal counts at once, even where the text has to wait."""
        is_withdrawn = entry.status == "draft" or (entry.status == "scheduled" and page.published_version)
        hidden = withdrawn(page) if is_withdrawn else page
        if (hidden := dataclasses.replace(hidden, protected=page.protected or entry.protected)) != page:
            self._publications.append(hidden)

    def take_removal(self, tie: Tie, page: Item) -> None:
        gone = dataclasses.replace(tie, is_gone=True, version=page.version)
        was_edited = tie.has_news(page) and (page.path != tie.path or not same(page.fields, tie.base.fields))
        if page.deleted:
            self._ties.append(dataclasses.replace(gone, in_step=True))
        elif was_edited and self._prefer == "ours":
            self._ties.append(dataclasses.replace(gone, in_step=False))
        elif was_edited and self._prefer is None:
            self._clash(page, "it was deleted at the source, but edited in Copydesk")
        else:
            self._pages.append(dataclasses.replace(page, deleted=True))
            self._ties.append(dataclasses.replace(gone, version=page.version + 1, in_step=True))
            self._holders[page.path] = None
            self._report.deleted.append(page.path)

    def save(self, actor: Actor, action: str, saved_before: int = 0) -> None:
        queue_published(self._uow, [*self._pages, *self._publications])
        add_versions(self._uow, actor, self._pages, action, saved_before=saved_before)
        self._uow.content.save_publication(self._publications)
        self._uow.ties.save(self._ties)
        announced = {page.id for page in self._pages}
        rest = [page for page in self._publications if page.id not in announced]
        announce(self._uow, Event(action=action, actor=actor, pages=rest))

    def _merge(self, entry: Entry, tie: Tie, page: Item, *, follows_status: bool) -> None:
        fields, overlapping = merge_fields(tie.base.fields, page.fields, entry.fields, self._prefer)
        clashes = overlaps_as_clashes(page.path, overlapping)
        wanted, was_moved_there = self._place.path_of(entry), entry.path != tie.base.path
        was_moved_here = page.path != tie.path
        if was_moved_there and was_moved_here and page.path != wanted and self._prefer is None:
            clashes.append(Clash(page.path, None, f"the source has moved it to {wanted}"))
        if clashes:
            self._report.conflicts += clashes
            self.take_restrictions(entry, page)
            return
        path, tied_path = page.path, wanted if was_moved_there else tie.path
        if was_moved_there and page.path != wanted and not (was_moved_here and self._prefer == "ours"):
            self._holders[page.path] = None
            path = tied_path = self._free_path(wanted)
        kind = page.type if entry.type in (PAGE, tie.base.type) else entry.type
        new = dataclasses.replace(page, path=path, type=kind, fields=fields)
        in_step = not tie.has_news(page) or (path == tied_path and same(fields, entry.fields))
        kept = self._keep(page, new, entry, tied_path, in_step=in_step, follows_status=follows_status)
        # Learning the status of a page that was here first is no update.
        if kept.version != page.version or (tie.version and kept.status != page.status):
            self._report.updated.append(path)
        else:
            self._report.unchanged += 1

    def _keep(
        self, old: Item, new: Item, entry: Entry, path: str, *, in_step: bool, follows_status: bool
    ) -> Item:
        if entry.status or entry.protected:  # A spreadsheet knows nothing of passwords.
            # While an edit waits, the version that is published is still the one that had the password.
            new = dataclasses.replace(new, protected=entry.protected or (old.protected and not in_step))
        is_edit = dataclasses.replace(new, fields=old.fields) != old or not same(old.fields, new.fields)
        new = dataclasses.replace(new, version=new.version + is_edit)
        followed = _with_status(new, entry, in_step) if follows_status else new
        if is_edit:
            self._pages.append(dataclasses.replace(followed, version=old.version))
            self._holders[new.path] = new
        if followed != new:
            self._publications.append(followed)
        origin = self._place.origin
        self._ties.append(
            Tie(origin=origin, item_id=new.id, base=entry, version=new.version, path=path, in_step=in_step)
        )
        return followed

    def _past(self, page: Item, entry: Entry) -> Iterator[Fields]:
        """The states that the entry may have come from, the likeliest first.

        None is older than the last import: a price that returns to last month's is news.
        """
        versions = self._uow.content.versions(page.id, 0, _VERSIONS_SEARCHED).items
        since = next((each.version for each in versions if each.action in _FROM_OUTSIDE), 0)
        ties = [tie.base.fields for tie in self._uow.ties.of_item(page.id) if tie.version >= since]
        yield from ties or (exchange.fields for exchange in self._uow.folders.exchanges_of(page.id))
        for version in versions:
            if version.version >= since and same(_part(version.fields, entry), entry.fields):
                yield version.fields

    def _free_path(self, wanted: str) -> str:
        parent, _, name = wanted.rpartition("/")
        stem = name.encode()[: MAX_NAME_BYTES - 8].decode(errors="ignore")
        numbered = (f"{f'{parent}/{stem}'[: MAX_PATH_LENGTH - 8]}-{number}" for number in itertools.count(2))
        for path in itertools.chain([wanted], numbered):
            if path not in self._holders:
                self.look_at([path])
            if self._holders[path] is None:
                break
        self.numbered += [path] * (path != wanted)
        return path

    def _clash(self, page: Item, reason: str) -> None:
        self._report.conflicts.append(Clash(page.path, None, reason))


def overlaps_as_clashes(path: str, overlapping: dict[str, Overlap]) -> list[Clash]:
    return [
        Clash(path, name, f"Copydesk has {overlap.ours} where the source has {overlap.theirs}")
        for name, overlap in overlapping.items()
    ]


def _part(fields: Fields, entry: Entry) -> Fields:
    return {name: fields[name] for name in (*entry.fields, *entry.empty_fields) if name in fields}


def _with_status(page: Item, entry: Entry, in_step: bool) -> Item:
    """Published here as it is there. Edits that have yet to be pushed are never published by a pull."""
    if entry.status is None or (entry.status == "published" and not in_step):
        return page
    if entry.status == "published":
        if page.scheduled_version and page.published_version:
            return dataclasses.replace(page, published_version=page.version)
        return published(page, page.version, entry.publish_at or now())
    if entry.status == "scheduled" and entry.publish_at and in_step:
        return scheduled(withdrawn(page), entry.publish_at)
    return withdrawn(page)
