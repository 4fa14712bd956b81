"""Usage, cost and budgets."""

from flask import Blueprint

from copydesk_web.backoffice.usage import budgets, reports

pages = Blueprint("usage", __name__)
pages.get("/usage")(reports.charts)
pages.get("/budgets")(budgets.budgets)
pages.route("/budgets/defaults", methods=["GET", "POST"])(budgets.defaults)
pages.route("/budgets/agent", methods=["GET", "POST"])(budgets.agent)

BLUEPRINTS = (pages,)
