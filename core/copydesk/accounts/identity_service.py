"""Linking users to an identity provider, and letting in those whom it vouches for."""

import dataclasses
from datetime import timedelta
from typing import Any
from uuid import UUID, uuid4

from copydesk.accounts import credentials, edits
from copydesk.accounts.actor import Actor, Right
from copydesk.accounts.identity import Identity, Person, holder_of, identity_of, set_identity, take_turn
from copydesk.accounts.lookup import get_user
from copydesk.accounts.mapping import GroupMapping
from copydesk.accounts.users import ADMIN, Group, Role, User
from copydesk.audit import entries
from copydesk.errors import Conflict, CopydeskError, Forbidden, InvalidInput, NotFound
from copydesk.storage import Database, UnitOfWork
from copydesk.values import now

MAX_GROUPS_AUDITED = 100


class _NoPlace(Forbidden):
    """Their groups give them no place here, so what they had is taken away."""


class Identities:
    def __init__(self, database: Database) -> None:
        self._database = database

    def find(self, actor: Actor, user_id: UUID) -> Identity | None:
        """Their own, or for an admin anyone's."""
        if user_id != actor.id:
            actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return identity_of(uow, user_id)

    def get(self, actor: Actor, key: str | UUID) -> Identity:
        actor.require(Right.ADMINISTER)
        with self._database.read() as uow:
            return _require_identity(uow, get_user(uow, key))

    def link(self, actor: Actor, key: str | UUID, identity: Identity) -> Identity:
        """In place of any other. It removes the user's password, and ends their sessions."""
        actor.require(Right.ADMINISTER)
        credentials.require_unlimited(actor)
        with self._database.write() as uow:
            take_turn(uow)
            _link(uow, actor, get_user(uow, key), identity)
        return identity

    def unlink(self, actor: Actor, key: str | UUID) -> None:
        """Only for admins: a user would be escaping what the provider says of them."""
        actor.require(Right.ADMINISTER)
        with self._database.write() as uow:
            take_turn(uow)
            user = get_user(uow, key)
            identity = _require_identity(uow, user)
            set_identity(uow, user.id, None)
            credentials.end_sessions(uow, user.id)
            _record(uow, actor, "user.disconnect", user, identity)

    def sign_in(
        self, person: Person, mapping: GroupMapping, lifetime: timedelta, linking: Actor | None = None
    ) -> str:
        """The key of a new session. With `linking`, that user has asked to be this person from now on."""
        try:
            with self._database.write() as uow:
                take_turn(uow)
                if linking:
                    _link_own(uow, linking, person.identity)
                user = _admit(uow, person, mapping)
                _record(uow, Actor(user), "user.sign_in", user, person.identity, theirGroups=_listed(person))
                return credentials.issue(uow, user, "session", now() + lifetime).secret
        except (Forbidden, Conflict, InvalidInput) as refusal:
            with self._database.write() as uow:
                _turn_away(uow, person, mapping, refusal)
            raise


def _require_identity(uow: UnitOfWork, user: User) -> Identity:
    if identity := identity_of(uow, user.id):
        return identity
    raise NotFound(f"The user {user.username!r} is not linked to an identity provider.")


def _link(uow: UnitOfWork, actor: Actor, user: User, identity: Identity) -> None:
    if user.username == ADMIN:
        raise InvalidInput(
            f"The user {ADMIN!r} cannot be linked: it is the way in when the provider fails. Use another."
        )
    holder = holder_of(uow, identity)
    if holder == user.id:
        return
    if holder:
        raise Conflict("That identity already belongs to another user. An admin must unlink it first.")
    set_identity(uow, user.id, identity)
    credentials.replace_password(uow, user.id, None)  # It would outlast their place at the provider.
    _record(uow, actor, "user.connect", user, identity)


def _link_own(uow: UnitOfWork, actor: Actor, identity: Identity) -> None:
    credentials.require_unlimited(actor)
    user = get_user(uow, actor.id)
    if (held := identity_of(uow, user.id)) and held != identity and held.issuer == identity.issuer:
        raise Conflict("Your account is linked to someone else at the provider. Ask an admin to unlink it.")
    _link(uow, actor, user, identity)


