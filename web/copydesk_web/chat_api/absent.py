"""Optional features that nothing here provides. Any route that is more exact takes the place of these."""

from dataclasses import dataclass
from typing import NoReturn

from flask import current_app, request

from copydesk_web.chat_api.errors import Refusal
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.documents import Json

routes = ChatRoutes("absent", __name__)


@dataclass(frozen=True)
class Feature:
    name: str
    route: str
    """Whatever answers a POST to it provides the feature."""
    code: str
    lack: str

    def capability(self) -> Json:
        endpoint, _ = current_app.url_map.bind(request.host).match(self.route, "POST")
        engine = endpoint.partition(".")[0]
        if engine == routes.name:
            return {"available": False, "engine": None, "detail": self.lack}
        return {"available": True, "engine": engine, "detail": None}

    def refuse(self) -> NoReturn:
        raise Refusal(501, self.code, self.lack)


TTS = Feature("tts", "/v1/audio/speech", "tts_unavailable", "This server has no plugin that speaks.")
VOICE = Feature(
    "voice", "/v1/voice/listen", "voice_unavailable", "This server has no plugin that recognises speech."
)
SIP = Feature("sip", "/v1/sip/call", "sip_disabled", "This server has no plugin for telephone calls.")
FEATURES = (TTS, VOICE, SIP)


@routes.route("/audio/<path:rest>", methods=["GET", "POST"])
def audio(rest: str) -> NoReturn:
    (VOICE if rest in ("transcriptions", "translations") else TTS).refuse()


@routes.route("/voice/<path:rest>", methods=["GET", "POST"])
def voice(rest: str) -> NoReturn:
    VOICE.refuse()


@routes.route("/sip/<path:rest>", methods=["GET", "POST"])
def sip(rest: str) -> NoReturn:
    SIP.refuse()
