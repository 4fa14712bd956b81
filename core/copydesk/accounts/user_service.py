"""Creating, changing and deleting users."""

import dataclasses
from collections.abc import Mapping
from typing import Any
from uuid import UUID, uuid4

from copydesk import schemas
from copydesk.accounts import credentials, edits, throttle
from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.lookup import get_group, get_user
from copydesk.accounts.passwords import hash_password
from copydesk.accounts.users import (
    ADMIN,
    DELETED_USERS,
    Byline,
    Group,
    NewUser,
    Password,
    Registration,
    Role,
    User,
)
from copydesk.audit import entries
from copydesk.definitions.references import as_id
from copydesk.definitions.writing import take_turn
from copydesk.errors import Conflict, Forbidden, InUse, InvalidInput
from copydesk.policy import read_policy
from copydesk.storage import Database, UnitOfWork
from copydesk.values import Listing
from copydesk.wording import count


@dataclasses.dataclass(frozen=True)
class _GivenPassword:
    password: Password | None = None


class Users:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, actor: Actor, key: str | UUID) -> User:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return get_user(uow, key)

    def listing(
        self, actor: Actor, text: str = "", skip: int = 0, take: int = 100, group_id: UUID | None = None
    ) -> Listing[User]:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return uow.accounts.users(skip, take, text, group_id)

    def create(self, actor: Actor, new: NewUser) -> User:
        actor.require(Right.ADMINISTER)
        password_hash = _hash_for(actor, new.password)
        with self._database.write() as uow:
            user = _add(uow, new, password_hash)
            uow.audit.save([entries.change(actor, "user.create", user.id, **_summary(user))])
        return user

    def may_register(self) -> bool:
        with self._database.read() as uow:
            return read_policy(uow).self_registration

    def require_registration(self) -> None:
        if not self.may_register():
            raise Forbidden("This site does not let people register. Ask an admin for an account.")

    def register(self, registration: Registration, address: str) -> Actor:
        """Make a stranger a member. It never makes an admin: `init` has done that."""
        self.require_registration()
        with self._database.write() as uow:  # On its own, so that trying a taken name counts too.
            throttle.count_registration(uow, address)
        password_hash = hash_password(registration.password)
        with self._database.write() as uow:
            member = Actor(_add(uow, NewUser(**vars(registration), role=Role.MEMBER), password_hash))
            uow.audit.save([entries.change(member, "user.register", member.id, **_summary(member.user))])
        return member

    def change(self, actor: Actor, key: str | UUID, changes: Mapping[str, Any]) -> User:
        """Takes the keys of `NewUser`. A new password ends the user's sessions."""
        actor.require(Right.ADMINISTER)
        # Hashing is too slow to do inside the transaction.
        password_hash = _hash_for(actor, schemas.load(_GivenPassword, changes, "The user").password)
        with self._database.write() as uow:
            old = get_user(uow, key)
            document = edits.overlay(old, changes, nullable=("authorName", "budget"))
            user = _rebuild(uow, old, document)
            _update(uow, actor, old, user)
            if password_hash:
                credentials.replace_password(uow, user.id, password_hash)
                uow.audit.save([entries.change(actor, "user.password", user.id, username=user.username)])
        return user

    def set_membership(self, actor: Actor, key: str | UUID, group_id: UUID, *, is_member: bool) -> User:
        """Their other groups stay, whatever another admin has just made of those."""
        actor.require(Right.ADMINISTER)
        with self._database.write() as uow:
            group, old = get_group(uow, group_id), get_user(uow, key)
            keys = [str(each.id) for each in old.groups if each.id != group.id] + [str(group.id)] * is_member
            document = edits.overlay(old, {"groups": keys})
            user = _rebuild(uow, old, document)
            _update(uow, actor, old, user)
        return user

    def set_byline(self, actor: Actor, byline: Byline) -> User:
        """The actor's own."""
        actor.require_scope()
        with self._database.write() as uow:
            old = get_user(uow, actor.id)
            user = dataclasses.replace(old, author_name=_tidy(byline.author_name))
            _update(uow, actor, old, user)
        return user

    def delete(self, actor: Actor, key: str | UUID) -> None:
        """With their tokens, personal definitions and workspace. What they did stays in the histories."""
        actor.require(Right.ADMINISTER)
        with self._database.write() as uow:
            take_turn(uow)  # Or they could be saving a personal definition meanwhile.
            user = get_user(uow, key)
            if user.username == ADMIN:
                raise _needed("deleted")
            if held := uow.content.listing(Actor(user).reach("private"), 0, 0).total:
                raise InUse(
                    f"The user {user.username!r} has {count(held, 'private page')}, which nobody could reach"
                    " again. Switch them off instead.",
                    [],
                )
            uow.definitions.remove_owned(user.id)
            uow.accounts.remove_user(user.id)
            uow.outbox.add(DELETED_USERS, {"userId": str(user.id)})
            uow.audit.save([entries.change(actor, "user.delete", user.id, **_summary(user))])


def _hash_for(actor: Actor, password: str | None) -> str | None:
    if not password:
        return None
    credentials.require_unlimited(actor)
    return hash_password(password)


def _add(uow: UnitOfWork, new: NewUser, password_hash: str | None) -> User:
    user = _build(uow, uuid4(), new)
    uow.accounts.add_user(user)
    if password_hash:
        uow.accounts.set_password_hash(user.id, password_hash)
    return user


def _update(uow: UnitOfWork, actor: Actor, old: User, user: User) -> None:
    if old.username == ADMIN and (user.username, user.role, user.is_active) != (ADMIN, Role.ADMIN, True):
        raise _needed("renamed, demoted or switched off")
    if changes := edits.changed(old, user):
        uow.accounts.update_user(user)
        if not user.is_active:
            credentials.end_sessions(uow, user.id)
        uow.audit.save(
            [entries.change(actor, "user.update", user.id, username=user.username, changes=changes)]
        )


def _rebuild(uow: UnitOfWork, old: User, document: Mapping[str, Any]) -> User:
    user = _build(uow, old.id, schemas.load(NewUser, document, "The user"))
    return dataclasses.replace(user, default_profile_id=old.default_profile_id)


def _build(uow: UnitOfWork, user_id: UUID, new: NewUser) -> User:
    # By id too, so that no name can be mistaken for another user's id.
    holder = uow.accounts.user_known_as(new.username)
    if holder and holder.id != user_id:
        raise Conflict(f"There is already a user {new.username!r}. Choose another name.")
    return User(
        id=user_id,
        username=new.username,
        role=new.role,
        groups=_groups(uow, new.groups),
        author_name=_tidy(new.author_name),
        budget=new.budget,
        is_active=new.is_active,
    )


def _groups(uow: UnitOfWork, keys: list[str]) -> list[Group]:
    groups = uow.accounts.groups_matching(keys, list(filter(None, map(as_id, keys))))
    found = {name for group in groups for name in (group.alias.casefold(), group.id)}
    if missing := [key for key in keys if found.isdisjoint((key.casefold(), as_id(key)))]:
        message = f"There is no group {missing[0][:200]!r}. Create it first."
        raise InvalidInput(message, errors={"groups": [message]})
    return groups


def _tidy(author_name: str | None) -> str | None:
    return " ".join((author_name or "").split()) or None


def _summary(user: User) -> dict[str, Any]:
    return {"username": user.username, "role": str(user.role), "groups": [g.alias for g in user.groups]}


def _needed(fate: str) -> InvalidInput:
    return InvalidInput(f"The user {ADMIN!r} cannot be {fate}: local commands act as it. Use another user.")
