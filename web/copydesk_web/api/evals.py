import json
from dataclasses import dataclass
from typing import Annotated, Any, Literal
from uuid import UUID

from flask import Response
from flask.typing import ResponseReturnValue
from marshmallow.validate import Length

from copydesk.accounts.actor import Right
from copydesk.describing import json_schema
from copydesk.errors import NotFound
from copydesk.evals.cases import EvalOptions
from copydesk.evals.comparison import RunComparison, VariationComparison, compare_runs, compare_variations
from copydesk.evals.grader import Grader
from copydesk.evals.metrics import Batch, Execution
from copydesk.evals.results import Result, ResultView
from copydesk.evals.store import ResultQuery
from copydesk.evals.transcript import Transcript
from copydesk.providers.profiles import Ids, Names
from copydesk.values import Listing
from copydesk.wording import suggestion
from copydesk_web.api.routing import Paging, Routes, is_for_umbraco
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

routes = Routes("test_runs", __name__, description="Running tests, and their results.", scopes=("admin",))


@dataclass(frozen=True, kw_only=True)
class _ByIds(EvalOptions):
    test_ids: Annotated[Ids, Length(min=1)]


@dataclass(frozen=True, kw_only=True)
class _ByTags(EvalOptions):
    tags: Annotated[Names, Length(min=1), "A test must have them all."]


@dataclass(frozen=True, kw_only=True)
class _Results(ResultQuery, Paging):
    pass


@dataclass(frozen=True, kw_only=True)
class _TwoRuns:
    baseline_test_run_id: UUID
    comparison_test_run_id: UUID


@dataclass(frozen=True, kw_only=True)
class _TwoVariations:
    execution_id: UUID
    source_variation_id: Annotated[UUID | None, "Without one, the test as it stands."] = None
    comparison_variation_id: UUID


@dataclass(frozen=True, kw_only=True)
class RunTranscript(Transcript):
    id: UUID


@dataclass(frozen=True, kw_only=True)
class GraderInfo:
    id: str
    name: str
    description: str
    type: Literal["CodeBased", "ModelBased"]
    config_schema: Annotated[dict[str, Any], "A JSON Schema."]


def _admins_only() -> None:
    """Before the body is read, so that nobody else is told what is wrong with it."""
    actor().require(Right.ADMINISTER)


def _as_umbraco_counts(response: Response) -> Response:
    """To Umbraco.AI's clients, `passAtK` is the share of runs that passed."""

    def respelled(part: Json) -> Json:
        return part | {"passAtK": part["passRate"]} if {"passAtK", "passRate"} <= part.keys() else part

    if is_for_umbraco() and response.status_code == 200:
        response.set_data(json.dumps(json.loads(response.get_data(), object_hook=respelled)))
    return response


routes.before_request(_admins_only)
routes.after_request(_as_umbraco_counts)


@routes.on("POST", "/tests/<key>/run")
@routes.body(EvalOptions)
@routes.gives(Execution)
def run(options: EvalOptions, key: str) -> Execution:
    """Run a test and its variations, and answer when all are graded. No content changes."""
    evals = site().evals
    (execution,) = evals.run(actor(), evals.select(actor(), [key]), options)
    return execution


@routes.on("POST", "/tests/run-batch")
@routes.body(_ByIds)
@routes.gives(Batch)
def run_batch(wanted: _ByIds) -> Batch:
    """Run several tests."""
    evals = site().evals
    return Batch.of(evals.run(actor(), evals.select(actor(), wanted.test_ids), wanted))


@routes.on("POST", "/tests/run-by-tags")
@routes.body(_ByTags)
@routes.gives(Batch)
def run_by_tags(wanted: _ByTags) -> Batch:
    """Run the active tests that have these tags."""
    evals = site().evals
    return Batch.of(evals.run(actor(), evals.select(actor(), tags=wanted.tags), wanted))


@routes.on("GET", "/test-runs")
@routes.query(_Results)
@routes.lists(ResultView)
def listing(wanted: _Results) -> Listing[Result]:
    """List results, newest first."""
    return site().evals.history.listing(actor(), wanted, wanted.skip, wanted.take)


@routes.on("GET", "/test-runs/<uuid:result_id>")
@routes.gives(Result)
def read(result_id: UUID) -> Result:
    """Read a result, with its transcript."""
    return site().evals.history.get(actor(), result_id)


@routes.on("GET", "/test-runs/<uuid:result_id>/transcript")
@routes.gives(RunTranscript)
def transcript(result_id: UUID) -> RunTranscript:
    """Read what was asked, called, edited and answered."""
    return RunTranscript(id=result_id, **vars(site().evals.history.get(actor(), result_id).transcript))


@routes.on("GET", "/test-runs/latest/<uuid:test_id>")
@routes.gives(ResultView)
def latest(test_id: UUID) -> Result:
    """Read the first result of a test's latest execution."""
    return site().evals.history.latest(actor(), test_id)


@routes.on("GET", "/test-runs/executions/<uuid:execution_id>")
@routes.gives(Execution)
def execution(execution_id: UUID) -> Execution:
    """Sum up an execution, against the baseline as it is now."""
    return site().evals.history.execution(actor(), execution_id)


@routes.on("POST", "/test-runs/baseline/<key>/<uuid:result_id>")
@routes.documents(204)
def set_baseline(key: str, result_id: UUID) -> ResponseReturnValue:
    """Make the execution of this run the test's baseline."""
    site().evals.history.set_baseline(actor(), key, result_id)
    return "", 204


@routes.on("POST", "/test-runs/compare")
@routes.body(_TwoRuns)
@routes.gives(RunComparison)
def compare(wanted: _TwoRuns) -> RunComparison:
    """Compare two runs, grader by grader."""
    history = site().evals.history
    return compare_runs(
        history.get(actor(), wanted.baseline_test_run_id), history.get(actor(), wanted.comparison_test_run_id)
    )


@routes.on("POST", "/test-runs/compare-variations")
@routes.body(_TwoVariations)
@routes.gives(VariationComparison)
def compare_within(wanted: _TwoVariations) -> VariationComparison:
    """Compare two variations of one execution."""
    found = site().evals.history.execution(actor(), wanted.execution_id)
    return compare_variations(found, wanted.source_variation_id, wanted.comparison_variation_id)


@routes.on("GET", "/test-graders")
@routes.gives(GraderInfo, many=True)
def graders() -> list[GraderInfo]:
    """List the graders that plugins offer."""
    return [_described(grader) for grader in site().evals.graders(actor())]


@routes.on("GET", "/test-graders/<grader_id>")
@routes.gives(GraderInfo)
def grader(grader_id: str) -> GraderInfo:
    """Describe one grader."""
    offered = {each.id.casefold(): each for each in site().evals.graders(actor())}
    if grader_id.casefold() not in offered:
        raise NotFound(f"There is no grader {grader_id[:100]!r}. {suggestion(grader_id[:100], offered)}")
    return _described(offered[grader_id.casefold()])


def _described(grader: Grader) -> GraderInfo:
    return GraderInfo(
        id=grader.id,
        name=grader.name,
        description=grader.description,
        type="ModelBased" if grader.uses_model else "CodeBased",
        config_schema=json_schema(grader.config),
    )
