"""Running an agent over many pages."""

from flask import Blueprint, render_template

jobs = Blueprint("jobs", __name__)


@jobs.get("/jobs", endpoint="listing")
def _jobs_listing() -> str:
    return render_template("base.html")


@jobs.get("/jobs/new", endpoint="new")
def _jobs_new() -> str:
    return render_template("base.html")


@jobs.get("/jobs/<uuid:run_id>", endpoint="job")
def _jobs_job(run_id: object) -> str:
    return render_template("base.html")


BLUEPRINTS = (jobs,)
