"""Running an agent over many pages."""

from flask import Blueprint

from copydesk_web.backoffice.jobs import starting, watching

jobs = Blueprint("jobs", __name__, url_prefix="/jobs")
jobs.get("")(watching.listing)
jobs.route("/new", methods=["GET", "POST"])(starting.new)
jobs.post("/estimate")(starting.estimate)
jobs.route("/<uuid:run_id>", methods=["GET", "POST"])(watching.job)
jobs.get("/<uuid:run_id>/events")(watching.events)
jobs.get("/<uuid:run_id>/findings.csv")(watching.findings)
jobs.get("/<uuid:run_id>/rest")(starting.estimate_rest)
jobs.post("/<uuid:run_id>/rest")(starting.rest)
jobs.post("/<uuid:run_id>/retry")(watching.retry)
jobs.post("/<uuid:run_id>/cancel")(watching.cancel)

BLUEPRINTS = (jobs,)
