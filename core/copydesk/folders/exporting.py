"""Working out the files that an export writes and removes."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from uuid import UUID

from copydesk.errors import Clash, CopydeskError, InvalidInput
from copydesk.folders.files import Formats, path_of
from copydesk.folders.matching import Matching
from copydesk.folders.pairing import Pair
from copydesk.folders.remembering import NewBase
from copydesk.folders.spool import Kept, Spool
from copydesk.merging.merge import Side
from copydesk.values import Fields, same


@dataclass
class ExportPlan:
    writes: dict[str, Kept[bytes]] = field(default_factory=dict)
    removals: set[str] = field(default_factory=set)
    unchanged: int = 0
    bases: list[NewBase] = field(default_factory=list)
    gone: list[UUID] = field(default_factory=list)
    """The pages that no longer have a file here."""
    clashes: list[Clash] = field(default_factory=list)
    lost_exports: list[str] = field(default_factory=list)


class ExportPlanner:
    def __init__(self, matching: Matching, spool: Spool, prefer: Side | None, formats: Formats) -> None:
        self._matching = matching
        self._spool = spool
        self._prefer = prefer
        self._formats = formats
        self._plan = ExportPlan()
        self._new_names: dict[str, str] = {}
        """The path of each page whose file is yet to be made, by that file's name."""

    def plan(self, pairs: Iterable[Pair], folder: Path) -> ExportPlan:
        plan = self._plan
        for pair in pairs:
            if pair.page.deleted:
                self._remove(pair)
            elif self._has_place(pair):
                self._write(pair)
            if pair.file and pair.lost_an_export and self._prefer is None:
                plan.lost_exports.append(pair.file.name)
        plan.clashes += [
            Clash(path, None, f"something else is in the way of {name}: move it")
            for name, path in self._new_names.items()
            if name not in plan.removals and self._is_obstructed(folder, name)
        ]
        plan.removals -= plan.writes.keys()
        return plan

    def _remove(self, pair: Pair) -> None:
        if pair.file and pair.file_was_edited and self._prefer != "ours":
            if self._prefer is None:
                self._clash(pair, f"the page was deleted in Copydesk, but {pair.file.name} was edited")
            return
        if pair.file:
            self._plan.removals.add(pair.file.name)
        self._plan.gone.append(pair.page.id)

    def _has_place(self, pair: Pair) -> bool:
        """False if a colleague has deleted or broken the file, which an export must not paper over."""
        if pair.file or pair.exchange is None:
            return True
        name, edited = pair.exchange.file, pair.page_was_edited
        if fault := self._matching.scan.why_skipped(name):
            if edited:
                self._clash(pair, f"the page was edited, but {name} is unreadable. {fault}")
            return False
        if pair.trace.is_foreign or not self._matching.file_was_deleted(pair.trace):
            return True
        if edited and self._prefer is None:
            self._clash(pair, f"{name} was deleted, but the page was edited")
        return edited and self._prefer == "ours"

    def _write(self, pair: Pair) -> None:
        plan, page, file, name = self._plan, pair.page, pair.file, self._name_for(pair)
        fields, clashes = pair.merged(file, self._prefer) if file else (pair.fields, [])
        plan.clashes += clashes
        if clashes:
            return
        try:
            data = self._rendered(pair, fields, name)
        except InvalidInput as error:
            raise CopydeskError(
                f"{page.path} cannot be written as {name}. {error.message} Nothing was exported."
            ) from error
        if file and (name, data) == (file.name, file.data):
            plan.unchanged += 1
        else:
            plan.writes[name] = self._spool.keep(data)
        if file is None or name != file.name:
            self._new_names[name] = page.path
        if file and name != file.name:
            plan.removals.add(file.name)
        self._remember(pair, name)

    def _name_for(self, pair: Pair) -> str:
        known = pair.file.name if pair.file else pair.trace.imported_as
        if known and (pair.file_was_moved or path_of(known) == pair.page.path):
            return known
        return pair.page.path[1:] + (PurePosixPath(known).suffix if known else self._formats.suffixes[0])

    def _rendered(self, pair: Pair, fields: Fields, name: str) -> bytes:
        write, file = self._formats.of(name).write, pair.file
        imported = pair.source.data if pair.source else None
        if file is None:
            return write(fields, imported)
        if same(fields, file.fields):
            return file.data
        # If the file is only our own last export, starting from the import lets an undo restore every byte.
        untouched = imported is not None and write(file.fields, imported) == file.data
        return write(fields, imported if untouched else file.data)

    def _remember(self, pair: Pair, name: str) -> None:
        if pair.exchange and pair.file_was_moved:  # A colleague's move is still news to the next import.
            name = pair.exchange.file
        imported = pair.trace.was_imported_here
        if not pair.is_remembered(name, pair.fields, imported=imported):
            self._plan.bases.append(NewBase(pair.trace.id, name, self._spool.keep(pair.fields), imported))

    def _is_obstructed(self, folder: Path, name: str) -> bool:
        return os.path.lexists(folder / name) or any(
            str(parent) in self._plan.writes or (folder / parent).is_symlink() or (folder / parent).is_file()
            for parent in PurePosixPath(name).parents[:-1]
        )

    def _clash(self, pair: Pair, reason: str) -> None:
        self._plan.clashes.append(Clash(pair.page.path, None, reason))
