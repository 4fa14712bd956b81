"""Sending parcels in order. Each page is recorded as it goes, so a broken push can be repeated."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.cancellation import Cancellation
from copydesk.changesets.alterations import accept_alterations
from copydesk.content.items import Item
from copydesk.errors import Clash, Conflict, InvalidInput
from copydesk.merging.merge import Side
from copydesk.sources.intake import Intake
from copydesk.sources.place import Place
from copydesk.sources.queue import Parcel, save_parcel
from copydesk.sources.report import SyncReport
from copydesk.sources.sending import Sender, Sent
from copydesk.sources.source import Push
from copydesk.sources.store import Tie
from copydesk.storage import Database, UnitOfWork

UNQUEUED = 0
"""The number of a parcel that is not in the outbox."""
_READ_AT_ONCE = 200


class Pusher:
    def __init__(
        self,
        database: Database,
        actor: Actor,
        place: Place,
        prefer: Side | None,
        report: SyncReport,
        cancellation: Cancellation,
        *,
        takes_answers: bool = True,
    ) -> None:
        """Without `takes_answers`, pages stay as they are, and the source's edits wait for a pull."""
        self._database = database
        self._actor = actor
        self._place = place
        self._report = report
        self._cancellation = cancellation
        self._takes_answers = takes_answers
        self._sender = Sender(place, prefer, report)
        self._held: dict[UUID, tuple[str, Conflict | InvalidInput]] = {}
        self._status_in: dict[str, Parcel] = {}
        self._withheld: dict[str, int] = {}
        """The first version of each page that waits for someone who may publish."""

    def run(
        self, waiting: Mapping[int, Parcel], goes: Callable[[Parcel], bool] = lambda parcel: True
    ) -> None:
        """Each is under its number in the outbox. What is held back stays there."""
        parcels = {number: parcel for number, parcel in waiting.items() if goes(parcel)}
        self._status_in = {key: p for p in waiting.values() if p.status for key in p.versions}
        for parcel in (parcel for parcel in reversed(list(waiting.values())) if not parcel.may_go_alone):
            self._withheld |= {} if goes(parcel) else parcel.versions
        try:
            for number, parcel in parcels.items():
                self._deliver(number, parcel)
            # A later edit may have settled what held an earlier one back.
            for number, parcel in parcels.items():
                if any(UUID(key) not in self._held for key in parcel.versions):
                    self._deliver(number, parcel)
        finally:
            for path, error in self._held.values():
                if isinstance(error, Conflict):
                    self._report.conflicts += error.clashes or [Clash(path, None, error.message)]
                else:
                    self._report.skipped[path] = error.message

    def _deliver(self, number: int, parcel: Parcel) -> None:
        source, deferred = self._place.source, list[Sent]()
        keys, done = dict.fromkeys(parcel.keys), set[str]()
        writes, is_answered = self._sender.writes, False
        self._put_back(number, dataclasses.replace(parcel, broke_off=True))  # In case the process is killed.
        try:
            for tie, sent in self._send_all(parcel, done):
                keys |= dict.fromkeys(each.base.key for each in (tie, sent.tie) if each)
                if source.defers_writes:
                    deferred.append(sent)
                else:
                    self._record(parcel, [sent], done)
            if keys:
                source.finish(
                    Push(
                        title=parcel.title,
                        user_name=parcel.user_name,
                        change_set_id=parcel.change_set_id,
                        is_undo=parcel.is_undo,
                        keys=list(keys),
                    )
                )
            self._record(parcel, deferred, done)
            keys, is_answered = {}, True
        finally:
            parcel.keys = list(keys)
            parcel.versions = {key: version for key, version in parcel.versions.items() if key not in done}
            is_in_doubt = parcel.broke_off or self._sender.writes > writes
            parcel.broke_off = is_in_doubt and not is_answered and bool(parcel.versions)
            self._put_back(number, parcel)

    def _send_all(self, parcel: Parcel, done: set[str]) -> Iterator[tuple[Tie | None, Sent]]:
        """A page in conflict is tried again while others go out, as one of those may be in its way."""
        waiting = parcel.versions
        while waiting:
            blocked, has_sent = {}, False
            for page, tie in self._pages(dataclasses.replace(parcel, versions=waiting), done):
                self._cancellation.check()
                try:
                    sent = self._sender.send(page, tie, parcel)
                except (Conflict, InvalidInput) as error:
                    self._held[page.id] = page.path, error
                    if isinstance(error, Conflict) and not error.clashes:
                        blocked[str(page.id)] = waiting[str(page.id)]
                    continue
                self._held.pop(page.id, None)
                has_sent = True
                yield tie, sent
            waiting = dict(reversed(blocked.items())) if has_sent else {}  # A chain comes free from its end.

    def _pages(self, parcel: Parcel, done: set[str]) -> Iterator[tuple[Item, Tie | None]]:
        """Each as it was when the parcel was made, so that two change sets are two commits."""
        ids, new = [UUID(key) for key in parcel.versions], set(parcel.new)
        for start in range(0, len(ids), _READ_AT_ONCE):
            batch = ids[start : start + _READ_AT_ONCE]
            with self._database.read() as uow:
                pages, ties = uow.content.by_ids(batch), uow.ties.by_items(self._place.origin, batch)
                # A version from before the last pull lacks what that brought in, and would take it back.
                wanted = {i: max(parcel.versions[str(i)], ties[i].version if i in ties else 0) for i in pages}
                pasts = uow.content.at_versions({i: n for i, n in wanted.items() if n != pages[i].version})
            for item_id in batch:
                page, tie = pages.get(item_id), ties.get(item_id)
                key = str(item_id)
                if page and parcel.versions[key] < self._withheld.get(key, 0) <= wanted[item_id]:
                    continue
                # What never got there is not created now that it has been deleted.
                is_awaited = page and key in new and (parcel.broke_off or not page.deleted)
                if page and (past := pasts.get(item_id)):
                    page = dataclasses.replace(
                        page, version=past.version, path=past.path, fields=past.fields, deleted=past.deleted
                    )
                if page and (tie or (is_awaited and not page.deleted)):
                    yield page, tie
                else:
                    self._held.pop(item_id, None)
                    done.add(key)

    def _record(self, parcel: Parcel, all_sent: list[Sent], done: set[str]) -> None:
        for start in range(0, len(all_sent), _READ_AT_ONCE):
            batch = all_sent[start : start + _READ_AT_ONCE]
            with self._database.write() as uow:
                self._keep_answers(uow, parcel, batch)
            for sent in batch:
                done.add(str(sent.page.id))
                if sent.deed:
                    getattr(self._report, sent.deed).append(sent.page.path)
                else:
                    self._report.unchanged += 1

    def _keep_answers(self, uow: UnitOfWork, parcel: Parcel, batch: list[Sent]) -> None:
        if parcel.change_set_id and not parcel.is_undo:
            uow.change_sets.get(parcel.change_set_id)  # Locked before its pages, as an undo does.
            for sent in batch:
                if sent.as_saved:
                    accept_alterations(uow, parcel.change_set_id, sent.page, sent.as_saved)
        pages = uow.content.by_ids([sent.page.id for sent in batch])
        uow.ties.save([sent.tie for sent in batch if sent.page.id in pages])
        intake = Intake(uow, self._place, None, SyncReport(direction="pull"))
        for sent in batch if self._takes_answers else ():
            if not (sent.answer and (page := pages.get(sent.page.id))):
                continue
            if page.version == sent.page.version:
                later = self._status_in.get(str(page.id), parcel)
                is_decided = later is parcel or str(page.id) not in later.versions
                intake.take_answer(sent.answer, sent.tie, page, follows_status=is_decided)
            else:  # It has been edited again, and meets the rest of the answer in its next push.
                intake.take_restrictions(sent.answer, page)
        intake.save(self._actor, "content.pull")

    def _put_back(self, number: int, parcel: Parcel) -> None:
        if number != UNQUEUED:
            with self._database.write() as uow:
                save_parcel(uow, number, parcel)
