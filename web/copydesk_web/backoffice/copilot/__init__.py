"""The copilot, beside any page and on its own."""

from flask import Blueprint, render_template

copilot = Blueprint("copilot", __name__)


@copilot.get("/copilot", endpoint="page")
def _copilot_page() -> str:
    return render_template("base.html")


BLUEPRINTS = (copilot,)
