"""Usage, cost and budgets."""

from flask import Blueprint, render_template

usage = Blueprint("usage", __name__)


@usage.get("/usage", endpoint="charts")
def _usage_charts() -> str:
    return render_template("base.html")


@usage.get("/budgets", endpoint="budgets")
def _usage_budgets() -> str:
    return render_template("base.html")


BLUEPRINTS = (usage,)
