"""The routes, over an engine that is scripted. The built-in one has its tests among the plugins'."""

import io
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from copydesk import Heard
from copydesk.accounts.token import NewToken
from copydesk.speech import wav
from copydesk.speech.audio import MAX_REQUESTS, MAX_REQUESTS_OF_A_USER
from support.services import until
from support.site import Desk
from support.speech import ScriptedSpeech, silence, tone

RECORDING = wav.write(tone(2).samples, 24_000)
ROUTES = {
    "/v1/audio/speech": "tts_unavailable",
    "/v1/audio/transcriptions": "voice_unavailable",
    "/v1/audio/translations": "voice_unavailable",
    "/v1/voice/listen": "voice_unavailable",
}


@pytest.fixture
def engine():
    return ScriptedSpeech()


@pytest.fixture
def site(tmp_path, engine):
    with Desk(tmp_path / "home", plugins=[engine]) as opened:
        yield opened


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def transcribe(client, **options):
    return client.audio.transcriptions.create(model="whisper-1", file=RECORDING, **options)


def test_a_sites_own_engine_speaks_and_is_reported(admin, engine):
    body = {"input": "<b>Ciao</b>", "voice": {"id": "plain"}, "speed": 0.25, "lang": "it-IT"}
    answer = admin.post("/v1/audio/speech", json=body)
    assert (answer.mimetype, wav.read(answer.data, 1)) == ("audio/wav", (tone(0.1).samples, 24_000))
    [asked] = engine.requests
    assert (asked.text, asked.voice, asked.speed, asked.language) == ("<b>Ciao</b>", "plain", 0.25, "it-IT")
    state = {"available": True, "engine": "scripted", "detail": None}
    assert admin.get("/v1/audio/voices").json == state | {
        "object": "list",
        "data": [{"id": "plain", "language": "en"}],
    }
    capabilities = admin.get("/v1/control").json["capabilities"]
    assert capabilities["tts"] == capabilities["voice"] == state


def test_an_engine_without_codecs_or_a_microphone_says_so(admin):
    answer = admin.post("/v1/audio/speech", json={"input": "Hello", "response_format": "mp3"})
    assert (answer.status_code, answer.json["error"]["code"]) == (501, "tts_unavailable")
    assert admin.post("/v1/voice/listen").json["error"]["code"] == "voice_unavailable"


def test_a_bad_request_names_its_parameter(admin, engine):
    for route, parameter, values in [
        ("audio/speech", "input", [None, " \n", "a" * 4097, 7]),
        ("audio/speech", "speed", [0, 0.24, 4.1, "fast", True]),
        ("audio/speech", "response_format", ["midi", 3]),
        ("audio/speech", "stream_format", ["sse"]),
        ("audio/speech", "lang", ["Italian", "../en"]),
        ("audio/speech", "voice", [["alloy"]]),
        ("voice/listen", "timeout_seconds", [0, 61, "soon"]),
    ]:
        for value in values:
            answer = admin.post(f"/v1/{route}", json={"input": "Hello", parameter: value})
            assert (answer.status_code, answer.json["error"]["param"]) == (400, parameter), value
    assert engine.requests == []


def test_a_transcript_comes_in_each_format(client, admin, engine):
    assert transcribe(client, language="en", prompt="Fish").text == "Fish & <chips>. Later."
    [asked] = engine.requests
    assert (asked.sound, asked.language, asked.prompt, asked.into_english) == (tone(2), "en", "Fish", False)
    assert transcribe(client, response_format="text") == "Fish & <chips>. Later.\n"
    assert transcribe(client, response_format="srt") == (
        "1\n00:00:00,000 --> 00:00:01,500\nFish & <chips>.\n\n2\n01:01:01,250 --> 01:01:02,000\nLater.\n\n"
    )
    assert transcribe(client, response_format="vtt").startswith(
        "WEBVTT\n\n00:00:00.000 --> 00:00:01.500\nFish &amp; &lt;chips&gt;.\n\n01:01:01.250"
    )
    verbose = transcribe(client, response_format="verbose_json", timestamp_granularities=["segment"])
    assert (verbose.duration, verbose.language, verbose.segments[1].start) == (2, "en", 3661.25)
    admin.post("/v1/audio/translations", data={"file": (io.BytesIO(RECORDING), "said.wav")})
    assert engine.requests[-1].into_english


