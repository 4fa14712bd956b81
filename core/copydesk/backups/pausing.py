"""Switching off what a restored site would do by itself, since the old one may still be doing it."""

import dataclasses
import json
import sys
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal
from uuid import UUID, uuid4
from zoneinfo import ZoneInfo

from copydesk import schemas
from copydesk.accounts.actor import Actor, Right
from copydesk.audit import entries
from copydesk.channels import memos as channel_memos
from copydesk.definitions import writing
from copydesk.definitions.definition import Kind
from copydesk.definitions.store import Search
from copydesk.providers.profiles import SETTINGS_ID
from copydesk.schedules import timing
from copydesk.schedules.queue import save_and_arm
from copydesk.sources.definition import SOURCE
from copydesk.sources.queue import note_due
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now
from copydesk.webhooks.webhook import WEBHOOK

What = Literal["schedules", "channels", "sources", "webhooks"]

_MEMO = "paused-by-restore"
_CHANNELS = "channels:settings:"
_KINDS: dict[What, Kind[Any]] = {"sources": SOURCE, "webhooks": WEBHOOK}


@dataclass(frozen=True)
class Paused:
    what: What
    key: str
    name: str


def pause_all(uow: UnitOfWork, actor: Actor, memo_keys: Collection[str]) -> list[Paused]:
    """`memo_keys` are all that the site has, since a channel's plugin may not be installed yet."""
    actor.require(Right.ADMINISTER)
    _take_turns(uow)
    channels = sorted(key.removeprefix(_CHANNELS) for key in memo_keys if key.startswith(_CHANNELS))
    every = [
        *(
            Paused("schedules", str(each.id), each.name)
            for each in uow.schedules.of_user(None)
            if each.next_at or each.when in timing.TRIGGERS
        ),
        *(Paused("channels", each, each) for each in channels),
        *(
            Paused(what, str(each.id), each.alias)
            for what, kind in _KINDS.items()
            for each in uow.definitions.listing(Search(kind.name), 0, sys.maxsize).items
        ),
    ]
    # A site that is backed up before it was resumed keeps its list.
    paused = _still_paused(uow) + [each for each in every if _is_on(uow, each)]
    for each in paused:
        if _is_on(uow, each):
            _switch(uow, actor, each, on=False)
    _remember(uow, paused)
    return paused


def paused_by_restore(database: Database, actor: Actor) -> list[Paused]:
    """Without those that somebody has since switched on or removed."""
    actor.require(Right.ADMINISTER)
    with database.read() as uow:
        return _still_paused(uow)


def resume(database: Database, actor: Actor, only: Collection[str] = ()) -> dict[Paused, bool]:
    """Says of each whether it is on again. A schedule whose only time has passed is not."""
    actor.require(Right.ADMINISTER)
    with database.write() as uow:
        _take_turns(uow)
        paused = _still_paused(uow)
        done = {each: _switch(uow, actor, each, on=True) for each in paused if not only or each.what in only}
        _remember(uow, [each for each in paused if each not in done])
        if done:
            uow.audit.save([entries.change(actor, "site.resume", SETTINGS_ID, resumed=sum(done.values()))])
    return done


def _take_turns(uow: UnitOfWork) -> None:
    writing.take_turn(uow)
    channel_memos.take_turn(uow)


def _remember(uow: UnitOfWork, paused: list[Paused]) -> None:
    uow.memos.set(_MEMO, json.dumps([vars(each) for each in paused]))


def _still_paused(uow: UnitOfWork) -> list[Paused]:
    remembered = (Paused(**each) for each in json.loads(uow.memos.get(_MEMO) or "[]"))
    return [each for each in remembered if _is_on(uow, each) is False]


def _is_on(uow: UnitOfWork, one: Paused) -> bool | None:
    """None if it is gone."""
    if one.what == "channels":
        return bool(channel_memos.read(uow, "settings", one.key).get("values", {}).get("enabled"))
    if one.what == "schedules":
        schedule = uow.schedules.get(UUID(one.key))
        return schedule.is_active if schedule else None
    record = uow.definitions.by_id(UUID(one.key))
    return _KINDS[one.what].definition(record).body.is_active if record else None


def _switch(uow: UnitOfWork, actor: Actor, one: Paused, *, on: bool) -> bool:
    if one.what == "schedules":
        return _switch_schedule(uow, UUID(one.key), on=on)
    if one.what == "channels":
        values = channel_memos.read(uow, "settings", one.key)["values"] | {"enabled": on}
        channel_memos.write(uow, "settings", one.key, memo={"values": values, "start": uuid4().hex})
    else:
        _switch_definition(uow, actor, _KINDS[one.what], UUID(one.key), on=on)
    if on and one.what == "sources":
        note_due(uow, UUID(one.key))  # For the pushes that have waited.
    return True


def _switch_schedule(uow: UnitOfWork, schedule_id: UUID, *, on: bool) -> bool:
    """It goes on from now: the old site may have served the times in between."""
    schedule = uow.schedules.get(schedule_id)
    assert schedule
    next_at = timing.next_time(schedule.when, ZoneInfo(schedule.time_zone), now()) if on else None
    if on and next_at is None and schedule.when not in timing.TRIGGERS:
        return False
    save_and_arm(uow, dataclasses.replace(schedule, is_active=on, next_at=next_at))
    return True


def _switch_definition(uow: UnitOfWork, actor: Actor, kind: Kind[Any], key: UUID, *, on: bool) -> None:
    """Without the usual checks, which need its plugin."""
    old = uow.definitions.by_id(key)
    assert old
    body = dataclasses.replace(kind.definition(old).body, is_active=on)
    record = dataclasses.replace(old, version=old.version + 1, modified_at=now(), body=schemas.dump(body))
    writing.store(uow, actor, [writing.NewVersion(kind, record, body, "update")])
