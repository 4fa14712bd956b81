from collections import defaultdict
from collections.abc import Collection, Sequence
from uuid import UUID

import sqlalchemy as sa

from copydesk.accounts.store import Token
from copydesk.accounts.users import Group, Role, User
from copydesk.budgets.budget import Budget
from copydesk.values import Listing, is_storable
from copydesk_persistence.store import Row, Store
from copydesk_persistence.tables import groups, memberships, tokens, users

_MEMBERSHIPS = (
    sa.select(memberships.c.user_id, groups)
    .join_from(memberships, groups)
    .where(memberships.c.user_id.in_(sa.bindparam("ids", expanding=True)))
    .order_by(groups.c.folded)
)
_USER = sa.select(users).where(users.c.id == sa.bindparam("id"))


class SqlAccounts(Store):
    def user(self, user_id: UUID) -> User | None:
        return next(iter(self._users(self._rows(_USER, id=user_id))), None)

    def user_named(self, username: str) -> User | None:
        if not is_storable(username):
            return None
        rows = self._rows(sa.select(users).where(users.c.folded == username.casefold()))
        return next(iter(self._users(rows)), None)

    def users(self, skip: int, take: int) -> Listing[User]:
        rows = self._listing(sa.select(users).order_by(users.c.folded), skip, take, lambda row: row)
        return Listing(rows.total, self._users(rows.items))

    def add_user(self, user: User) -> None:
        plain = {name: value for name, value in vars(user).items() if name in users.c}
        budget = user.budget and vars(user.budget)
        self._add(users, [plain | {"folded": user.username.casefold(), "budget": budget}])
        self._add(memberships, [{"user_id": user.id, "group_id": group.id} for group in user.groups])

    def password_hash(self, user_id: UUID) -> str | None:
        row = self._row(_USER, id=user_id)
        return row.password_hash if row else None

    def set_password_hash(self, user_id: UUID, password_hash: str) -> None:
        self._connection.execute(
            users.update().where(users.c.id == user_id).values(password_hash=password_hash)
        )

    def groups(self, skip: int, take: int) -> Listing[Group]:
        return self._listing(sa.select(groups).order_by(groups.c.folded), skip, take, _group)

    def groups_matching(self, aliases: Collection[str], ids: Collection[UUID] = ()) -> list[Group]:
        matches = groups.c.folded.in_([alias.casefold() for alias in aliases]) | groups.c.id.in_(ids)
        return [_group(row) for row in self._rows(sa.select(groups).where(matches).order_by(groups.c.folded))]

    def add_group(self, group: Group) -> None:
        self._add(groups, [vars(group) | {"folded": group.alias.casefold()}])

    def token(self, token_hash: str) -> Token | None:
        row = self._row(sa.select(tokens).where(tokens.c.hash == token_hash))
        return Token(**row._asdict()) if row else None

    def add_token(self, token: Token) -> None:
        self._add(tokens, [vars(token)])

    def remove_token(self, token_hash: str) -> bool:
        return self._connection.execute(tokens.delete().where(tokens.c.hash == token_hash)).rowcount > 0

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
                budget=row.budget and Budget(**row.budget),
                is_active=row.is_active,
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
