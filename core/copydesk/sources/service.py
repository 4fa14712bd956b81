"""Pulling from and pushing to connected sources, when asked and when it is due."""

import contextlib
import dataclasses
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.cancellation import Cancellation
from copydesk.content.history import add_versions
from copydesk.content.reach import KNOWLEDGE, SITE
from copydesk.definitions.lookup import get_record
from copydesk.definitions.secrets import revealed_settings
from copydesk.definitions.service import Definitions
from copydesk.definitions.store import Record
from copydesk.errors import InvalidInput
from copydesk.merging.merge import Side
from copydesk.sources.background import Direction, Task, running_task, start_task
from copydesk.sources.content_types import add_missing_types
from copydesk.sources.definition import SOURCE, connected_sources
from copydesk.sources.opening import Opener, reporting_errors
from copydesk.sources.place import Place
from copydesk.sources.pulling import Pull
from copydesk.sources.pushing import Pusher
from copydesk.sources.queue import (
    DUE,
    PARCELS,
    Parcel,
    note_due,
    parcels_topic,
    queue_the_rest,
    unsent_versions,
    waiting_parcels,
)
from copydesk.sources.report import SyncReport, read_standing, save_standing
from copydesk.sources.settling import settled_parcels
from copydesk.values import now
from copydesk.vault import Vault


@dataclass(frozen=True, kw_only=True)
class SourceStatus:
    pages: int
    unsent: Annotated[int, "The pages with changes that the source has yet to get."]
    last_pull: SyncReport | None
    last_push: SyncReport | None


