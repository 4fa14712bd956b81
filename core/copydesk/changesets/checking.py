"""Looking for conflicts and warnings. What is found is kept until something that it rests on changes.

So a question about thousands of changes is a query, and the work can be done a little at a time.
"""

import functools
import math
import time
from collections.abc import Iterator, Sequence

from copydesk.changesets.broken_links import LinkCheck, may_break_links
from copydesk.changesets.changes import ChangeSet, ChangeStatus, SetStatus, Summary
from copydesk.changesets.concerns import Rewording
from copydesk.changesets.findings import ChangeFilter, Examined, Unchecked
from copydesk.changesets.replay import clashes_within_pages
from copydesk.changesets.staged_pages import if_staged
from copydesk.links.indexing import PATIENCE_SECONDS, caught_up
from copydesk.links.staged import index_staged
from copydesk.storage import Database

_BATCH_CHANGES, _BATCH_CHARACTERS = 25, 200_000
_CHANGES_A_SECOND = 5000
"""More than can be checked. It bounds the list of what is to do."""
MOST_WATCHED = 500
"""In a larger set, an edit whose links work is not checked again each time that some page is saved."""


def find_clashes(database: Database, change_set: ChangeSet, seconds: float = math.inf) -> None:
    """Only a change whose page has been saved since it was last tried can have a new one."""
    undo, deadline = change_set.status is SetStatus.APPLIED, time.monotonic() + seconds
    live = ChangeStatus.APPLIED if undo else ChangeStatus.PROPOSED
    found = {}
    with database.read() as uow:
        for batch in _batches(uow.change_sets.untried(change_set.id, live, _most(seconds)), deadline):
            pages = uow.content.by_ids(item_ids := {each.item_id for each in batch})
            changes = [c for c in uow.change_sets.changes_to(change_set.id, item_ids) if c.status is live]
            reasons = {c.change_id: c.reason for c in clashes_within_pages(pages, changes, undo=undo)}
            for each in batch:
                version = pages[each.item_id].version if each.item_id in pages else 0
                found[each] = version, reasons.get(each.change_id)
    if found:
        with database.write() as uow:
            uow.change_sets.save_clashes(found)


def find_concerns(database: Database, change_set: Summary, seconds: float = math.inf) -> None:
    """A change that may break links waits for the link index, which would otherwise raise false alarms."""
    deadline = time.monotonic() + seconds
    found: dict[Unchecked, Examined] = {}
    with database.read() as uow:
        waiting = uow.change_sets.unexamined(change_set, _most(seconds))
        saves = uow.content.saves() if waiting else None
    is_indexed = functools.cache(lambda: _index_links(database, change_set, deadline))
    for batch in _batches(waiting, deadline):
        by_id = {each.change_id: each for each in batch}
        with database.read() as uow:
            changes = uow.change_sets.find(change_set.id, ChangeFilter(ids=by_id))
        risky = []
        for change in changes:
            rewording = Rewording(change.before, change.after) if change.field else Rewording("", "")
            if may_break_links(change, rewording):
                risky.append((change, rewording))
            else:
                found[by_id[change.id]] = Examined(rewording.concerns(), rests_on_others=False)
        if risky and is_indexed():
            with database.read() as uow:
                check_in = functools.cache(functools.partial(LinkCheck, uow, change_set))
                for change, rewording in risky:
                    broken = check_in(change.space).concerns(change, rewording)
                    rests_on_others = bool(broken) or change.field is None
                    is_watched = rests_on_others or change_set.total <= MOST_WATCHED
                    found[by_id[change.id]] = Examined(
                        broken + rewording.concerns(), rests_on_others, saves if is_watched else None
                    )
                    if time.monotonic() >= deadline:
                        break
    if found:
        with database.write() as uow:
            uow.change_sets.save_concerns(found, change_set.revision)


def _index_links(database: Database, change_set: ChangeSet, deadline: float) -> bool:
    with caught_up(database, min(deadline - time.monotonic(), PATIENCE_SECONDS)) as (_, is_current):
        if not is_current:
            return False
    return index_staged(database, change_set.conversation_id, if_staged, deadline)


def _most(seconds: float) -> int | None:
    return None if seconds == math.inf else max(_BATCH_CHANGES, round(seconds * _CHANGES_A_SECOND))


def _batches(waiting: Sequence[Unchecked], deadline: float) -> Iterator[list[Unchecked]]:
    """At least one, so that every call gets further."""
    batch, size = [], 0
    for each in waiting:
        batch.append(each)
        size += each.size
        if len(batch) == _BATCH_CHANGES or size > _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
            if time.monotonic() >= deadline:
                return
    if batch:
        yield batch
