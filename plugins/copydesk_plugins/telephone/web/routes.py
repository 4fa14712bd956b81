"""Managing the telephone over HTTP. The channel's desk admits only admins."""

from typing import Any

from flask import Blueprint, request

from copydesk import ChannelDesk, InvalidInput
from copydesk_web import kit

Json = dict[str, Any]

routes = Blueprint("sip", __name__, url_prefix="/v1/sip")


@routes.get("/status")
def status() -> Json:
    desk = _desk()
    settings = desk.settings()
    idle = {"listening": None, "registered": False, "call": None, "lastCall": ""}
    return idle | desk.status() | {key: settings[key] for key in ("answering", "answerMode")}


@routes.get("/config")
def config() -> Json:
    return _desk().settings()


@routes.post("/config")
def configure() -> Json:
    desk = _desk()
    key = _given("key", str, "the name of a setting")
    desk.configure({key: _given("value", object, "its value, or null for its default")})
    return desk.settings()


@routes.post("/config/reload")
def reload() -> Json:
    _desk().reload()
    return status()


@routes.post("/call")
def call() -> Json:
    desk = _desk()
    return desk.order("call", _given("uri", str, "a number or a SIP URI") if _is_on(desk) else "")


@routes.post("/hangup")
def hang_up() -> Json:
    return _desk().order("hangup")


@routes.post("/answer")
def answer() -> Json:
    _desk().configure({"answering": _given("on", bool, "true or false")})
    return status()


def _desk() -> ChannelDesk:
    return kit.workbench().channel("sip")


def _is_on(desk: ChannelDesk) -> bool:
    """If not, that is the fault to report, whatever the body holds."""
    return bool(desk.status()["enabled"])


def _given(name: str, kind: type, what: str) -> Any:
    try:
        body = request.get_json(force=True, silent=True)
    except RecursionError:
        body = None
    if isinstance(body, dict) and name in body and isinstance(body[name], kind):
        return body[name]
    raise InvalidInput(f"Send a JSON object whose `{name}` is {what}.", errors={name: [f"Give {what}."]})
