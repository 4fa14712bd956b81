from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

import sqlalchemy as sa

from copydesk.deployments.store import Base, Deed, Deployment
from copydesk.values import Listing
from copydesk_persistence.store import Row, Store
from copydesk_persistence.tables.definitions import deploy_bases, deployments

_deployment = deployments.c
_NEWEST_FIRST = sa.select(*(each for each in _deployment if each is not _deployment.reversal)).order_by(
    _deployment.number.desc()
)
_IN_EFFECT = _NEWEST_FIRST.where(_deployment.rolled_back_at.is_(None))


class SqlDeployments(Store):
    def bases(self) -> list[Base]:
        return [Base(**row._asdict()) for row in self._rows(sa.select(deploy_bases))]

    def save_bases(self, bases: Sequence[Base]) -> None:
        self._put(deploy_bases, [vars(base) for base in bases], "id")

    def add_bases(self, bases: Sequence[Base]) -> None:
        self._connection.execute(
            self._insert(deploy_bases).on_conflict_do_nothing(), [vars(base) for base in bases]
        )

    def remove_bases(self, ids: Collection[UUID]) -> None:
        self._delete(deploy_bases.c.id, ids)

    def listing(self, skip: int, take: int) -> Listing[Deployment]:
        return self._listing(_NEWEST_FIRST, skip, take, _built)

    def last_number(self) -> int:
        return self._connection.scalar(sa.select(sa.func.max(_deployment.number))) or 0

    def last_in_effect(self) -> tuple[Deployment, list[Any] | None] | None:
        row = self._row(_IN_EFFECT.limit(1))
        if row is None:
            return None
        reversal = sa.select(_deployment.reversal).where(_deployment.number == row.number)
        return _built(row), self._connection.scalar(reversal)

    def save(self, deployment: Deployment, reversal: list[Any] | None) -> None:
        changes = [vars(deed) for deed in deployment.changes]
        self._put(deployments, [vars(deployment) | {"changes": changes, "reversal": reversal}], "number")

    def forget_reversals(self, keep: int) -> None:
        kept = _IN_EFFECT.with_only_columns(_deployment.number).limit(keep)
        older = _deployment.number.not_in(kept) & _deployment.reversal.is_not(None)
        self._connection.execute(deployments.update().where(older).values(reversal=None))


def _built(row: Row) -> Deployment:
    fields = row._asdict()
    return Deployment(changes=[Deed(**deed) for deed in fields.pop("changes")], **fields)