def _holder(uow: UnitOfWork, person: Person) -> User | None:
    user_id = holder_of(uow, person.identity)
    return uow.accounts.user_known_as(user_id) if user_id else None


def _admit(uow: UnitOfWork, person: Person, mapping: GroupMapping) -> User:
    old = _holder(uow, person)
    if old and not old.is_active:
        raise Forbidden(f"The account {old.username!r} is switched off. Ask an admin.")
    role, groups = _place(uow, person, mapping, old.groups if old else [])
    if old is None:
        return _create(uow, person, role, groups)
    return _move(uow, old, person.identity, role, groups)


def _place(
    uow: UnitOfWork, person: Person, mapping: GroupMapping, held: list[Group]
) -> tuple[Role, list[Group]]:
    mapped = uow.accounts.groups_matching(mapping.aliases)
    try:
        role = mapping.role_for(person.groups)
        groups = mapping.groups_for(person.groups, role, held, mapped)
    except Forbidden as refusal:
        raise _NoPlace(refusal.message) from None
    missing = mapping.aliases - {each.alias.casefold() for each in mapped}
    if missing and role is not Role.ADMIN:  # It may be the one that was meant to restrict them.
        raise Forbidden(
            f"The setting oidc_groups names the group {min(missing)!r}, which does not exist."
            " Ask an admin to create it."
        )
    return role, groups


def _create(uow: UnitOfWork, person: Person, role: Role, groups: list[Group]) -> User:
    if uow.accounts.user_known_as(person.username):
        raise Conflict(
            f"There is already a user {person.username!r}. If that is you, sign in with your password and"
            " link the account on its page. Otherwise ask an admin to link a user to your subject,"
            f" {person.identity.subject}"
        )
    user = User(id=uuid4(), username=person.username, role=role, groups=groups, author_name=person.full_name)
    uow.accounts.add_user(user)
    set_identity(uow, user.id, person.identity)
    aliases = [each.alias for each in groups]
    _record(uow, Actor(user), "user.register", user, person.identity, role=str(role), groups=aliases)
    return user


def _move(uow: UnitOfWork, old: User, identity: Identity, role: Role, groups: list[Group]) -> User:
    if (role, {each.id for each in groups}) == (old.role, {each.id for each in old.groups}):
        return old
    user = dataclasses.replace(old, role=role, groups=groups)
    uow.accounts.update_user(user)
    _record(uow, Actor(user), "user.map", user, identity, changes=edits.changed(old, user))
    return user


def _turn_away(uow: UnitOfWork, person: Person, mapping: GroupMapping, refusal: CopydeskError) -> None:
    user = _holder(uow, person)
    if user and isinstance(refusal, _NoPlace):
        # Their tokens and schedules act as them, and a member reaches nothing of the site.
        _move(uow, user, person.identity, Role.MEMBER, mapping.kept(user.groups))
        credentials.end_sessions(uow, user.id)
    # A stranger's name could be a user's too, and the log must not blame that user.
    named = user or User(id=uuid4(), username=f"{person.username} (no account)", role=Role.MEMBER, groups=[])
    entry = _entry(Actor(named), "user.refuse", named, person.identity, theirGroups=_listed(person))
    uow.audit.save(
        [dataclasses.replace(entry, status=entries.AuditStatus.BLOCKED, error_message=refusal.message)]
    )


def _listed(person: Person) -> list[str]:
    return [name[:200] for name in sorted(person.groups)[:MAX_GROUPS_AUDITED]]


def _entry(actor: Actor, action: str, user: User, identity: Identity, **details: Any) -> entries.AuditEntry:
    return entries.change(actor, action, user.id, username=user.username, **vars(identity), **details)


def _record(
    uow: UnitOfWork, actor: Actor, action: str, user: User, identity: Identity, **details: Any
) -> None:
    uow.audit.save([_entry(actor, action, user, identity, **details)])
