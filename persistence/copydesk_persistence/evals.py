from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

import sqlalchemy as sa

from copydesk import schemas
from copydesk.evals.results import Result
from copydesk.evals.scorecards import Mark
from copydesk.evals.store import ResultQuery
from copydesk.values import Listing, now
from copydesk_persistence.store import Row, Store
from copydesk_persistence.tables.records import eval_results, memos

_result = eval_results.c

_NEWEST = sa.select(_result.document).order_by(
    _result.created_at.desc(), _result.execution_id, _result.document["position"].as_integer()
)
_MARKS = _NEWEST.with_only_columns(
    *_result["id", "test_id", "execution_id", "created_at"],
    _result.document["testVersion"].as_integer().label("test_version"),
    _result.document["variationName"].as_string().label("variation_name"),
    _result.document["status"].as_string().label("status"),
    _result.document["tokens"].as_integer().label("tokens"),
    _result.document["cost"].as_float().label("cost"),
)


class SqlEvals(Store):
    def add(self, results: Sequence[Result]) -> None:
        moment = now()
        rows = [
            {
                "id": result.id,
                "test_id": result.test_id,
                "execution_id": result.execution_id,
                "created_at": moment,
                "document": schemas.dump(result),
            }
            for result in results
        ]
        self._add(eval_results, rows)

    def get(self, result_id: UUID) -> Result | None:
        row = self._row(sa.select(_result.document).where(_result.id == result_id))
        return _loaded(row) if row else None

    def listing(self, query: ResultQuery, skip: int = 0, take: int | None = None) -> Listing[Result]:
        return self._listing(_NEWEST.where(*_conditions(query)), skip, take, _loaded)

    def executions(self, test_id: UUID) -> list[UUID]:
        query = (
            sa.select(_result.execution_id)
            .where(_result.test_id == test_id)
            .group_by(_result.execution_id)
            .order_by(sa.func.max(_result.created_at).desc())
        )
        return [row.execution_id for row in self._rows(query)]

    def newest(self, test_ids: Collection[UUID], each: int) -> list[UUID]:
        age = sa.func.dense_rank().over(partition_by=_result.test_id, order_by=_result.created_at.desc())
        ranked = (
            sa.select(_result.execution_id, age.label("age")).where(_result.test_id.in_(test_ids)).subquery()
        )
        return list(
            self._connection.scalars(sa.select(ranked.c.execution_id).where(ranked.c.age <= each).distinct())
        )

    def marks(self, execution_ids: Collection[UUID], result_ids: Collection[UUID]) -> list[Mark]:
        holding = self._connection.scalars(sa.select(_result.execution_id).where(_result.id.in_(result_ids)))
        query = _MARKS.where(_result.execution_id.in_({*execution_ids, *holding}))
        return [Mark(**row._asdict()) for row in self._rows(query)]

    def baseline_ids(self, test_ids: Collection[UUID]) -> dict[UUID, UUID]:
        tests = {_memo(test_id): test_id for test_id in test_ids}
        rows = self._rows(sa.select(memos).where(memos.c.key.in_(tests)))
        return {tests[row.key]: UUID(row.value) for row in rows}

    def set_baseline(self, test_id: UUID, result_id: UUID) -> None:
        self._put(memos, [{"key": _memo(test_id), "value": str(result_id)}], "key")

    def remove(self, execution_ids: Collection[UUID]) -> None:
        self._delete(_result.execution_id, execution_ids)


def _memo(test_id: UUID) -> str:
    return f"baseline:{test_id}"


def _conditions(query: ResultQuery) -> Iterator[sa.ColumnElement[bool]]:
    for name in ("test_id", "execution_id"):
        if value := getattr(query, name):
            yield _result[name] == value
    for name in ("batch_id", "variation_id", "status"):
        if value := getattr(query, name):
            yield _result.document[schemas.camel(name)].as_string() == str(value)


def _loaded(row: Row) -> Result:
    return schemas.load(Result, row.document, "The stored test run")
