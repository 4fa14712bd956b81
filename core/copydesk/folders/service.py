"""Import and export. Both merge, because colleagues go on editing the files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from copydesk.accounts.actor import Actor, Right
from copydesk.errors import Clash, Conflict, InvalidInput
from copydesk.folders import cautions
from copydesk.folders.exporting import ExportPlanner
from copydesk.folders.files import Formats, Scan, scan_folder, write_files
from copydesk.folders.importing import ImportPlan, ImportPlanner
from copydesk.folders.matching import match_up
from copydesk.folders.pairing import pair_up
from copydesk.folders.progress import Progress, unwatched
from copydesk.folders.remembering import save_bases
from copydesk.folders.saving import save_import, still_holds
from copydesk.folders.spool import Spool, new_spool
from copydesk.merging.merge import Side
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now
from copydesk.wording import count

Preference = Literal["files", "copydesk"]
_SIDES: dict[Preference | None, Side | None] = {"files": "theirs", "copydesk": "ours", None: None}
EXPORT_FOLDERS_REMEMBERED = 20


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    created: list[str]
    updated: list[str]
    deleted: list[str]
    unchanged: int
    skipped: dict[str, str]
    ignored: list[str]
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class ExportReport:
    written: list[str]
    removed: list[str]
    unchanged: int
    warnings: list[str]


class Folders:
    """Admins only: these read and write the server's disk."""

    def __init__(self, database: Database, formats: Formats) -> None:
        self._database = database
        self._formats = formats

    def import_from(
        self,
        actor: Actor,
        folder: Path,
        prefer: Preference | None = None,
        progress: Progress = unwatched,
        *,
        is_passing: bool = False,
    ) -> ImportReport:
        """Other writers wait only while it saves, unless one of them has overtaken its plan.

        A folder that `is_passing`, such as an upload, will never be exported to.
        """
        actor.require(Right.ADMINISTER)
        with new_spool() as spool:
            scan = self._scan(folder, spool, progress)
            if not scan.files:
                faults = "".join(f"\n  {name}: {reason}" for name, reason in scan.skipped.items())
                suffixes = ", ".join(self._formats.suffixes)
                raise InvalidInput(
                    f"{folder} holds no readable page. Name a folder with {suffixes} files.{faults}"
                )
            with self._database.read() as uow:
                plan = self._plan_import(uow, folder, scan, spool, prefer, progress)
            with self._database.write() as uow:
                if not still_holds(uow, plan):
                    plan = self._plan_import(uow, folder, scan, spool, prefer, progress)
                save_import(uow, actor, _key(folder), plan, progress)
        return ImportReport(
            created=[page.path for page in plan.created],
            updated=[page.path for page in plan.updated],
            deleted=[page.path for page in plan.deleted],
            unchanged=len(scan.files) - len(plan.created) - len(plan.updated),
            skipped=scan.skipped,
            ignored=scan.ignored,
            warnings=[
                *cautions.lost_exports(plan.lost_exports),
                *cautions.unmerged_files(scan.unmerged),
                *cautions.pages_from_elsewhere([] if is_passing else plan.from_elsewhere),
                *cautions.spared_pages(plan.spared),
            ],
        )

    def export_to(
        self, actor: Actor, folder: Path, prefer: Preference | None = None, progress: Progress = unwatched
    ) -> ExportReport:
        """Colleagues' edits stay in the files, and reach the site with the next import."""
        actor.require(Right.ADMINISTER)
        with new_spool() as spool:
            scan, key = self._scan(folder, spool, progress) if folder.exists() else Scan(), _key(folder)
            with self._database.read() as uow:
                matching, site_root = match_up(uow, key, scan), _enclosing_import(uow, key)
                pairs = pair_up(uow, matching, self._formats, progress)
                plan = ExportPlanner(matching, spool, _SIDES[prefer], self._formats).plan(pairs, folder)
            _refuse(plan.clashes, "exported")
            write_files(folder, plan.writes, [*scan.litter, *plan.removals], progress)
            with self._database.write() as uow:
                uow.folders.remove_exchanges(key, plan.gone)
                save_bases(uow, key, plan.bases, now(), progress)
                uow.folders.forget_old_folders(EXPORT_FOLDERS_REMEMBERED)
        nested = [f"{folder} is part of {site_root}, whose next import will find every page twice."]
        return ExportReport(
            written=sorted(plan.writes),
            removed=sorted(plan.removals),
            unchanged=plan.unchanged,
            warnings=[*cautions.lost_exports(plan.lost_exports), *(nested if site_root else ())],
        )

    def forget(self, actor: Actor, folder: Path) -> None:
        """For a folder that was only a passing copy, such as an upload."""
        actor.require(Right.ADMINISTER)
        with self._database.write() as uow:
            traces = uow.folders.traces(_key(folder))
            uow.folders.remove_exchanges(_key(folder), [trace.id for trace in traces if trace.exchanged_as])

    def _plan_import(
        self,
        uow: UnitOfWork,
        folder: Path,
        scan: Scan,
        spool: Spool,
        prefer: Preference | None,
        progress: Progress,
    ) -> ImportPlan:
        if site_root := _enclosing_import(uow, _key(folder)):
            raise InvalidInput(f"{folder} is part of {site_root}, which holds the site. Import that instead.")
        matching = match_up(uow, _key(folder), scan)
        pairs = pair_up(uow, matching, self._formats, progress)
        plan = ImportPlanner(matching, spool, _SIDES[prefer]).plan(pairs)
        _refuse(plan.clashes, "imported")
        return plan

    def _scan(self, folder: Path, spool: Spool, progress: Progress) -> Scan:
        try:
            return scan_folder(folder, self._formats, spool, progress)
        except OSError as error:
            raise InvalidInput(
                f"{folder} cannot be read as a folder: {error.strerror}. Check the path."
            ) from error


def _key(folder: Path) -> str:
    return folder.resolve().as_uri()


def _enclosing_import(uow: UnitOfWork, key: str) -> str | None:
    """The imported folder around one that is new to us."""
    known = uow.folders.known()
    around = [other for other, imported in known.items() if imported and key.startswith(f"{other}/")]
    return unquote(urlsplit(around[0]).path) if around and key not in known else None


def _refuse(clashes: Sequence[Clash], deed: str) -> None:
    if clashes:
        raise Conflict(
            f"Nothing was {deed}, because of {count(len(clashes), 'conflict')}. Mend what is named below."
            " Where both sides changed one thing, --prefer files or --prefer copydesk chooses.",
            clashes,
        )
