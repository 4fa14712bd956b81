"""Working out what a folder's files change in the site."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from uuid import UUID, uuid4

from copydesk.errors import Clash
from copydesk.folders.bodies import as_before
from copydesk.folders.files import PageFile, ScannedFile
from copydesk.folders.matching import Matching
from copydesk.folders.pairing import Pair
from copydesk.folders.remembering import NewBase
from copydesk.folders.spool import Kept, Spool
from copydesk.merging.merge import Side
from copydesk.values import Fields, same


@dataclass(frozen=True, slots=True)
class Revision:
    """A page's next version."""

    id: UUID
    follows: int
    """The version that it was worked out from, or 0 for a new page."""
    path: str
    fields: Kept[Fields]
    deleted: bool = False


@dataclass
class ImportPlan:
    created: list[Revision] = field(default_factory=list)
    updated: list[Revision] = field(default_factory=list)
    deleted: list[Revision] = field(default_factory=list)
    sources: dict[UUID, ScannedFile] = field(default_factory=dict)
    """The files that differ from the last that their pages were imported from."""
    same_sources: list[UUID] = field(default_factory=list)
    bases: list[NewBase] = field(default_factory=list)
    gone: list[UUID] = field(default_factory=list)
    """The pages whose file has been deleted."""
    clashes: list[Clash] = field(default_factory=list)
    lost_exports: list[str] = field(default_factory=list)
    spared: list[str] = field(default_factory=list)
    """The pages that stay without their file, because they are another source's."""
    from_elsewhere: list[str] = field(default_factory=list)
    """The pages of other folders. In one that is new to us, a missing file is no proof of a deletion."""

    @property
    def revisions(self) -> list[Revision]:
        """Paths are given up before they are taken."""
        return [*self.deleted, *self.updated, *self.created]


class ImportPlanner:
    def __init__(self, matching: Matching, spool: Spool, prefer: Side | None) -> None:
        self._matching = matching
        self._spool = spool
        self._prefer = prefer
        self._plan = ImportPlan()
        self._taken = matching.other_paths | {page.path for page in matching.pages if not page.deleted}
        self._arrivals: list[ScannedFile] = []

    def plan(self, pairs: Iterable[Pair]) -> ImportPlan:
        plan = self._plan
        for pair in pairs:
            if pair.file:
                self._take_edits(pair, pair.file)
                self._remember(pair, pair.file)
            elif self._matching.file_was_deleted(pair.trace):
                self._take_deletion(pair)
            elif pair.source and not (pair.exchange or pair.page.deleted):
                plan.from_elsewhere.append(pair.page.path)
        self._take_strangers()
        plan.clashes += [
            Clash(file.path, None, f"Copydesk has put another page at the path of {file.name}: rename it")
            for file in self._arrivals
            if file.path in self._taken
        ]
        return plan

    def _take_edits(self, pair: Pair, file: PageFile) -> None:
        page, scanned = pair.page, self._matching.files[pair.page.id]
        if not page.deleted:
            fields, clashes = pair.merged(file, self._prefer)
            self._plan.clashes += clashes
            path = file.path if pair.file_was_moved else page.path
            if path != page.path:
                self._arrivals.append(scanned)
                self._taken.discard(page.path)
            if path != page.path or not same(fields, pair.fields):
                kept = self._spool.keep(as_before(fields, pair.fields, page.fields))
                self._plan.updated.append(Revision(page.id, page.version, path, kept))
        elif pair.file_was_edited and self._prefer is None:
            self._clash(pair, f"the page was deleted in Copydesk, but {file.name} was edited")
        elif pair.file_was_edited and self._prefer == "theirs":
            self._create(page.id, page.version, scanned)

    def _take_deletion(self, pair: Pair) -> None:
        page, edited = pair.page, pair.page_was_edited
        self._plan.gone.append(page.id)
        if page.deleted or (edited and self._prefer == "ours"):
            return
        if pair.trace.is_foreign:
            self._plan.spared.append(page.path)
            return
        if edited and self._prefer is None:
            self._clash(pair, f"{pair.trace.exchanged_as} was deleted, but the page was edited")
        kept = self._spool.keep(page.fields)
        self._plan.deleted.append(Revision(page.id, page.version, page.path, kept, deleted=True))
        self._taken.discard(page.path)

    def _take_strangers(self) -> None:
        """A file that comes back is its old page again, with its history and the changes that wait for it."""
        matching = self._matching
        deleted = {p.imported_as: p for p in matching.pages if p.deleted and p.id not in matching.files}
        for file in matching.strangers:
            item_id, version = (old.id, old.version) if (old := deleted.get(file.name)) else (uuid4(), 0)
            self._create(item_id, version, file)
            self._plan.sources[item_id] = file
            self._plan.bases.append(NewBase(item_id, file.name, file.fields, imported=True))

    def _create(self, item_id: UUID, version: int, file: ScannedFile) -> None:
        self._plan.created.append(Revision(item_id, version, file.path, file.fields))
        self._arrivals.append(file)

    def _remember(self, pair: Pair, file: PageFile) -> None:
        item_id, scanned = pair.trace.id, self._matching.files[pair.page.id]
        if pair.source and (pair.source.file, pair.source.data) == (file.name, file.data):
            self._plan.same_sources.append(item_id)
        elif not pair.trace.is_foreign:
            self._plan.sources[item_id] = scanned
        # Until it is settled, a lost export is remembered, so that --prefer files can still accept it.
        if pair.lost_an_export and self._prefer is None:
            self._plan.lost_exports.append(file.name)
        elif not pair.is_remembered(file.name, file.fields, imported=True):
            self._plan.bases.append(NewBase(item_id, file.name, scanned.fields, imported=True))

    def _clash(self, pair: Pair, reason: str) -> None:
        self._plan.clashes.append(Clash(pair.page.path, None, reason))
