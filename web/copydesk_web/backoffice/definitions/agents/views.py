"""What a user can do with an agent, and the stream of a rehearsal."""

from typing import Any
from uuid import UUID

from flask import Blueprint, Response, render_template

from copydesk.agents.access import Place
from copydesk.conversations.replies import Notice
from copydesk.runs.workflow import scopes_of
from copydesk_web.backoffice.definitions.agents import places, tools
from copydesk_web.backoffice.definitions.agents.trying import pictures
from copydesk_web.backoffice.definitions.choices import workflow_named
from copydesk_web.backoffice.definitions.subject import subject_at
from copydesk_web.backoffice.forms.controls import Option
from copydesk_web.backoffice.forms.options import MAX_OPTIONS
from copydesk_web.backoffice.pages import may, query
from copydesk_web.backoffice.streaming import event_stream, last_event_id
from copydesk_web.context import actor, site

pages = Blueprint("agent_pages", __name__, url_prefix="/definitions/agent")

_FOR_TEMPLATES: dict[str, Any] = {
    "about_stray": tools.about_stray,
    "is_notice": lambda part: isinstance(part, Notice),
    "label_of": tools.tool_label,
    "scope_sentence": places.scope_sentence,
    "scope_title": tools.scope_title,
    "scopes_of": scopes_of,
    "tool_scopes": tools.tool_scopes,
    "workflow_named": workflow_named,
}
pages.record_once(lambda state: state.app.jinja_env.globals.update(agent_form=_FOR_TEMPLATES))


@pages.get("/<key>/access")
def access(key: str) -> str:
    subject, username = subject_at("agent", key), query("user")
    place = Place(
        surface_id=query("surface") or None,
        section=query("section") or None,
        entity_type=query("entityType") or None,
    )
    found = site().agents.access(actor(), key, place, username or None)
    users = site().accounts.users.listing(actor(), take=MAX_OPTIONS).items if may("administer") else []
    return render_template(
        "definitions/access.html",
        subject=subject,
        access=found,
        decisions={each.id: each for each in found.tools},
        username=username or actor().user.username,
        users=[Option(user.username, f"{user.username} ({user.role})") for user in users],
        places=places,
    )


@pages.get("/rehearsals/<uuid:run_id>/events")
def events(run_id: UUID) -> Response:
    return event_stream(pictures(run_id, last_event_id()))


@pages.post("/rehearsals/<uuid:run_id>/stop")
def stop(run_id: UUID) -> tuple[str, int]:
    site().runs.cancel(actor(), run_id)
    return "", 204
