from collections.abc import Collection, Iterator, Sequence
from uuid import UUID

import sqlalchemy as sa

from copydesk import schemas
from copydesk.evals.results import Result
from copydesk.evals.store import ResultQuery
from copydesk.values import Listing, now
from copydesk_persistence.store import Row, Store
from copydesk_persistence.tables.records import eval_results

_result = eval_results.c

_NEWEST = sa.select(_result.document).order_by(
    _result.created_at.desc(), _result.execution_id, _result.document["position"].as_integer()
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

    def remove(self, execution_ids: Collection[UUID]) -> None:
        self._delete(_result.execution_id, execution_ids)


def _conditions(query: ResultQuery) -> Iterator[sa.ColumnElement[bool]]:
    for name in ("test_id", "execution_id"):
        if value := getattr(query, name):
            yield _result[name] == value
    for name in ("batch_id", "variation_id", "status"):
        if value := getattr(query, name):
            yield _result.document[schemas.camel(name)].as_string() == str(value)


def _loaded(row: Row) -> Result:
    return schemas.load(Result, row.document, "The stored test run")
