import json
import time
import traceback

import pytest

from copydesk import ModelError
from copydesk.providers.provider import ConnectionSetup
from copydesk_plugins.remote_models.http import server as http_server
from copydesk_plugins.remote_models.openai import register_providers

KEY = "sk-very-secret"


@pytest.fixture
def models(server, tmp_path):
    [provider] = register_providers()
    settings = provider.settings(endpoint=f"{server.url}/v1/", api_key=KEY)
    return lambda: provider.list_models(ConnectionSetup(settings=settings, connection="lab", cache=tmp_path))


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"data": [{"id": "a"}, {"id": 1}, None, {"id": f"b-{KEY}"}]}, ["a", "b-[key]"]),
        ([{"id": "a"}], ["a"]),
        ({"data": []}, []),
        ({"object": "list", "data": None}, []),
    ],
)
def test_the_models_are_listed(server, models, document, expected):
    server.sends(json.dumps(document).encode())
    assert models() == expected
    [request] = server.requests
    assert (request.command, request.path) == ("GET", "/v1/models")
    assert request.headers["Authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("status", "body", "words"),
    [
        (401, f"Wrong key {KEY}", "Set apiKey"),
        (403, json.dumps({"error": {"message": f"{KEY} is barred"}}), "[key] is barred"),
        (404, "<html>", "usually ends in /v1"),
        (200, "<html>", "It sent a web page"),
        (200, json.dumps([{"error": {"message": "No credit"}}]), "No credit"),
        (503, "Busy", "Try again later"),
        (302, "Moved", "Redirects are not followed"),
    ],
)
def test_a_refusal_is_explained_without_the_key(server, models, status, body, words):
    server.sends(body.encode(), status=status, headers={"Location": f"{server.url}/?key={KEY}"})
    with pytest.raises(ModelError) as raised:
        models()
    assert words in raised.value.message
    assert KEY not in "".join(traceback.format_exception(raised.value))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("limit", "piece", "words"),
    [(("MOST_SECONDS", 0.2), b" ", "within 0.2 seconds"), (("MOST_BYTES", 5000), b" " * 4000, "5,000 bytes")],
)
def test_an_endless_answer_is_given_up(server, models, monkeypatch, limit, piece, words):
    def go_on(exchange):
        exchange.begin()
        for _ in range(6000):
            exchange.send(piece)
            time.sleep(0.01)

    monkeypatch.setattr(http_server, *limit)
    server.answer = go_on
    with pytest.raises(ModelError, match=words):
        models()
