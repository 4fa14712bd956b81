"""Bringing in a source's entries, a batch to a transaction, so that no editor waits for a slow site."""

import functools
import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Sequence

from copydesk.accounts.actor import Actor
from copydesk.cancellation import Cancellation
from copydesk.content.items import texts_in
from copydesk.content.reach import SITE
from copydesk.errors import InvalidInput
from copydesk.merging.merge import Side
from copydesk.sources.intake import Intake
from copydesk.sources.likeness import unrelated
from copydesk.sources.place import Place
from copydesk.sources.report import SyncReport
from copydesk.sources.source import Entry, Unread
from copydesk.storage import Database, UnitOfWork
from copydesk.values import storable
from copydesk.wording import some_of

BATCH_ENTRIES = 500
BATCH_CHARACTERS = 5_000_000
HELD_BATCHES = 10


class Pull:
    def __init__(
        self,
        database: Database,
        actor: Actor,
        place: Place,
        prefer: Side | None,
        report: SyncReport,
        action: str,
    ) -> None:
        self._database = database
        self._actor = actor
        self._place = place
        self._prefer = prefer
        self._report = report
        self._action = action
        self._seen: set[str] = set()
        self._numbered: list[str] = []

    def run(self, cancellation: Cancellation) -> None:
        with self._database.read() as uow:
            stamps = uow.ties.stamps(self._place.origin)
            self._check_root(uow, list(itertools.islice(stamps, 20)))
        # A new entry waits for the end: it may be a missing one under another name, or want that one's path.
        strangers: list[Entry] = []
        weight = 0
        for batch in _batches(self._readable(self._place.source.pull(stamps), cancellation)):
            self._take_all([entry for entry in batch if entry.key in stamps])
            new = [entry for entry in batch if entry.key not in stamps]
            strangers += new
            weight += sum(map(_weight, new))
            if not stamps or weight > HELD_BATCHES * BATCH_CHARACTERS:
                self._take_all(strangers)
                strangers, weight = [], 0
        missing = [key for key in stamps if key not in self._seen] if self._place.source.is_complete else []
        if missing and not self._seen and self._place.space == SITE and self._prefer != "theirs":
            self._report.warn(
                "The source is empty, so no page was deleted. If that is right, prefer the source."
            )
        elif missing:
            strangers = self._take_missing(missing, strangers)
        self._take_all(strangers)
        if self._numbered:
            self._report.warn(
                f"Some paths were taken, so pages were numbered: {some_of(self._numbered)}."
                " To keep two sites apart, put each under a path of its own."
            )

    def _readable(self, entries: Iterable[Entry | Unread], cancellation: Cancellation) -> Iterator[Entry]:
        for entry in entries:
            cancellation.check()
            try:
                if entry.key in self._seen:
                    raise InvalidInput("The source lists it twice. The first counts.")
                self._seen.add(entry.key)
                if isinstance(entry, Entry):
                    yield self._place.checked(entry)
                elif entry.reason:
                    raise InvalidInput(entry.reason)
                else:
                    self._report.unchanged += 1
            except InvalidInput as error:
                self._report.skipped[storable(entry.key[:200])] = storable(error.message)

    def _take_all(self, entries: Sequence[Entry]) -> None:
        for batch in _batches(entries):
            self._commit(functools.partial(self._take, entries=batch))

    def _commit(self, work: Callable[[UnitOfWork, Intake], None]) -> None:
        """The report hears only of what was committed."""
        part, whole = SyncReport(direction="pull"), self._report
        with self._database.write() as uow:
            intake = Intake(uow, self._place, self._prefer, part)
            work(uow, intake)
            intake.save(self._actor, self._action, len(whole.created) + len(whole.updated))
        whole.created += part.created
        whole.updated += part.updated
        whole.deleted += part.deleted
        whole.conflicts += part.conflicts
        whole.unchanged += part.unchanged
        self._numbered += intake.numbered

    def _take(self, uow: UnitOfWork, intake: Intake, entries: Sequence[Entry]) -> None:
        place = self._place
        ties = uow.ties.by_keys(place.origin, [entry.key for entry in entries])
        holders = intake.look_at(
            [place.path_of(e) for e in entries if e.key not in ties or ties[e.key].is_gone]
        )
        candidates = {path: page.id for path, page in holders.items()} if place.source.matches_paths else {}
        spoken_for = {
            i for i, tie in uow.ties.by_items(place.origin, candidates.values()).items() if not tie.is_gone
        }
        pages = uow.content.by_ids([*(tie.item_id for tie in ties.values()), *candidates.values()])
        meetings = {
            entry.key: (entry, pages[holder])
            for entry in entries
            if (holder := candidates.pop(place.path_of(entry), None))
            and holder not in spoken_for
            and (entry.key not in ties or ties[entry.key].is_gone)
        }
        others = set() if self._prefer else unrelated(uow, place.origin, list(meetings.values()))
        for entry in entries:
            if entry.key in meetings and meetings[entry.key][1].id in others:
                self._report.skipped[entry.key] = (
                    f"{place.path_of(entry)} belongs to another source, and is nothing like it."
                    " Put this one under a path of its own or, if they are the same, prefer one side."
                )
            elif entry.key in meetings:
                intake.adopt(*meetings[entry.key])
            elif tie := ties.get(entry.key):
                intake.take(entry, tie, pages[tie.item_id])
            else:
                intake.create(entry)

    def _check_root(self, uow: UnitOfWork, keys: list[str]) -> None:
        ties = uow.ties.by_keys(self._place.origin, keys).values()
        roots = {
            tie.path.removesuffix(tie.base.path) or "/" for tie in ties if tie.path.endswith(tie.base.path)
        }
        if roots and self._place.root not in roots:
            self._report.warn(
                f"Its pages are already under {min(roots)}, and stay there. Only new ones go under"
                f" {self._place.root}. Move the pages to change that."
            )

    def _take_missing(self, missing: list[str], strangers: list[Entry]) -> list[Entry]:
        """Delete their pages, but for those that were only renamed. Return the entries that are new."""
        may_be_renamed = strangers if self._place.source.matches_paths else []
        twins = {json.dumps(entry.fields, sort_keys=True): entry for entry in may_be_renamed}
        claimed: set[str] = set()

        def work(uow: UnitOfWork, intake: Intake, keys: list[str]) -> None:
            ties = uow.ties.by_keys(self._place.origin, keys).values()
            pages = uow.content.by_ids([tie.item_id for tie in ties])
            for tie in ties:
                page = pages[tie.item_id]
                twin = None if page.deleted else twins.pop(json.dumps(tie.base.fields, sort_keys=True), None)
                if twin:
                    claimed.add(twin.key)
                    intake.take(twin, tie, page)
                else:
                    intake.take_removal(tie, page)

        for start in range(0, len(missing), BATCH_ENTRIES):
            self._commit(functools.partial(work, keys=missing[start : start + BATCH_ENTRIES]))
        return [entry for entry in strangers if entry.key not in claimed]


def _weight(entry: Entry) -> int:
    return max(sum(map(len, texts_in(entry.fields))), BATCH_CHARACTERS // BATCH_ENTRIES)


def _batches(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    batch: list[Entry] = []
    weight = 0
    for entry in entries:
        batch.append(entry)
        weight += _weight(entry)
        if weight >= BATCH_CHARACTERS:
            yield batch
            batch, weight = [], 0
    if batch:
        yield batch
