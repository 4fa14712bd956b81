"""Managing one channel, from any process."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any
from uuid import NAMESPACE_URL, uuid5

from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.lookup import get_user
from copydesk.audit import entries
from copydesk.channels import memos, settings, status
from copydesk.channels.channel import Channel
from copydesk.channels.memos import Json
from copydesk.channels.orders import Mailbox
from copydesk.channels.pin import read_lock, save_lock, unlocked
from copydesk.errors import Conflict, NotFound, Unavailable
from copydesk.plugins.registry import Registry
from copydesk.storage import Database, UnitOfWork
from copydesk.vault import Vault


class ChannelDesk:
    """For an admin. A setting's key may be spelled in any case, and its value may be given as text."""

    def __init__(self, database: Database, registry: Registry, vault: Vault, actor: Actor, key: str) -> None:
        actor.require(Right.ADMINISTER)
        if key.casefold() not in registry.channels:
            known = ", ".join(registry.channels) or "none"
            raise NotFound(f"There is no channel {key[:100]!r}. The site has: {known}.")
        self.channel: Channel[Any] = registry.channels[key.casefold()]
        self._database = database
        self._vault = vault
        self._actor = actor

    def status(self) -> Json:
        """`enabled`, `phase`, `detail`, the PIN's `lockedUntil`, and the facts that the channel reports."""
        with self._database.read() as uow:
            report, until = status.current(uow, self.channel), read_lock(uow).locked_until
            is_enabled = settings.stored(uow, self.channel).common.enabled
        locked = {"lockedUntil": until and until.isoformat(timespec="seconds")}
        return {"enabled": is_enabled, "phase": report.phase, "detail": report.detail} | locked | report.facts

    def settings(self) -> Json:
        """With secrets masked."""
        with self._database.read() as uow:
            return settings.shown(uow, self.channel)

    def configure(self, changes: Mapping[str, Any]) -> None:
        """Make all of them or none. None is a setting's default."""
        with self._database.write() as uow:
            memos.take_turn(uow)
            self._configure(uow, changes)

    def amend(self, key: str, change: Callable[[Any], Any]) -> None:
        """Make a setting's new value from its present one."""
        with self._database.write() as uow:
            memos.take_turn(uow)
            value = settings.shown(uow, self.channel)[settings.spelled(self.channel, key)]
            self._configure(uow, {key: change(value)})

    def reload(self) -> None:
        """Have it begin anew, which reads `$` references again."""
        with self._database.write() as uow:
            memos.take_turn(uow)
            self._require_idle(uow)
            settings.begin_anew(uow, self.channel)

    def unlock(self) -> None:
        """End the PIN's lockout, for all channels."""
        with self._database.write() as uow:
            memos.take_turn(uow)
            save_lock(uow, unlocked(read_lock(uow)))
            self._audit(uow, "unlock")

    def order(self, name: str, value: str = "") -> Json:
        """Have the running channel do something, and wait for what its `on_order` returns or raises."""
        with self._database.read() as uow:
            report = status.current(uow, self.channel)
        if report.phase == status.OFF:
            message = f"{self.channel.name} is switched off. Set `enabled` first."
            raise Unavailable(message, code=f"{self.channel.id}_disabled")
        if report.at is None or report.has_ended:
            raise Conflict(f"{self.channel.name} is not running. {report.detail}")
        with self._database.write() as uow:
            self._audit(uow, "order", order=name)
        return Mailbox(self._database, self._vault, self.channel.id).send(name, value)

    def username(self, user: str) -> str:
        """As the site spells it, for tying a caller to that user. Raises `NotFound`."""
        with self._database.read() as uow:
            return get_user(uow, user).username

    def _configure(self, uow: UnitOfWork, changes: Mapping[str, Any]) -> None:
        if settings.change(uow, self.channel, self._vault, changes):
            self._require_idle(uow)
        self._audit(uow, "configure", settings=[settings.spelled(self.channel, key) for key in changes])

    def _require_idle(self, uow: UnitOfWork) -> None:
        if (report := status.last_report(uow, self.channel)) and report.busy:
            raise Conflict(f"That would cut off {report.busy}. End it first, or wait.", code="channel_busy")

    def _audit(self, uow: UnitOfWork, deed: str, **details: Any) -> None:
        key = uuid5(NAMESPACE_URL, self.channel.id)
        entry = entries.change(self._actor, f"channel.{deed}", key, alias=self.channel.id, **details)
        uow.audit.save([dataclasses.replace(entry, entity_id=self.channel.id)])
