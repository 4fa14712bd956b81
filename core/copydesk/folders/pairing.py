"""A page beside its file, with what they last had in common."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from copydesk.content.items import Item
from copydesk.errors import Clash
from copydesk.folders.base import choose_base, resembles
from copydesk.folders.bodies import as_filed
from copydesk.folders.files import Formats, PageFile, path_of
from copydesk.folders.matching import Matching
from copydesk.folders.progress import Progress, counted
from copydesk.folders.spool import in_batches
from copydesk.folders.store import Exchange, Source, Trace
from copydesk.merging.merge import Side, merge_fields
from copydesk.storage import UnitOfWork
from copydesk.values import Fields, same


@dataclass(frozen=True)
class Pair:
    """A page, perhaps a deleted one, and its file if the folder has one."""

    trace: Trace
    page: Item
    file: PageFile | None
    source: Source | None
    exchange: Exchange | None
    base: Fields
    """What both started from. Where the file holds no edit of a colleague's, this is the file."""
    file_was_moved: bool
    """Whether a colleague has given the file a new name, which the page has yet to follow."""

    @functools.cached_property
    def fields(self) -> Fields:
        """The page's, as a file holds them."""
        like = self.file or self.exchange
        return as_filed(self.page.fields, like.fields if like else None)

    @property
    def file_was_edited(self) -> bool:
        return self.file is not None and not same(self.base, self.file.fields)

    @property
    def page_was_edited(self) -> bool:
        """Moving it counts."""
        moved = self.exchange is not None and path_of(self.exchange.file) != self.page.path
        return moved or not same(self.base, self.fields)

    @functools.cached_property
    def lost_an_export(self) -> bool:
        """Whether the file has gone back on edits that were exported to it, and that the page still has."""
        if self.exchange is None or self.page.deleted or same(self.base, self.exchange.fields):
            return False
        fields, overlapping = merge_fields(self.base, self.exchange.fields, self.fields)
        return not overlapping and same(fields, self.fields)

    def is_remembered(self, name: str, fields: Fields, *, imported: bool) -> bool:
        old = self.exchange
        return old is not None and (old.file, old.imported) == (name, imported) and same(old.fields, fields)

    def merged(self, file: PageFile, prefer: Side | None) -> tuple[Fields, list[Clash]]:
        if self._only_shares_its_path(file):
            reason = f"it comes from another source, and {file.name} is no export of it: rename the file"
            return self.fields, [Clash(self.page.path, None, reason)]
        # `git checkout` and a colleague's `git revert` look alike, so only the user can say which it was.
        base = (
            self.exchange.fields
            if self.exchange and prefer == "theirs" and self.lost_an_export
            else self.base
        )
        fields, overlapping = merge_fields(base, self.fields, file.fields, prefer)
        return fields, [
            Clash(self.page.path, name, f"Copydesk has {overlap.ours} where {file.name} has {overlap.theirs}")
            for name, overlap in overlapping.items()
        ]

    def _only_shares_its_path(self, file: PageFile) -> bool:
        if not self.trace.is_foreign or self.exchange:
            return False
        return not (same(self.fields, file.fields) or resembles(self.base, file.fields))


def pair_up(uow: UnitOfWork, matching: Matching, formats: Formats, progress: Progress) -> Iterator[Pair]:
    """Only a batch is in memory at a time."""

    def size(trace: Trace) -> int:
        return max(trace.size, file.data.size if (file := matching.files.get(trace.id)) else 0)

    for batch in in_batches(counted(matching.pages, "Comparing", progress), size):
        ids = [trace.id for trace in batch]
        pages, sources = uow.content.by_ids(ids), uow.folders.sources(ids)
        exchanges = uow.folders.exchanges(matching.folder, ids)
        for trace in batch:
            file = scanned.load() if (scanned := matching.files.get(trace.id)) else None
            source, exchange = sources.get(trace.id), exchanges.get(trace.id)
            states = _past_states(uow, formats, file, source, exchange, trace.id)
            base = choose_base(states, file.fields if file else None)
            follows = trace.id in matching.moved and path_of(exchanges[trace.id].file) == trace.path
            yield Pair(trace, pages[trace.id], file, source, exchange, base, follows)


def _past_states(
    uow: UnitOfWork,
    formats: Formats,
    file: PageFile | None,
    source: Source | None,
    exchange: Exchange | None,
    item_id: UUID,
) -> Iterator[Fields]:
    """The states that the file may have come from, the likeliest first."""
    if exchange:
        yield exchange.fields
    if file and source:
        yield file.fields if source.data == file.data else formats.of(source.file).read(source.data)
    if file and not exchange:  # The folder may be a copy of one that was exported to.
        for other in uow.folders.exchanges_of(item_id):
            if source is None or other.exchanged_at > source.imported_at:
                yield other.fields
