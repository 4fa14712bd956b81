"""The telephone's routes on a site without its plugin. Any route that is more exact takes their place."""

from typing import NoReturn

from flask import current_app, request

from copydesk.channels import status
from copydesk.errors import NotFound
from copydesk_web.chat_api.errors import Refusal
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.context import site
from copydesk_web.documents import Json

_LACK = "This server has no plugin for telephone calls."
_LACKS = {status.OFF: "The telephone is switched off.", status.FAILED: "The telephone has failed."}

routes = ChatRoutes("absent", __name__)


def sip_capability() -> Json:
    """Whatever answers a request for a call provides the feature."""
    endpoint, _ = current_app.url_map.bind(request.host).match("/v1/sip/call", "POST")
    engine = endpoint.partition(".")[0]
    if engine == routes.name:
        return {"available": False, "engine": None, "detail": _LACK}
    lack = _LACKS.get(_phase())
    return {"available": lack is None, "engine": engine, "detail": lack}


def _phase() -> str:
    """Any user may know it. What went wrong is for admins."""
    if not (channel := site().registry.channels.get("sip")):
        return ""
    with site().database.read() as uow:
        return status.current(uow, channel).phase


@routes.route("/sip/<path:rest>", methods=["GET", "POST"])
def sip(rest: str) -> NoReturn:
    if "sip" in site().registry.routes:
        raise NotFound(f"The telephone has no route {request.method} {request.path[:100]}.")
    raise Refusal(501, "sip_disabled", _LACK)
