"""The blueprint, and what its views and templates share."""

from typing import Any
from uuid import UUID

from flask import Blueprint, redirect, url_for
from werkzeug.wrappers import Response

from copydesk_plugins.teams.sessions.office import Office
from copydesk_web import kit

pages = Blueprint("teams", __name__, template_folder="templates", static_folder="static")


def office() -> Office:
    return Office(kit.workbench())


def back_to(session_id: UUID, anchor: str | None = None) -> Response:
    return redirect(url_for(".session", session_id=session_id, _anchor=anchor), 303)


@pages.context_processor
def _helpers() -> dict[str, Any]:
    return {"saved_prompts": lambda of_type: office().prompts(of_type)}
