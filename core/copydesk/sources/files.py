"""Importing and exporting one file, such as a WordPress export or a spreadsheet, without connecting it."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from copydesk.accounts.actor import Actor, Right
from copydesk.cancellation import Cancellation
from copydesk.content.selectors import matching
from copydesk.definitions.service import Definitions
from copydesk.errors import InvalidInput
from copydesk.media.converters import by_suffix
from copydesk.merging.merge import Side
from copydesk.sources.content_types import add_missing_types
from copydesk.sources.opening import Opener, reporting_errors
from copydesk.sources.pulling import Pull
from copydesk.sources.pushing import UNQUEUED, Pusher
from copydesk.sources.queue import Parcel, unsent_versions
from copydesk.sources.report import SyncReport


class SourceFiles:
    """Admins only: these read and write the server's disk."""

    def __init__(self, opener: Opener, definitions: Definitions) -> None:
        self._opener = opener
        self._database = opener.database
        self._definitions = definitions

    def handles(self, file: Path) -> bool:
        return not file.is_dir() and by_suffix(self._opener.registry.sources.values(), file.name) is not None

    def settings_shape(self, file: Path) -> type:
        return self._opener.type_for(file).settings

    def import_from(
        self,
        actor: Actor,
        file: Path,
        root: str = "/",
        settings: Mapping[str, Any] | None = None,
        prefer: Side | None = None,
    ) -> SyncReport:
        actor.require(Right.ADMINISTER)
        kind, report, never = self._opener.type_for(file), SyncReport(direction="pull"), Cancellation()
        if not file.is_file():
            raise InvalidInput(f"There is no file {file}. Check the path.")
        given = {**(settings or {}), "file": str(file.resolve())}
        with reporting_errors(report), self._opener.open(kind, given, root, report, never) as place:
            Pull(self._database, actor, place, prefer, report, "content.import").run(place.cancellation)
            add_missing_types(self._definitions, actor, place.source, report)
        return report

    def export_to(
        self,
        actor: Actor,
        file: Path,
        selectors: Sequence[str] = (),
        root: str = "/",
        settings: Mapping[str, Any] | None = None,
        prefer: Side | None = None,
    ) -> SyncReport:
        """Without selectors, a file gets the pages that it has had, and a new one gets all."""
        actor.require(Right.ADMINISTER)
        kind, report, never = self._opener.type_for(file), SyncReport(direction="push"), Cancellation()
        given = {**(settings or {}), "file": str(file.resolve())}
        with reporting_errors(report), self._opener.open(kind, given, root, report, never) as place:
            if not file.exists():
                with self._database.write() as uow:
                    uow.ties.remove(place.origin)
            with self._database.read() as uow:
                tied = uow.ties.item_ids(place.origin)
                versions = unsent_versions(uow, place.origin)
                chosen = (
                    matching(uow, actor.reach().under(place.root), selectors, None)
                    if selectors or not tied
                    else ()
                )
                known = set(tied)
                new = {str(page.id): page.version for page in chosen if page.id not in known}
            if not (tied or new):
                raise InvalidInput("No page matches, so nothing was exported. Check the selectors.")
            parcel = Parcel(
                title="Export", user_name=actor.user.username, versions=versions | new, new=list(new)
            )
            Pusher(self._database, actor, place, prefer, report, place.cancellation, takes_answers=False).run(
                {UNQUEUED: parcel}
            )
            report.unchanged += len(tied) - len(versions)
        return report
