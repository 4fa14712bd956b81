from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.accounts.users import Group, Role, User
from copydesk.budgets.budget import Budget
from copydesk.definitions.references import as_id
from copydesk.values import Listing, is_storable, storable
from copydesk_persistence.credentials import SqlTallies, SqlTokens
from copydesk_persistence.store import Row, Select
from copydesk_persistence.tables.accounts import groups, memberships, users

_MEMBERSHIPS = (
    sa.select(memberships.c.user_id, groups)
    .join_from(memberships, groups)
    .where(memberships.c.user_id.in_(sa.bindparam("ids", expanding=True)))
    .order_by(groups.c.folded)
)
_USER = sa.select(users).where(users.c.id == sa.bindparam("id"))


class SqlAccounts(SqlTokens, SqlTallies):
    def user(self, user_id: UUID) -> User | None:
        return self._kept(("user", user_id), lambda: self._user(self._row(_USER, id=user_id)))

    def user_named(self, username: str) -> User | None:
        if not is_storable(username):
            return None
        return self._user(self._row(sa.select(users).where(users.c.folded == username.casefold())))

    def user_known_as(self, key: str | UUID) -> User | None:
        return self._user(self._known_as(users, key))

    def users(self, skip: int, take: int, text: str = "", group_id: UUID | None = None) -> Listing[User]:
        query = _holding(text, users, users.c.author_name)
        if group_id:
            query = query.join(memberships).where(memberships.c.group_id == group_id)
        rows = self._listing(query, skip, take, lambda row: row)
        return Listing(rows.total, self._users(rows.items))

    def users_preferring(self, profile_id: UUID) -> list[User]:
        query = sa.select(users).where(users.c.default_profile_id == profile_id).order_by(users.c.folded)
        return self._users(self._rows(query))

    def add_user(self, user: User) -> None:
        self._add(users, [_user_row(user)])
        self._join_groups(user)

    def update_user(self, user: User) -> None:
        self._connection.execute(users.update().where(users.c.id == user.id).values(_user_row(user)))
        self._delete(memberships.c.user_id, [user.id])
        self._join_groups(user)

    def remove_user(self, user_id: UUID) -> None:
        self._delete(users.c.id, [user_id])

    def password_hash(self, user_id: UUID) -> str | None:
        row = self._row(_USER, id=user_id)
        return row.password_hash if row else None

    def set_password_hash(self, user_id: UUID, password_hash: str | None) -> None:
        self._connection.execute(
            users.update().where(users.c.id == user_id).values(password_hash=password_hash)
        )

    def group_known_as(self, key: str | UUID) -> Group | None:
        row = self._known_as(groups, key)
        return _group(row) if row else None

    def groups(self, skip: int, take: int, text: str = "") -> Listing[Group]:
        return self._listing(_holding(text, groups, groups.c.name), skip, take, _group)

    def groups_matching(self, aliases: Collection[str], ids: Collection[UUID] = ()) -> list[Group]:
        matches = groups.c.folded.in_([alias.casefold() for alias in aliases]) | groups.c.id.in_(ids)
        return [_group(row) for row in self._rows(sa.select(groups).where(matches).order_by(groups.c.folded))]

    def member_counts(self) -> dict[UUID, int]:
        query = sa.select(memberships.c.group_id, sa.func.count()).group_by(memberships.c.group_id)
        return {row[0]: row[1] for row in self._rows(query)}

    def add_group(self, group: Group) -> None:
        self._add(groups, [_group_row(group)])

    def update_group(self, group: Group) -> None:
        self._connection.execute(groups.update().where(groups.c.id == group.id).values(_group_row(group)))

    def remove_group(self, group_id: UUID) -> None:
        self._delete(groups.c.id, [group_id])

    def _known_as(self, table: sa.Table, key: str | UUID) -> Row | None:
        query = self._locking(sa.select(table))
        if (found := as_id(key)) and (row := self._row(query.where(table.c.id == found))):
            return row
        return self._row(query.where(table.c.folded == storable(str(key)).casefold()))

    def _join_groups(self, user: User) -> None:
        self._add(memberships, [{"user_id": user.id, "group_id": group.id} for group in user.groups])

    def _user(self, row: Row | None) -> User | None:
        return self._users([row])[0] if row else None

    def _users(self, rows: Sequence[Row]) -> list[User]:
        joined = defaultdict(list)
        for row in self._rows(_MEMBERSHIPS, ids=[row.id for row in rows]):
            joined[row.user_id].append(_group(row))
        return [
            User(
                id=row.id,
                username=row.username,
                role=Role(row.role),
                groups=joined[row.id],
                author_name=row.author_name,
                budget=row.budget and Budget(**row.budget),
                is_active=row.is_active,
                default_profile_id=row.default_profile_id,
            )
            for row in rows
        ]


def _group(row: Row) -> Group:
    return Group(
        id=row.id,
        alias=row.alias,
        name=row.name,
        content_roots=row.content_roots,
        denied_rights=row.denied_rights,
    )


def _user_row(user: User) -> dict[str, Any]:
    plain = {name: value for name, value in vars(user).items() if name in users.c}
    return plain | {"folded": user.username.casefold(), "budget": user.budget and vars(user.budget)}


def _group_row(group: Group) -> dict[str, Any]:
    return vars(group) | {"folded": group.alias.casefold()}


def _holding(text: str, table: sa.Table, label: sa.Column[str]) -> Select:
    query, text = sa.select(table).order_by(table.c.folded), storable(text)
    in_name = table.c.folded.contains(text.casefold(), autoescape=True)
    return query.where(in_name | label.icontains(text, autoescape=True)) if text else query
