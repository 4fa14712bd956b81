"""Telling which file is which page's, mostly by their names alone."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from uuid import UUID

from copydesk.folders.files import Scan, ScannedFile
from copydesk.folders.spool import in_batches
from copydesk.folders.store import Trace
from copydesk.storage import UnitOfWork
from copydesk.values import Fields


@dataclass(frozen=True)
class Matching:
    folder: str
    scan: Scan
    pages: list[Trace]
    other_paths: set[str]
    """Those of media and data, which have no file here."""
    files: dict[UUID, ScannedFile]
    moved: set[UUID]
    """The pages whose file has a new name."""
    strangers: list[ScannedFile]
    """Files that belong to no page."""
    was_imported: bool
    """Whether the site has ever been imported from this folder, rather than only exported to it."""

    def file_was_deleted(self, page: Trace) -> bool:
        """Whether a colleague removed the file. An emptied folder is being rebuilt, not deleted."""
        if page.id in self.files or not page.exchanged_as or self.scan.why_skipped(page.exchanged_as):
            return False
        return self.was_imported and bool(self.files)


def match_up(uow: UnitOfWork, folder: str, scan: Scan) -> Matching:
    traces = uow.folders.traces(folder)
    pages = [trace for trace in traces if trace.is_page]
    unclaimed, files = dict(scan.files), dict[UUID, ScannedFile]()
    for name, item_id in _claims(pages, scan):
        if name in unclaimed and item_id not in files:
            files[item_id] = unclaimed.pop(name)
    homeless = [
        p for p in pages if p.exchanged_as and p.id not in files and not scan.why_skipped(p.exchanged_as)
    ]
    moved = _moved_files(uow, folder, homeless, unclaimed) if homeless and unclaimed else {}
    return Matching(
        folder=folder,
        scan=scan,
        pages=pages,
        other_paths={trace.path for trace in traces if not (trace.is_page or trace.deleted)},
        files=files | moved,
        moved=set(moved),
        strangers=list(unclaimed.values()),
        was_imported=any(page.was_imported_here for page in pages),
    )


def _claims(pages: Sequence[Trace], scan: Scan) -> Iterable[tuple[str, UUID]]:
    """In order of trust: this folder's last exchange, the path, and the name at the last import."""
    yield from ((page.exchanged_as, page.id) for page in pages if page.exchanged_as)
    live = {page.path: page.id for page in pages if not page.deleted}
    yield from ((name, live[file.path]) for name, file in scan.files.items() if file.path in live)
    # In a folder that we know, a file that turns up under a deleted page's name has been put back on purpose.
    is_known = any(page.exchanged_as for page in pages)
    former = [
        (p.imported_at, p.imported_as, p.id) for p in pages if p.imported_as and not (is_known and p.deleted)
    ]
    yield from ((name, item_id) for _, name, item_id in sorted(former, reverse=True))


def _moved_files(
    uow: UnitOfWork, folder: str, homeless: Sequence[Trace], unclaimed: dict[str, ScannedFile]
) -> dict[UUID, ScannedFile]:
    """Claim each new file that holds exactly what a missing one held."""
    by_content = {
        _digest(kept.get()): file for file in unclaimed.values() for kept in (file.data, file.fields)
    }
    moved = {}
    for batch in in_batches(homeless, lambda page: page.size):
        ids = [page.id for page in batch]
        sources, exchanges = uow.folders.sources(ids), uow.folders.exchanges(folder, ids)
        for item_id in ids:
            twin = by_content.get(_digest(exchanges[item_id].fields))
            if not twin and item_id in sources:
                twin = by_content.get(_digest(sources[item_id].data))
            if twin and unclaimed.pop(twin.name, None):
                moved[item_id] = twin
    return moved


def _digest(content: bytes | Fields) -> bytes:
    data = content if isinstance(content, bytes) else json.dumps(content, sort_keys=True).encode()
    return hashlib.sha256(data).digest()