class Sources:
    """Admins only. A failure at the source is in the report, with what went through before it."""

    def __init__(self, opener: Opener, definitions: Definitions, vault: Vault) -> None:
        self._opener = opener
        self._database = opener.database
        self._definitions = definitions
        self._vault = vault

    def status(self, actor: Actor, key: str | UUID) -> SourceStatus:
        record = self._record(actor, key)
        with self._database.read() as uow:
            standing, parcels = read_standing(uow, record.id), waiting_parcels(uow, record.id).values()
            unsent = {*unsent_versions(uow, standing.origin or "")}
            unsent |= {key for p in parcels for key in p.versions if p.status or key in p.new}
            pages = len(uow.ties.stamps(standing.origin or ""))
        return SourceStatus(
            pages=pages, unsent=len(unsent), last_pull=standing.last_pull, last_push=standing.last_push
        )

    def waiting(self, actor: Actor, key: str | UUID) -> list[Parcel]:
        """The pushes that have yet to go out, oldest first."""
        record = self._record(actor, key)
        with self._database.read() as uow:
            return list(waiting_parcels(uow, record.id).values())

    def start(
        self, actor: Actor, key: str | UUID, direction: Direction, prefer: Side | None = None
    ) -> Future[SyncReport]:
        """Pull or push on another thread. Raises `Conflict` while one that was started so is under way."""
        source_id, sync = self._record(actor, key).id, self.pull if direction == "pull" else self.push
        task = Task(direction=direction, user_name=actor.user.username)
        return start_task(self._database, source_id, task, lambda: sync(actor, source_id, prefer))

    def task(self, actor: Actor, key: str | UUID) -> Task | None:
        """What `start` has begun, in any process, and is still at."""
        return running_task(self._database, self._record(actor, key).id)

    def pull(
        self,
        actor: Actor,
        key: str | UUID,
        prefer: Side | None = None,
        cancellation: Cancellation | None = None,
    ) -> SyncReport:
        record, report = self._record(actor, key), SyncReport(direction="pull")
        cancellation = cancellation or Cancellation()
        with self._logged(actor, record, report), self._open(record, report, cancellation) as place:
            with self._database.write() as uow:
                uow.definitions.lock(record.id)
                standing = read_standing(uow, record.id)
                save_standing(uow, record.id, dataclasses.replace(standing, origin=place.origin))
                waiting = settled_parcels(uow, record.id) if standing.origin == place.origin else {}
            if any(parcel.broke_off for parcel in waiting.values()):
                # Otherwise a write of ours that got no answer would pass for a colleague's.
                report.warn("A push had broken off, so that was taken up first.")
                pusher = Pusher(
                    self._database, actor, place, None, SyncReport(direction="push"), place.cancellation
                )
                pusher.run(waiting, lambda parcel: parcel.broke_off)
            side = prefer if place.space == SITE else "theirs"
            Pull(self._database, actor, place, side, report, "content.pull").run(place.cancellation)
            add_missing_types(self._definitions, actor, place.source, report)
        return report

    def push(self, actor: Actor, key: str | UUID, prefer: Side | None = None) -> SyncReport:
        """Everything that waits, and then any other edit that the source lacks."""
        return self._push(actor, self._record(actor, key), prefer, Cancellation(), everything=True)

    def push_due(self, actor: Actor, cancellation: Cancellation) -> dict[str, SyncReport]:
        """Push what goes by itself, and return the reports by alias. What breaks off is tried again later."""
        with self._database.read() as uow:
            notes = uow.outbox.waiting(DUE)
            due = {UUID(note["sourceId"]) for note in notes.values() if note["at"] <= now().timestamp()}
            records = uow.definitions.by_ids(due)
        reports = {}
        for source_id in due:
            own = {number: note for number, note in notes.items() if note["sourceId"] == str(source_id)}
            record, report = records.get(source_id), None
            if record and record.body["isActive"] and record.body["pushAtOnce"]:
                report = reports[record.alias] = self._push(
                    actor, record, None, cancellation, everything=False
                )
            with self._database.write() as uow:
                still_there = uow.outbox.waiting(DUE)  # SQLite gives a removed row's number to the next.
                for number in (number for number, note in own.items() if still_there.get(number) == note):
                    uow.outbox.remove(number)
                if report and report.error:
                    note_due(uow, source_id, max(note["failures"] for note in own.values()) + 1)
        return reports

    def pull_due(self, actor: Actor, cancellation: Cancellation) -> None:
        with self._database.read() as uow:
            sources = [(source, read_standing(uow, source.id)) for source in connected_sources(uow)]
        self.tidy(actor)
        for source, standing in sources:
            minutes, last = source.body.pull_minutes, standing.last_pull
            is_due = minutes and (
                not last or last.at < max(now() - timedelta(minutes=minutes), source.modified_at)
            )
            if is_due and source.body.is_active:
                self.pull(actor, source.id, None, cancellation)

    def tidy(self, actor: Actor) -> None:
        """Drop what waited for a source that has been disconnected, and what a knowledge folder held."""
        with self._database.read() as uow:
            ids = [source.id for source in connected_sources(uow)]
            orphans = set(uow.ties.origins(KNOWLEDGE)) - {read_standing(uow, each).origin for each in ids}
            topics = {topic for topic in uow.outbox.topics() if topic.startswith(PARCELS)}
        for topic in topics - set(map(parcels_topic, ids)):
            with self._database.write() as uow:
                for number in uow.outbox.waiting(topic):
                    uow.outbox.remove(number)
        for origin in orphans:
            with self._database.write() as uow:
                pages = uow.content.by_ids(uow.ties.item_ids(origin)).values()
                gone = [dataclasses.replace(page, deleted=True) for page in pages if not page.deleted]
                add_versions(uow, actor, gone, "content.pull")
                uow.content.purge([page.id for page in pages])

    def _push(
        self,
        actor: Actor,
        record: Record,
        prefer: Side | None,
        cancellation: Cancellation,
        *,
        everything: bool,
    ) -> SyncReport:
        report = SyncReport(direction="push")
        with self._logged(actor, record, report), self._open(record, report, cancellation) as place:
            if place.space != SITE:
                raise InvalidInput("A knowledge folder is only read. Change its files, then pull.")
            with self._database.write() as uow:
                if read_standing(uow, record.id).origin != place.origin:
                    raise InvalidInput("Copydesk does not know this source's pages yet. Pull first.")
                if everything:
                    queue_the_rest(uow, actor, record.id, place.origin)
                waiting = settled_parcels(uow, record.id)
            pusher = Pusher(self._database, actor, place, prefer, report, place.cancellation)
            pusher.run(waiting, lambda parcel: everything or parcel.may_go_alone)
        return report

    def _record(self, actor: Actor, key: str | UUID) -> Record:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return get_record(uow, SOURCE, key)

    @contextlib.contextmanager
    def _open(self, record: Record, report: SyncReport, cancellation: Cancellation) -> Iterator[Place]:
        body = SOURCE.definition(record).body
        if not body.is_active:
            raise InvalidInput(f"The source {record.alias!r} is switched off. Set its isActive.")
        kind, settings = self._opener.type_named(body.type), revealed_settings(self._vault, record)
        with self._opener.open(kind, settings, body.root, report, cancellation) as place:
            yield place

    @contextlib.contextmanager
    def _logged(self, actor: Actor, record: Record, report: SyncReport) -> Iterator[None]:
        with reporting_errors(report):
            yield
        counts = {name: len(getattr(report, name)) for name in ("created", "updated", "deleted", "conflicts")}
        is_idle = not (any(counts.values()) or report.error or report.skipped or report.unchanged)
        with self._database.write() as uow:
            uow.definitions.lock(record.id)
            standing = read_standing(uow, record.id)
            if report.direction == "pull":
                save_standing(uow, record.id, dataclasses.replace(standing, last_pull=report))
            elif not is_idle or _had_trouble(standing.last_push):
                save_standing(uow, record.id, dataclasses.replace(standing, last_push=report))
            if any(counts.values()) or report.error:
                action = f"source.{report.direction}"
                uow.audit.save(
                    [
                        entries.change(
                            actor, action, record.id, alias=record.alias, error=report.error, **counts
                        )
                    ]
                )


def _had_trouble(report: SyncReport | None) -> bool:
    """Even a push with nothing to do replaces such a report, or the trouble would be shown for good."""
    return bool(report and (report.error or report.conflicts))
