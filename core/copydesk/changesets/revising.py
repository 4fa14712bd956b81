"""What a reviewer does to the changes of an open set: leaving out, taking back in and amending."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.audit import entries
from copydesk.changesets.access import revise
from copydesk.changesets.changes import Change, ChangeSet, ChangeStatus
from copydesk.changesets.dependents import ARRIVALS, LEFT_OUT_ARRIVALS, with_dependents, with_needs
from copydesk.changesets.findings import ChangeFilter
from copydesk.content.items import check_fields
from copydesk.content.lookup import types_at
from copydesk.content.schema import schema_of
from copydesk.errors import InvalidInput
from copydesk.storage import UnitOfWork

MAX_AUDITED_PATHS = 100


def sift(
    uow: UnitOfWork, actor: Actor, change_set: ChangeSet, wanted: ChangeFilter, *, left_out: bool
) -> list[UUID]:
    """Values are read only where a new or moved page is among the changes."""
    store, set_id = uow.change_sets, change_set.id
    paths = store.paths(set_id, wanted)
    if not paths:
        return []
    arrivals = [c for c in store.find(set_id, ChangeFilter(kinds=ARRIVALS), values=False) if c.id in paths]
    related = with_dependents(store, set_id, arrivals)
    paths |= {change.id: change.path for change in related}
    if not left_out and store.paths(set_id, LEFT_OUT_ARRIVALS).keys() - paths.keys():
        related = with_needs(store, set_id, store.find(set_id, ChangeFilter(ids=paths)))
        paths |= {change.id: change.path for change in related}
    revise(uow, change_set, grown=not left_out)
    store.set_status(set_id, paths, ChangeStatus.LEFT_OUT if left_out else ChangeStatus.PROPOSED)
    action = "changeset.leave_out" if left_out else "changeset.take_back"
    audited = sorted(set(paths.values()))[:MAX_AUDITED_PATHS]
    uow.audit.save([entries.change(actor, action, set_id, paths=audited, changes=len(paths))])
    return list(paths)


def amend(
    uow: UnitOfWork, actor: Actor, change_set: ChangeSet, change: Change, after: Any, over: Sequence[Any]
) -> Change:
    if change.field is None:
        raise InvalidInput("Only a field's value can be amended. Leave this change out instead.")
    type_at = functools.partial(_staged_type, uow, actor, change_set.id, change.space)
    fields = {change.field: change.after}
    after = schema_of(uow, change.item_type).fit(change.field, after, fields, type_at, guess=True)
    check_fields({change.field: after})
    before = over[0] if over else change.before
    change = dataclasses.replace(change, after=after, before=before, amended=True, amended_by=actor.id)
    uow.change_sets.save_changes(change_set.id, [change])
    uow.change_sets.overtake_redos(change_set.id, change.id)
    revise(uow, change_set, grown=True)
    entry = entries.change(actor, "changeset.amend", change_set.id, path=change.path, field=change.field)
    uow.audit.save([entry])
    return change


def _staged_type(uow: UnitOfWork, actor: Actor, set_id: UUID, space: str, path: str) -> str | None:
    if arrival := uow.change_sets.arrival(set_id, space, path):
        return arrival.item_type
    return types_at(uow, actor, space)(path)
