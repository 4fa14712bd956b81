"""What has been deployed here, and what has been edited since."""

from flask import render_template

from copydesk_web.backoffice.deployments.blueprint import pages, tray
from copydesk_web.backoffice.pages import paging
from copydesk_web.context import deploys


@pages.get("")
def listing() -> str:
    page = paging(20)
    history = deploys().history(page.skip, page.take)
    return render_template(
        "deployments/history.html",
        history=history,
        page=page,
        reversible=deploys().last_in_effect(),
        waits=not tray().is_empty(),
    )


@pages.get("/drift")
def drift() -> str:
    found, has_history = deploys().drift(), deploys().history(0, 0).total > 0
    return render_template("deployments/drift.html", drift=found, has_history=has_history, page=paging())
