"""Sending one page to its source: read the entry again, merge, write, and keep the answer."""

import dataclasses
from dataclasses import dataclass
from typing import Literal

from copydesk.content.items import Item
from copydesk.errors import Clash, Conflict, InvalidInput
from copydesk.merging.merge import Side, merge_fields
from copydesk.sources.intake import overlaps_as_clashes
from copydesk.sources.place import Place, alike
from copydesk.sources.queue import Parcel
from copydesk.sources.report import SyncReport
from copydesk.sources.source import Entry
from copydesk.sources.store import Tie
from copydesk.values import ABSENT, same
from copydesk.wording import some_of

MENDING_ATTEMPTS = 3

Deed = Literal["created", "updated", "deleted"] | None


@dataclass(frozen=True)
class Sent:
    page: Item
    """At the version that was sent."""
    deed: Deed
    """None if the source needed no change."""
    tie: Tie
    """Its base is the page as it was sent."""
    answer: Entry | None
    """What the source holds now."""
    as_saved: Item | None = None
    """The page with only the source's own alterations, if it made any."""


class Sender:
    def __init__(self, place: Place, prefer: Side | None, report: SyncReport) -> None:
        self._place = place
        self._source = place.source
        self._prefer = prefer
        self._report = report
        self._unheld: set[str] = set()
        self.writes = 0

    def send(self, page: Item, tie: Tie | None, parcel: Parcel) -> Sent:
        """Raise `Conflict` or `InvalidInput` if this page must wait."""
        current = self._source.read(tie.base.key) if tie and not (tie.is_gone and page.deleted) else None
        if tie and page.deleted:
            return self._remove(page, tie, current)
        if tie and current:
            return self._update(page, tie, self._place.checked(current), parcel)
        was_moved = tie is not None and page.path != tie.path
        # A push that broke off may have moved the entry already, and writing it afresh then finds it.
        if tie and not tie.is_gone and not (was_moved and parcel.broke_off) and self._prefer != "ours":
            if self._prefer is None and (was_moved or not same(page.fields, tie.base.fields)):
                raise _conflict(page, "it was changed in Copydesk, but deleted or renamed at the source")
            return Sent(page, None, dataclasses.replace(tie, version=page.version, in_step=True), None)
        blank = Entry(key="", path="", type=page.type, fields={}, status="draft")
        start = tie.base if tie else blank
        wanted = dataclasses.replace(start, path=self._path(page, tie, start), fields=page.fields)
        if page.status == "draft" and wanted.status:  # As after a restore by someone who may not publish.
            wanted = dataclasses.replace(wanted, status="draft", publish_at=None)
        wanted = _with_status(wanted, parcel)
        answer = self._write(page, wanted, None)
        return self._sent(
            page,
            "created",
            dataclasses.replace(start, path=wanted.path),
            answer,
            self._as_saved(page, wanted, answer),
        )

    def _remove(self, page: Item, tie: Tie, current: Entry | None) -> Sent:
        done = dataclasses.replace(tie, version=page.version, in_step=True)
        if current and not same(current.fields, tie.base.fields) and self._prefer != "ours":
            if self._prefer is None:
                raise _conflict(page, "it was deleted in Copydesk, but edited at the source")
            self._report.warn(
                f"{page.path} stays at the source. Pull, preferring the source, to have it back."
            )
            return Sent(page, None, done, None)
        if current:
            self.writes += 1
            self._source.remove(current)
        base = dataclasses.replace(current or tie.base, path=tie.base.path)
        gone = dataclasses.replace(done, is_gone=True, base=base)
        return Sent(page, "deleted" if current else None, gone, None)

    def _update(self, page: Item, tie: Tie, current: Entry, parcel: Parcel) -> Sent:
        fields, overlapping = merge_fields(tie.base.fields, page.fields, current.fields, self._prefer)
        if overlapping:
            raise Conflict("Both sides changed the same words.", overlaps_as_clashes(page.path, overlapping))
        path = ours = self._path(page, tie, current)
        if path != current.path != tie.base.path and self._prefer != "ours":
            if self._prefer is None:
                raise _conflict(page, f"the source has moved it to {self._place.path_of(current)}")
            path = current.path
        wanted = dataclasses.replace(current, path=path, fields=fields)
        if current.status:
            wanted = _with_status(wanted, parcel)
        first = answer = current
        if not alike(wanted, current):
            first = self._write(page, wanted, current)
            answer = self._mended(page, current, first)
        if parcel.status == "scheduled" and answer.status == "published":
            self._report.warn(f"{page.path} is live at the source, so its schedule holds nothing back there.")
        start = dataclasses.replace(tie.base, path=ours if page.path != tie.path else tie.base.path)
        deed: Deed = None if alike(answer, current) else "updated"
        return self._sent(page, deed, start, answer, self._as_saved(page, wanted, first))

    def _write(self, page: Item, wanted: Entry, current: Entry | None) -> Entry:
        self.writes += 1
        answer = self._place.checked(self._source.write(wanted, current))
        self._remark_on(page, wanted, current, answer)
        return answer

    def _mended(self, page: Item, current: Entry, answer: Entry) -> Entry:
        """Put back what someone saved between the read and the write."""
        for _ in range(MENDING_ATTEMPTS):
            if not (lost := self._source.overwritten(current, answer)):
                break
            # Where they overlap, the person's edit stands: ours is still in the page's history.
            overlapping = merge_fields(current.fields, answer.fields, lost.fields)[1]
            fields = merge_fields(current.fields, answer.fields, lost.fields, "theirs")[0]
            rest = (
                f" It replaced part of this push in the {some_of(list(overlapping))}." if overlapping else ""
            )
            self._report.warn(
                f"Someone saved {page.path} at the source during the push. Their edit was put back.{rest}"
            )
            current, wanted = answer, dataclasses.replace(answer, fields=fields)
            answer = self._place.checked(self._source.write(wanted, current))
        return answer

    def _as_saved(self, page: Item, wanted: Entry, answer: Entry) -> Item | None:
        fields = merge_fields(wanted.fields, page.fields, wanted.fields | answer.fields, "ours")[0]
        path = page.path if answer.path == wanted.path else self._place.path_of(answer)
        is_altered = path != page.path or not same(fields, page.fields)
        return dataclasses.replace(page, path=path, fields=fields) if is_altered else None

    def _remark_on(self, page: Item, wanted: Entry, current: Entry | None, answer: Entry) -> None:
        """Not on what follows from a move or from publishing, such as an address or a date."""
        had = current.fields if current else {}
        sent = {n: v for n, v in wanted.fields.items() if n == "body" or not same(v, had.get(n, ABSENT))}
        differing = [name for name, value in sent.items() if not same(value, answer.fields.get(name, ABSENT))]
        if altered := [name for name in differing if name in answer.fields]:
            self._report.warn(f"The source changed the {some_of(altered)} of {page.path} as it saved it.")
        if unheld := [name for name in differing if name not in answer.fields and wanted.fields[name]]:
            if not self._unheld.issuperset(unheld):  # A thousand more pages would say nothing new.
                self._report.warn(f"The source has no place for the {some_of(unheld)} of {page.path}.")
            self._unheld.update(unheld)

    def _path(self, page: Item, tie: Tie | None, current: Entry) -> str:
        """Where the entry belongs."""
        if tie and page.path == tie.path:
            return current.path
        if path := self._place.below_root(page.path):
            return path
        if not current.path:
            raise InvalidInput(f"It is not below {self._place.root}, where this source's pages are.")
        self._report.warn(f"{page.path} has left {self._place.root}, so it keeps its place at the source.")
        return current.path

    def _sent(self, page: Item, deed: Deed, start: Entry, answer: Entry, as_saved: Item | None) -> Sent:
        held = {
            name: value
            for name, value in page.fields.items()
            if name in answer.fields or name in start.fields
        }
        base = dataclasses.replace(answer, path=start.path, type=start.type, fields=held)
        # Until the page has taken the answer, its status and its password are news.
        base = dataclasses.replace(
            base, status=start.status, publish_at=start.publish_at, protected=start.protected
        )
        base = answer if alike(base, answer) else dataclasses.replace(base, stamp="")
        tie = Tie(origin=self._place.origin, item_id=page.id, base=base, version=page.version, path=page.path)
        return Sent(page, deed, tie, answer, as_saved)


def _with_status(entry: Entry, parcel: Parcel) -> Entry:
    """Only publishing changes it. Scheduling a later version of a live page must not take that offline."""
    if parcel.status in (None, entry.status) and not parcel.publish_at:
        return entry
    if parcel.status == "scheduled" and entry.status == "published":
        return entry
    return dataclasses.replace(entry, status=parcel.status, publish_at=parcel.publish_at)


def _conflict(page: Item, reason: str) -> Conflict:
    return Conflict(reason, [Clash(page.path, None, reason)])
