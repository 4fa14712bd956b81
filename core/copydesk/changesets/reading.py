"""One screenful of a change set, with all that a reviewer needs to know of the whole."""

import dataclasses
from dataclasses import dataclass
from itertools import accumulate
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.changesets.changes import Change, ChangeStatus, SetStatus, Summary
from copydesk.changesets.findings import ChangeFilter, Concern, Tally
from copydesk.changesets.second_reviewer import SecondLook, second_look
from copydesk.content.store import Heading
from copydesk.runs.run import RunStatus
from copydesk.runs.store import RunFilter
from copydesk.storage import UnitOfWork

MAX_CHARACTERS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Entry:
    change: Change
    stamp: UUID
    """Differs whenever its values may."""
    has_values: bool
    """False where the screenful would be too large. Read such a change alone."""
    page: Heading | None
    """As it is saved, if it is, and if the reader reaches it."""
    origin: str | None
    """The change's, if the reader reaches it."""
    clash: str | None
    concerns: list[Concern]


@dataclass(frozen=True, kw_only=True)
class Reading:
    summary: Summary
    tally: Tally
    look: SecondLook | None
    is_growing: bool
    """Whether a run may still add to it, even one that the reader cannot see."""
    matching: int
    entries: list[Entry]


def live_status(summary: Summary) -> ChangeStatus | None:
    """That of the changes which an apply or an undo would act on."""
    return {SetStatus.PENDING: ChangeStatus.PROPOSED, SetStatus.APPLIED: ChangeStatus.APPLIED}.get(
        summary.status
    )


def read(
    uow: UnitOfWork,
    actor: Actor,
    summary: Summary,
    wanted: ChangeFilter,
    skip: int,
    take: int,
    *,
    values: bool,
) -> Reading:
    store, live = uow.change_sets, live_status(summary)
    found = store.findings(summary.id, wanted, skip, take)
    ids = [finding.change_id for finding in found]
    sizes = accumulate(finding.size for finding in found)
    whole = {each for each, size in zip(ids, sizes, strict=True) if values and size <= MAX_CHARACTERS}
    changes = {
        change.id: change
        for some, are_whole in ((whole, True), (set(ids) - whole, False))
        for change in store.find(summary.id, ChangeFilter(ids=some), values=are_whole)
    }
    pages = store.headings({change.item_id for change in changes.values()})
    entries = [
        Entry(
            change=change,
            stamp=finding.stamp,
            has_values=change.id in whole,
            page=page if page and actor.reaches(change.space, page.path) else None,
            origin=change.origin if change.origin and actor.reaches(change.space, change.origin) else None,
            clash=finding.clash if change.status is live else None,
            concerns=[_within_reach(actor, change.space, concern) for concern in finding.concerns],
        )
        for finding in found
        for change in [changes[finding.change_id]]
        for page in [pages.get(change.item_id)]
    ]
    if wanted == ChangeFilter():
        matching = summary.total
    else:
        matching = len(found) if not skip and len(found) < take else store.count(summary.id, wanted)
    is_pending = summary.status is SetStatus.PENDING
    look = second_look(uow, summary) if is_pending else None
    adding = RunFilter(
        conversation_id=summary.conversation_id, statuses=[RunStatus.QUEUED, RunStatus.RUNNING]
    )
    return Reading(
        summary=summary,
        tally=store.tally(summary, live),
        look=look,
        is_growing=is_pending and uow.runs.listing(None, adding, 0, 0).total > 0,
        matching=matching,
        entries=entries,
    )


def _within_reach(actor: Actor, space: str, concern: Concern) -> Concern:
    return dataclasses.replace(concern, pages=[path for path in concern.pages if actor.reaches(space, path)])
