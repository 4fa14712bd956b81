"""The parts of the account store that signing in uses."""

from collections.abc import Collection
from datetime import datetime
from uuid import UUID

import sqlalchemy as sa

from copydesk.accounts.store import Tally
from copydesk.accounts.token import Token, TokenPurpose
from copydesk.values import Listing
from copydesk_persistence.store import Row, Store
from copydesk_persistence.tables.accounts import tallies, tokens, users

_TOKENS = sa.select(tokens, users.c.username).join_from(tokens, users)
_BY_HASH = _TOKENS.where(tokens.c.hash == sa.bindparam("hash"))


class _Expiring(Store):
    def _sweep(self, end: sa.Column[datetime], before: datetime) -> None:
        (key,) = end.table.primary_key
        # Waiting for a row that another transaction holds could deadlock. The next sweep gets it.
        ended = sa.select(key).where(end <= before).with_for_update(skip_locked=True)
        self._connection.execute(end.table.delete().where(key.in_(ended)))


class SqlTokens(_Expiring):
    def token(self, token_hash: str) -> Token | None:
        row = self._kept(("token", token_hash), lambda: self._row(_BY_HASH, hash=token_hash))
        return _token(row) if row else None

    def token_with_id(self, token_id: UUID) -> Token | None:
        row = self._row(_TOKENS.where(tokens.c.id == token_id))
        return _token(row) if row else None

    def api_tokens(self, user_id: UUID | None, skip: int, take: int | None) -> Listing[Token]:
        query = _TOKENS.where(tokens.c.purpose == "api")
        if user_id:
            query = query.where(tokens.c.user_id == user_id)
        order = users.c.folded, tokens.c.created_at.nulls_first(), tokens.c.id
        return self._listing(query.order_by(*order), skip, take, _token)

    def add_token(self, token: Token, token_hash: str) -> None:
        plain = {name: value for name, value in vars(token).items() if name in tokens.c}
        self._add(tokens, [plain | {"hash": token_hash}])

    def note_use(self, token_id: UUID, moment: datetime) -> None:
        self._connection.execute(tokens.update().where(tokens.c.id == token_id).values(last_used_at=moment))

    def remove_token(self, token_id: UUID) -> bool:
        return self._connection.execute(tokens.delete().where(tokens.c.id == token_id)).rowcount > 0

    def remove_tokens(self, user_id: UUID, purposes: Collection[TokenPurpose]) -> None:
        self._delete(tokens.c.purpose, purposes, tokens.c.user_id == user_id)

    def sweep_tokens(self, before: datetime) -> None:
        self._sweep(tokens.c.expires_at, before)


class SqlTallies(_Expiring):
    def tally(self, key: str) -> Tally | None:
        row = self._row(sa.select(tallies).where(tallies.c.key == key))
        return Tally(row.attempts, row.ends_at) if row else None

    def add_attempt(self, key: str, moment: datetime, ends_at: datetime) -> Tally:
        insert = self._insert(tallies).values(key=key, attempts=1, ends_at=ends_at)
        has_ended = tallies.c.ends_at <= moment
        counted = {
            "attempts": sa.case((has_ended, 1), else_=tallies.c.attempts + 1),
            "ends_at": sa.case((has_ended, insert.excluded.ends_at), else_=tallies.c.ends_at),
        }
        upsert = insert.on_conflict_do_update(index_elements=["key"], set_=counted)
        (row,) = self._rows(upsert.returning(tallies.c.attempts, tallies.c.ends_at))
        return Tally(row.attempts, row.ends_at)

    def take_back_attempt(self, key: str) -> None:
        counted = tallies.update().where(tallies.c.key == key, tallies.c.attempts > 0)
        self._connection.execute(counted.values(attempts=tallies.c.attempts - 1))

    def set_tally(self, key: str, tally: Tally) -> None:
        self._put(tallies, [{"key": key, **vars(tally)}], "key")

    def sweep_tallies(self, before: datetime) -> None:
        self._sweep(tallies.c.ends_at, before)


def _token(row: Row) -> Token:
    return Token(**{name: value for name, value in row._asdict().items() if name != "hash"})
