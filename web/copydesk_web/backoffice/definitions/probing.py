"""Asking a connection for its models, which also shows whether it works."""

from typing import Any

from flask import Blueprint, render_template

from copydesk.errors import CopydeskError, Forbidden, NotFound
from copydesk_web.backoffice.definitions.subject import subject_at
from copydesk_web.context import actor, site

pages = Blueprint("connection_pages", __name__, url_prefix="/definitions/connection/<key>")


@pages.app_template_global()
def pulls_models(provider_id: str) -> bool:
    provider = site().registry.providers.get(provider_id.casefold())
    return provider is not None and provider.pull_model is not None


@pages.post("/test")
def test(key: str) -> str:
    return render_template("definitions/probe.html", subject=subject_at("connection", key), probe=models(key))


@pages.get("/models")
def models(key: str) -> dict[str, Any]:
    try:
        return {"models": [each.name for each in site().probes.models(actor(), key)], "fault": None}
    except (Forbidden, NotFound):
        raise
    except CopydeskError as error:
        return {"models": [], "fault": error.message}