def test_what_a_transcript_cannot_be_is_refused(client, admin):
    for parameter, value in {
        "response_format": "diarized_json",
        "timestamp_granularities": ["word"],
        "stream": True,
        "language": "English",
    }.items():
        with pytest.raises(openai.BadRequestError) as refusal:
            transcribe(client, **{parameter: value})
        assert refusal.value.param == parameter
    with pytest.raises(openai.BadRequestError, match="larger than 25 MB"):
        client.audio.transcriptions.create(model="whisper-1", file=bytes(26_000_000))
    with pytest.raises(openai.BadRequestError, match="Send a WAV"):
        client.audio.transcriptions.create(model="whisper-1", file=RECORDING[:30])
    assert "curl -F" in admin.post("/v1/audio/transcriptions", json={}).json["error"]["message"]


def test_every_route_needs_the_right_to_run(site, app, client_for):
    site.add_user("vera", "viewer")
    for client, status in ((client_for("vera"), 403), (app.test_client(), 401)):
        assert {client.post(route, json={"input": "Hello"}).status_code for route in ROUTES} == {status}
        assert client.get("/v1/audio/voices").status_code == status


def test_without_a_plugin_each_route_answers_501(site, admin):
    site.core.registry.speech.clear()
    for route, code in ROUTES.items():
        answer = admin.post(route)
        assert (answer.status_code, answer.json["error"]["code"]) == (501, code)
    state = {"available": False, "engine": None, "detail": "This server has no plugin for speech."}
    assert admin.get("/v1/audio/voices").json == state | {"object": "list", "data": []}
    assert admin.get("/v1/control").json["capabilities"]["voice"] == state


def test_only_an_admin_at_this_machine_opens_the_microphone(site, app, admin, client_for, engine):
    waits = []
    engine.record = lambda seconds, cancellation: waits.append(seconds) or tone(1)
    site.add_user("ann")
    narrow = site.core.accounts.tokens.create(site.admin, NewToken(scopes=["chat"])).secret
    assert client_for("ann").post("/v1/voice/listen").status_code == 403
    for options in [
        {"headers": {"Authorization": f"Bearer {narrow}"}},
        {"environ_overrides": {"REMOTE_ADDR": "192.0.2.7"}},
        {"headers": {"X-Forwarded-For": "127.0.0.1"}},
        {"headers": {"X-Forwarded-Proto": "https"}},
        {"headers": {"Forwarded": "for=192.0.2.7"}},
        {"headers": {"X-Real-IP": "192.0.2.7"}},
        {"headers": {"Host": "desk.example"}},
        {"headers": {"Host": "localhost.example:5290"}},
    ]:
        assert admin.post("/v1/voice/listen", **options).status_code == 403, options
    assert waits == []

    answer = admin.post("/v1/voice/listen", headers={"Host": "[::1]:5290"})
    assert answer.json == {"text": "Fish & <chips>. Later.", "lang": "en", "provider": "scripted"}
    admin.post("/v1/voice/listen", json={"timeout_seconds": 2, "lang": "de"})
    assert (waits, engine.requests[-1].language) == ([15, 2], "de")


@pytest.mark.parametrize("sound", [silence(0), tone(1)], ids=["nothing", "no words"])
def test_listening_in_vain_is_a_408(admin, engine, sound):
    engine.record = lambda seconds, cancellation: sound
    engine.heard = Heard("" if sound.samples else "Never asked", "")
    assert admin.post("/v1/voice/listen").status_code == 408


def test_a_flood_is_turned_away_and_its_places_come_back(site, client_for, engine):
    release = threading.Event()
    engine.meanwhile = lambda request: release.wait()
    for name in ("ann", "bob"):
        site.add_user(name)

    def speak(user):
        return client_for(user).post("/v1/audio/speech", json={"input": "Hello"})

    with ThreadPoolExecutor(MAX_REQUESTS) as pool:
        try:
            held = [pool.submit(speak, "ann") for _ in range(MAX_REQUESTS_OF_A_USER)]
            until(lambda: len(engine.requests) == len(held))
            assert speak("ann").headers["Retry-After"] == "2"
            held += [pool.submit(speak, "bob") for _ in range(MAX_REQUESTS - len(held))]
            until(lambda: len(engine.requests) == len(held))
            assert speak("admin").status_code == 429
        finally:
            release.set()
    assert {each.result().status_code for each in held} == {speak("ann").status_code} == {200}


def test_the_audit_log_has_each_use_without_its_words(site, admin, client):
    admin.post("/v1/audio/speech", json={"input": "Secret"})
    transcribe(client)
    admin.post("/v1/voice/listen")
    entries = site.audited("model")
    assert [(each.action, each.status, each.details) for each in entries] == [
        ("model.speak", "Succeeded", {"characters": 6}),
        ("model.hear", "Succeeded", {"seconds": 2}),
        ("model.listen", "Failed", {}),
    ]
    assert "Secret" not in repr(entries)
    assert "had text spoken by" in admin.get("/audit").text
