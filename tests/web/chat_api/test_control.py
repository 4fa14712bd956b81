import sys
from uuid import UUID

import openai
import pytest
from flask import Blueprint

from support.chat_api import ask
from support.sessions import control, ended, state


@pytest.fixture
def without_telephone(site):
    del site.core.registry.routes["sip"], site.core.registry.channels["sip"]


@pytest.mark.usefixtures("without_telephone")
def test_it_reports_what_the_server_can_do(client):
    capabilities = client.get("/control", cast_to=object)["capabilities"]
    assert (capabilities["platform"], capabilities["default_provider"]) == (sys.platform, "default")
    assert capabilities["providers"] == [
        {
            "provider": "default",
            "model_name": "script",
            "protocol": "scripted",
            "context_window": None,
            "interaction_mode": "API",
        }
    ]
    assert [capabilities[name]["available"] for name in ("tts", "voice", "sip")] == [True, True, False]
    assert capabilities["sessions"] == 0


def test_it_reports_a_sessions_state(site, client):
    session = control(client, create=True, features={"tts": True})["session_id"]
    site.model.script("12345678")
    ask(client, "1234", extra_body={"session_id": session})
    found = state(client, session)
    assert found["features"] == {"memory": True, "tts": True}
    assert (found["llm"]["history_messages"], found["llm"]["history_tokens_estimate"]) == (2, 3)
    assert control(client, session_id=session, features={"tts": False})["features"]["tts"] is False


def test_without_memory_a_turn_recalls_nothing_and_its_conversation_is_not_announced(site, client):
    session = control(client, create=True, features={"memory": False})["session_id"]
    site.model.script("Noted.")
    reply = ask(client, "Off the record", extra_body={"session_id": session})
    assert not site.core.runs.get(site.admin, UUID(reply.run_id)).turn.uses_memory
    assert control(client, session_id=session, close=True)["closed"]
    assert ended(site) == []


@pytest.mark.parametrize(
    ("body", "parameter"),
    [
        ({}, "session_id"),
        ({"create": True, "session_id": "sess-1"}, "session_id"),
        ({"create": "yes"}, "create"),
        ({"create": True, "close": True}, "close"),
        ({"create": True, "features": ["memory"]}, "features"),
        ({"create": True, "features": {"memory": "off"}}, "features.memory"),
        ({"create": True, "features": {"Memory": False}}, "features"),
        ({"create": True, "features": {"a" * 41: True}}, "features"),
        ({"create": True, "features": {f"flag{n}": True for n in range(32)}}, "features"),
    ],
)
def test_a_bad_request_names_its_parameter(client, body, parameter):
    with pytest.raises(openai.BadRequestError) as refusal:
        control(client, **body)
    assert refusal.value.param == parameter


def test_a_viewer_cannot_begin_a_session(site, openai_for):
    site.add_user("vera", "viewer")
    with pytest.raises(openai.PermissionDeniedError):
        control(openai_for("vera"), create=True)


@pytest.mark.parametrize(
    ("route", "code"),
    [
        ("GET /v1/sip/status", "sip_disabled"),
        ("POST /v1/sip/config/reload", "sip_disabled"),
    ],
)
@pytest.mark.usefixtures("without_telephone")
def test_a_missing_feature_answers_501(api, route, code):
    assert api(*route.split(), status=501)["error"]["code"] == code


def test_the_telephone_is_available_once_it_is_switched_on(site, client):
    def capability():
        return client.get("/control", cast_to=object)["capabilities"]["sip"]

    assert capability() == {"available": False, "engine": "sip", "detail": "The telephone is switched off."}
    site.core.workbench(site.admin).channel("sip").configure({"enabled": True})
    assert capability() == {"available": True, "engine": "sip", "detail": None}
    with pytest.raises(openai.NotFoundError, match="no route GET /v1/sip/call"):
        client.get("/sip/call", cast_to=object)


@pytest.mark.usefixtures("without_telephone")
def test_a_route_that_provides_a_feature_takes_over_and_is_reported(app, client):
    dialler = Blueprint("dialler", __name__)
    dialler.post("/v1/sip/call", endpoint="call")(lambda: {"ringing": True})
    app.register_blueprint(dialler)
    assert client.post("/sip/call", cast_to=object) == {"ringing": True}
    capabilities = client.get("/control", cast_to=object)["capabilities"]
    assert capabilities["sip"] == {"available": True, "engine": "dialler", "detail": None}
