"""What somebody sees of definitions across kinds, and what they may do with them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from copydesk.accounts.actor import Actor, Right
from copydesk.definitions.definition import Kind
from copydesk.definitions.deploy_only import is_locked
from copydesk.definitions.lookup import get_record, sight, sights
from copydesk.definitions.store import Record, Search
from copydesk.errors import Forbidden
from copydesk.plugins.registry import Registry
from copydesk.policy import read_policy
from copydesk.storage import Database

MAX_USERS = 200


@dataclass(frozen=True)
class Mention:
    kind: str
    id: UUID
    name: str


@dataclass(frozen=True, kw_only=True)
class Powers:
    """Over one definition, or over a kind."""

    changes: bool
    """For a kind, whether they may make one for the site."""
    deletes: bool
    makes_own: bool
    is_locked: bool
    """Whether only the policy `deployOnly` stops them. They may then still enter secrets."""


class Survey:
    def __init__(self, database: Database, registry: Registry) -> None:
        self._database = database
        self._kinds = registry.kinds

    def counts(self, actor: Actor) -> dict[str, int]:
        """For each kind that the actor may read."""
        with self._database.read() as uow:
            return {
                name: uow.definitions.listing(Search(name, within.keys, within.owners), 0, 0).total
                for name, within in sights(actor, self._kinds.values()).items()
            }

    def powers(self, actor: Actor, kind: Kind[Any], key: str | UUID | None = None) -> Powers:
        with self._database.read() as uow:
            record = get_record(uow, kind, key, sight(actor, kind)) if key else None
            is_locked_now = is_locked(uow, kind, record)
        owns = _owns(actor, record.owner_id if record else None)
        return Powers(
            changes=owns and not is_locked_now,
            deletes=(owns or _owns(actor, None)) and not is_locked_now and not kind.only_id,
            makes_own=kind.can_be_personal and _owns(actor, actor.id),
            is_locked=owns and is_locked_now,
        )

    def users_of(self, actor: Actor, definition_id: UUID) -> list[Mention]:
        """The definitions that name one, as far as the actor may read them."""
        with self._database.read() as uow:
            return self._readable(actor, uow.definitions.referring_to(definition_id, MAX_USERS).items)

    def names(self, actor: Actor, ids: Collection[UUID]) -> dict[str, str]:
        """By their ids as text, of those that the actor may read."""
        with self._database.read() as uow:
            found = self._readable(actor, uow.definitions.by_ids(ids).values())
        return {str(each.id): each.name for each in found}

    def personal_endpoints(self, actor: Actor) -> list[str]:
        """The one part of the policy that whoever may have a connection must know."""
        with self._database.read() as uow:
            return read_policy(uow).personal_endpoints if _owns(actor, actor.id) else []

    def _readable(self, actor: Actor, records: Iterable[Record]) -> list[Mention]:
        within = sights(actor, self._kinds.values())
        return [
            Mention(record.kind, record.id, record.name)
            for record in records
            if record.kind in within and within[record.kind].holds(record)
        ]


def require_owner(actor: Actor, owner_id: UUID | None) -> None:
    if owner_id not in (None, actor.id):
        raise Forbidden("Only its owner can change a personal definition. An admin can delete it.")
    Actor(actor.user).require(Right.RUN if owner_id else Right.ADMINISTER)
    actor.require_scope("admin")


def _owns(actor: Actor, owner_id: UUID | None) -> bool:
    try:
        require_owner(actor, owner_id)
    except Forbidden:
        return False
    return True
