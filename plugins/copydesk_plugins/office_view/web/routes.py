"""The page, at its own address and among the apps, and the routes that others have fixed."""

import contextlib

from flask import Blueprint, Response, render_template, request

from copydesk import Forbidden, InvalidInput, from_json
from copydesk_plugins.office_view.visitors import PostedEvent, Visitors
from copydesk_web import kit

MAX_EVENTS = 100

pages = Blueprint("office_view", __name__, template_folder="templates", static_folder="static")
fixed = Blueprint("office_view", __name__)


@pages.get("/")
@fixed.get("/OfficeManager")
def office() -> str:
    agents = []
    with contextlib.suppress(Forbidden):
        agents = kit.workbench().agents()
    return render_template("office_view/office.html", agents=agents)


@fixed.route("/ws/office", websocket=True)
def socket() -> Response:
    from .visit import Visit

    return kit.websocket(lambda opened: Visit(opened).serve())


@fixed.post("/v1/office/events")
def take_events() -> dict[str, int]:
    sent = request.get_json(force=True, silent=True)
    events = sent if isinstance(sent, list) else [sent]
    if len(events) > MAX_EVENTS or not all(isinstance(each, dict) for each in events):
        raise InvalidInput(f"Send an event as a JSON object, or a list of up to {MAX_EVENTS}.")
    bench = kit.workbench()
    with bench.together():
        for each in events:
            Visitors(bench).take(from_json(PostedEvent, each, "The event"))
    return {"accepted": len(events)}
