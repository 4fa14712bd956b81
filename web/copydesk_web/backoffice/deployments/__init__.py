"""Planning, applying and rolling back deployments."""

from flask import Blueprint, render_template

deployments = Blueprint("deployments", __name__)


@deployments.get("/deployments", endpoint="listing")
def _deployments_listing() -> str:
    return render_template("base.html")


BLUEPRINTS = (deployments,)
