"""What the server can do, and steering a session."""

import sys

from flask import request

from copydesk.inquiries.sessions import MAX_FEATURES, SessionChange, SessionState
from copydesk.inquiries.switching import Choice
from copydesk_web.chat_api import absent, audio
from copydesk_web.chat_api.errors import bad
from copydesk_web.chat_api.parameters import Parameters
from copydesk_web.chat_api.routing import ChatRoutes
from copydesk_web.context import actor, site
from copydesk_web.documents import Json

routes = ChatRoutes("control", __name__)


@routes.get("/control")
def read() -> Json:
    session_id = request.args.get("session_id")
    return _document(site().inquiries.sessions.state(actor(), session_id) if session_id else None)


@routes.post("/control")
def steer() -> Json:
    body, sessions = Parameters.of_request(), site().inquiries.sessions
    session_id, change = body.optional("session_id", str), _change(body)
    if bool(session_id) == bool(body.optional("create", bool)):
        raise bad("session_id", 'Give either this or "create": true.')
    if not body.optional("close", bool):
        return _document(
            sessions.change(actor(), session_id, change) if session_id else sessions.create(actor(), change)
        )
    if not session_id or change != SessionChange():
        raise bad("close", "Give only a session_id with it.")
    sessions.close(actor(), session_id)
    return _document(None) | {"session_id": session_id, "closed": True}


def _change(body: Parameters) -> SessionChange:
    features = body.nested("features")
    if len(features.values) > MAX_FEATURES:
        raise bad("features", f"A session may have {MAX_FEATURES}.")
    return SessionChange(
        resets_history=bool(body.optional("reset_history", bool)),
        profile=body.optional("llm_provider", str),
        features={name: features.required(name, bool) for name in features.values},
    )


def _document(state: SessionState | None) -> Json:
    sessions = site().inquiries.sessions
    usual, choices = sessions.choices(actor())
    capabilities = {
        "platform": sys.platform,
        "default_provider": usual.alias if usual else None,
        "providers": [_provider(each) for each in choices],
        "tts": audio.capability(),
        "voice": audio.capability(),
        "sip": absent.sip_capability(),
        "sessions": sessions.count(actor()),
    }
    if state is None:
        return {"capabilities": capabilities}
    history = {"history_messages": state.messages, "history_tokens_estimate": state.tokens}
    return {
        "session_id": state.session.name,
        "features": state.session.features,
        "llm": _provider(state.model) | history,
        "capabilities": capabilities,
    }


def _provider(choice: Choice | None) -> Json:
    return {
        "provider": choice and choice.alias,
        "model_name": choice and choice.model_name,
        "protocol": choice and choice.protocol,
        "context_window": choice and choice.window,
        "interaction_mode": choice and ("API" if choice.calls_tools else "CLI"),
    }
