from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from flask import Response, request
from marshmallow.validate import Length

from copydesk.budgets.budget import Limit
from copydesk.errors import InvalidInput
from copydesk.runs.estimate import Estimate
from copydesk.runs.run import Run, RunRequest, RunStatus, RunView, StepRecord, StepStatus
from copydesk.values import Listing
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.api.streams import event_stream
from copydesk_web.context import actor, site

routes = Routes(
    "runs", __name__, description="Starting, watching and steering runs.", scopes=("chat", "review")
)


@dataclass(frozen=True, kw_only=True)
class _Runs(Paging):
    status: RunStatus | None = None


@dataclass(frozen=True, kw_only=True)
class _Items(Paging):
    status: StepStatus | None = None


@dataclass(frozen=True, kw_only=True)
class Answer:
    answer: Annotated[str, Length(max=100_000)]
    name: Annotated[
        str | None, "The question's name. With it, answering twice is harmless. An approval needs it."
    ] = None


@dataclass(frozen=True, kw_only=True)
class Resumption:
    budget: Annotated[Limit | None, "Replaces the run's own. What it has spent so far counts."] = None


@routes.on("GET", "/runs")
@routes.query(_Runs)
@routes.lists(RunView)
def listing(wanted: _Runs) -> Listing[Run]:
    """List your runs, newest first. An admin sees everyone's."""
    return site().runs.listing(actor(), wanted.skip, wanted.take, wanted.status)


@routes.on("POST", "/runs")
@routes.body(RunRequest)
@routes.gives(RunView, 202)
def start(wanted: RunRequest) -> Run:
    """Start a run."""
    return site().runs.start(actor(), wanted)


@routes.on("POST", "/runs/estimate")
@routes.body(RunRequest)
@routes.gives(Estimate)
def estimate(wanted: RunRequest) -> Estimate:
    """Count the pages and estimate the tokens, cost and time of a run, without starting it."""
    return site().runs.estimate(actor(), wanted)


@routes.on("GET", "/runs/<uuid:run_id>")
@routes.gives(RunView)
def read(run_id: UUID) -> Run:
    """Read a run."""
    return site().runs.get(actor(), run_id)


@routes.on("GET", "/runs/<uuid:run_id>/items")
@routes.query(_Items)
@routes.lists(StepRecord)
def items(wanted: _Items, run_id: UUID) -> Listing[StepRecord]:
    """List how each finished item ended, with its reason and notes."""
    return site().runs.items(actor(), run_id, wanted.status, None, wanted.skip, wanted.take)


@routes.on("GET", "/runs/<uuid:run_id>/events")
@routes.streams()
def events(run_id: UUID) -> Response:
    """Stream server-sent events until the run ends or waits. Resume with `Last-Event-ID`."""
    last = request.headers.get("Last-Event-ID") or "0"
    if not (last.isdecimal() and len(last) < 10):
        raise InvalidInput("Last-Event-ID must be the id of one of this run's events.")
    return event_stream(site().runs.follow(actor(), run_id, int(last)))


@routes.on("POST", "/runs/<uuid:run_id>/rest")
@routes.gives(RunView, 202)
def rest(run_id: UUID) -> Run:
    """Run the pages that a completed trial left, into its change set. Repeating this gives the same run."""
    return site().runs.start_rest(actor(), run_id)


@routes.on("POST", "/runs/<uuid:run_id>/cancel")
@routes.gives(RunView)
def cancel(run_id: UUID) -> Run:
    """Stop a run. What its finished items staged stays for review."""
    return site().runs.cancel(actor(), run_id)


@routes.on("POST", "/runs/<uuid:run_id>/answer")
@routes.body(Answer)
@routes.gives(RunView)
def answer(given: Answer, run_id: UUID) -> Run:
    """Answer the question that a run waits on. An approval takes `approve` or `deny`."""
    return site().runs.answer(actor(), run_id, given.answer, given.name)


@routes.on("POST", "/runs/<uuid:run_id>/resume")
@routes.body(Resumption)
@routes.gives(RunView, 202)
def resume(given: Resumption, run_id: UUID) -> Run:
    """Go on with a run that a spent budget has paused."""
    return site().runs.resume(actor(), run_id, given.budget)


@routes.on("POST", "/runs/<uuid:run_id>/retry")
@routes.gives(RunView, 202)
def retry(run_id: UUID) -> Run:
    """Do the items that failed or were never reached."""
    return site().runs.retry(actor(), run_id)
