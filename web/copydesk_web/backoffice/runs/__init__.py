"""Runs, and the audit log."""

from flask import Blueprint, render_template

run_pages = Blueprint("run_pages", __name__)


@run_pages.get("/runs", endpoint="listing")
def _run_pages_listing() -> str:
    return render_template("base.html")


@run_pages.get("/runs/<uuid:run_id>", endpoint="run")
def _run_pages_run(run_id: object) -> str:
    return render_template("base.html")


audit_pages = Blueprint("audit_pages", __name__)


@audit_pages.get("/audit", endpoint="listing")
def _audit_pages_listing() -> str:
    return render_template("base.html")


BLUEPRINTS = (
    run_pages,
    audit_pages,
)
