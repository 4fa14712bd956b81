"""Moving definitions between sites."""

from flask import Response, current_app, request
from flask.typing import ResponseReturnValue

from copydesk import schemas
from copydesk.deployments.store import Deployment
from copydesk.values import Listing
from copydesk_deploy.plan import MAX_BYTES, DeployPlan, Export, Request, Rollback, Selection
from copydesk_web import documents
from copydesk_web.api.routing import Paging, Routes
from copydesk_web.context import deploys

routes = Routes(
    "deploy", __name__, description="Moving definitions between sites.", scopes=("deploy", "admin")
)

_PLAN = schemas.schema_for(DeployPlan)


def _admit() -> None:
    """Only those who may deploy can send more than other routes take."""
    deploys()
    request.max_content_length = 2 * MAX_BYTES  # Quoting a file in JSON can double it.


routes.before_request(_admit)


@routes.on("GET", "/deploy/export")
@routes.query(Selection)
@routes.gives(Export)
def export(selection: Selection) -> Export:
    """Export definitions as files."""
    return deploys().export(selection)


@routes.on("GET", "/deploy/schema")
@routes.documents(200, {"type": "object"})
def schema() -> Response:
    """Read the JSON Schema of artifacts, with the kinds that plugins add."""
    return current_app.response_class(deploys().schema(), mimetype="application/json")


@routes.on("POST", "/deploy/plan")
@routes.body(Request)
@routes.gives(DeployPlan)
def plan(wanted: Request) -> DeployPlan:
    """Say what applying these files would do. The answer is 200 even if they cannot be applied."""
    return deploys().plan(wanted)


@routes.on("POST", "/deploy/apply")
@routes.body(Request)
@routes.documents(200, _PLAN)
def apply(wanted: Request) -> ResponseReturnValue:
    """Apply files in one transaction. A refusal, 409 or 422, holds the plan too."""
    return _answer(deploys().apply(wanted))


@routes.on("POST", "/deploy/rollback/plan")
@routes.body(Rollback)
@routes.gives(DeployPlan)
def plan_rollback(wanted: Rollback) -> DeployPlan:
    """Say what a rollback would do."""
    return deploys().plan_rollback(wanted)


@routes.on("POST", "/deploy/rollback")
@routes.body(Rollback)
@routes.documents(200, _PLAN)
def roll_back(wanted: Rollback) -> ResponseReturnValue:
    """Reverse the last deployment that is in effect. A refusal, 409 or 422, holds the plan too."""
    return _answer(deploys().roll_back(wanted))


@routes.on("GET", "/deploy/history")
@routes.query(Paging)
@routes.lists(Deployment)
def history(paging: Paging) -> Listing[Deployment]:
    """List the applies that changed something, newest first."""
    return deploys().history(paging.skip, paging.take)


def _answer(plan: DeployPlan) -> ResponseReturnValue:
    answer = documents.attempted_deploy(plan)
    if plan.outcome == "applied":
        return answer
    return answer, answer["status"], {"Content-Type": "application/problem+json"}
