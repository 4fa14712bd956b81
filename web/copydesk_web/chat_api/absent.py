"""The telephone's routes on a site without its plugin. Any route that is more exact takes their place."""

from typing import NoReturn

from flask import current_app, request

from copydesk_web.chat_api.errors import Refusal
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.documents import Json

_LACK = "This server has no plugin for telephone calls."

routes = ChatRoutes("absent", __name__)


def sip_capability() -> Json:
    """Whatever answers a request for a call provides the feature."""
    endpoint, _ = current_app.url_map.bind(request.host).match("/v1/sip/call", "POST")
    engine = endpoint.partition(".")[0]
    if engine == routes.name:
        return {"available": False, "engine": None, "detail": _LACK}
    return {"available": True, "engine": engine, "detail": None}


@routes.route("/sip/<path:rest>", methods=["GET", "POST"])
def sip(rest: str) -> NoReturn:
    raise Refusal(501, "sip_disabled", _LACK)
