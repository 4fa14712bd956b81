"""Applying a change set at a set time: as it was when scheduled, with the scheduler's rights by then."""

import dataclasses
from datetime import datetime
from uuid import UUID

from copydesk.accounts.actor import Actor
from copydesk.audit import entries
from copydesk.changesets.changes import ChangeSet
from copydesk.changesets.deciding import apply_set, rehearse_apply
from copydesk.content.publishing import LAST_YEAR
from copydesk.errors import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now


def schedule(uow: UnitOfWork, actor: Actor, change_set: ChangeSet, at: datetime) -> None:
    if fault := _fault_of(at, actor):
        raise InvalidInput(fault, errors={"at": [fault]})
    rehearse_apply(uow, actor, change_set)
    uow.change_sets.save(
        dataclasses.replace(
            change_set.unscheduled(),
            scheduled_at=at,
            scheduled_by=actor.id,
            scheduled_revision=change_set.revision,
        )
    )
    details = {"at": at.isoformat(), "revision": change_set.revision}
    uow.audit.save([entries.change(actor, "changeset.schedule", change_set.id, **details)])


def call_off(uow: UnitOfWork, actor: Actor, change_set: ChangeSet) -> None:
    uow.change_sets.save(change_set.unscheduled())
    if change_set.scheduled_at:
        uow.audit.save([entries.change(actor, "changeset.unschedule", change_set.id)])


def apply_due(database: Database) -> None:
    with database.read() as uow:
        due = uow.change_sets.due(now())
    for set_id in due:
        try:
            with database.write() as uow:
                if change_set := _still_due(uow, set_id):
                    _apply(uow, change_set)
        except (Conflict, Forbidden, InvalidInput) as refusal:
            with database.write() as uow:
                if change_set := _still_due(uow, set_id):
                    _give_up(uow, change_set, refusal.code, refusal.message)


def _fault_of(at: datetime, actor: Actor) -> str | None:
    if at.tzinfo is None:
        return "The time needs a time zone, as in 2030-01-31T09:00Z."
    if at.year > LAST_YEAR:
        return f"A change set can be scheduled up to the year {LAST_YEAR}."
    if at <= now():
        return "That time has passed. Give a later one, or apply now."
    if actor.expires_at and at > actor.expires_at:
        return "This token expires before that time. Give an earlier one, or use another token."
    return None


def _still_due(uow: UnitOfWork, set_id: UUID) -> ChangeSet | None:
    """Another worker or a person may have come first."""
    change_set = uow.change_sets.get(set_id)
    return change_set if change_set and change_set.scheduled_at and change_set.scheduled_at <= now() else None


def _apply(uow: UnitOfWork, change_set: ChangeSet) -> None:
    if change_set.revision != change_set.scheduled_revision:
        raise Conflict("The change set was changed after it was scheduled. Read it again, then decide.")
    user = uow.accounts.user(change_set.scheduled_by) if change_set.scheduled_by else None
    if user is None:
        raise Forbidden("The user who scheduled it no longer exists.")
    try:
        apply_set(uow, Actor(user), change_set.id)
    except NotFound as error:
        raise Forbidden(f"{user.username}, who scheduled it, no longer reaches all its pages.") from error


def _give_up(uow: UnitOfWork, change_set: ChangeSet, code: str, reason: str) -> None:
    uow.change_sets.save(dataclasses.replace(change_set.unscheduled(), schedule_failure=reason))
    user_id = change_set.scheduled_by or change_set.user_id
    user = uow.accounts.user(user_id)
    entry = entries.AuditEntry(
        kind="change",
        action="changeset.apply",
        status=entries.AuditStatus.FAILED,
        user_id=user_id,
        user_name=user.username if user else "",
        entity_type="changeset",
        entity_id=str(change_set.id),
        error_category=code,
        error_message=reason,
        details={"title": change_set.title},
    )
    uow.audit.save([entry])
