"""Creating, changing and deleting groups."""

import dataclasses
from collections.abc import Mapping
from typing import Any
from uuid import UUID

from copydesk import schemas
from copydesk.accounts import edits
from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.lookup import get_group
from copydesk.accounts.users import Group
from copydesk.audit import entries
from copydesk.content.paths import subtree_path
from copydesk.definitions.writing import take_turn
from copydesk.errors import Conflict, InUse, InvalidInput
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing

MAX_NAMED = 20


class Groups:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, actor: Actor, key: str | UUID) -> Group:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return get_group(uow, key)

    def listing(self, actor: Actor, text: str = "", skip: int = 0, take: int = 100) -> Listing[Group]:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return uow.accounts.groups(skip, take, text)

    def member_counts(self, actor: Actor) -> dict[UUID, int]:
        """Of the groups that have members."""
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return uow.accounts.member_counts()

    def create(self, actor: Actor, group: Group) -> Group:
        actor.require(Right.ADMINISTER)
        group = _cleaned(group)
        with self._database.write() as uow:
            take_turn(uow)
            if taken := uow.accounts.groups_matching([group.alias], [group.id]):
                raise Conflict(f"The group {taken[0].alias!r} already has that alias or id. Choose another.")
            uow.accounts.add_group(group)
            uow.audit.save([entries.change(actor, "group.create", group.id, **schemas.dump(group))])
        return group

    def change(self, actor: Actor, key: str | UUID, changes: Mapping[str, Any]) -> Group:
        """Takes the keys of `Group`. Its id stays, since agents name it."""
        actor.require(Right.ADMINISTER)
        with self._database.write() as uow:
            take_turn(uow)
            old = get_group(uow, key)
            group = _cleaned(schemas.load(Group, edits.overlay(old, changes), "The group"))
            if group.id != old.id:
                raise schemas.invalid("The group", {"id": [f"It stays {old.id}. Create another instead."]})
            if any(holder.id != old.id for holder in uow.accounts.groups_matching([group.alias])):
                raise Conflict(f"There is already a group {group.alias!r}. Choose another alias.")
            if changed := edits.changed(old, group):
                uow.accounts.update_group(group)
                entry = entries.change(actor, "group.update", group.id, alias=group.alias, changes=changed)
                uow.audit.save([entry])
        return group

    def delete(self, actor: Actor, key: str | UUID) -> None:
        actor.require(Right.ADMINISTER)
        with self._database.write() as uow:
            take_turn(uow)
            group = get_group(uow, key)
            _require_unneeded(uow, group)
            uow.accounts.remove_group(group.id)
            uow.audit.save([entries.change(actor, "group.delete", group.id, **schemas.dump(group))])


def _cleaned(group: Group) -> Group:
    try:
        return dataclasses.replace(group, content_roots=[subtree_path(root) for root in group.content_roots])
    except InvalidInput as error:
        raise schemas.invalid("The group", {"contentRoots": [error.message]}) from error


def _require_unneeded(uow: UnitOfWork, group: Group) -> None:
    """A group that holds someone back must not vanish unnoticed."""
    restricts = group.content_roots or group.denied_rights
    members = uow.accounts.users(0, MAX_NAMED, group_id=group.id) if restricts else Listing(0, [])
    definitions = uow.definitions.referring_to(group.id, MAX_NAMED)
    named = [
        *({"kind": "user", "id": str(user.id), "alias": user.username} for user in members.items),
        *({"kind": each.kind, "id": str(each.id), "alias": each.alias} for each in definitions.items),
    ]
    if named:
        names = ", ".join(f"the {each['kind']} {each['alias']!r}" for each in named)
        more = members.total + definitions.total - len(named)
        raise InUse(
            f"The group {group.alias!r} is in use, and deleting it could widen someone's rights."
            f" First take it from {names}{f' and {more:,} more' if more else ''}.",
            named,
        )
