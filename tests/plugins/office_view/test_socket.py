import json
import signal
import threading

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from copydesk_web import sockets
from copydesk_web.api import streams


def closing_code(office):
    with pytest.raises(ConnectionClosed) as closed:
        office.next("never")
    return closed.value.rcvd.code


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "[" * 100_000,
        '{"type": "dance"}',
        '{"type": "close", "empId": 7}',
        '{"type": "chat_send", "empId": "\\u0000"}',
    ],
    ids=range(6),
)
def test_a_bad_frame_is_answered_and_the_socket_goes_on(look_on, text):
    office = look_on()
    office.socket.send(text)
    assert office.next("error")["message"]
    assert office.afresh() == []


@pytest.mark.parametrize(
    ("message", "code"), [(b"bytes", 1003), ("x" * 1_000_001, 1009)], ids=["bytes", "huge"]
)
def test_what_it_cannot_take_closes_it_and_frees_its_place(look_on, monkeypatch, message, code):
    monkeypatch.setattr(streams, "_places", places := threading.Semaphore(1))
    office = look_on()
    with pytest.raises(InvalidStatus, match="503"):
        look_on()
    office.socket.send(message)
    assert closing_code(office) == code
    assert places.acquire(timeout=60)


def test_a_narrowed_token_needs_the_scope_chat(look_on):
    with pytest.raises(InvalidStatus, match="403"):
        look_on(scopes=["content", "review", "deploy", "admin"])


def test_a_revoked_token_is_shut_out(site, look_on, monkeypatch):
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 3600)
    talking, silent = look_on(), look_on()
    for each in (talking, silent):
        site.core.accounts.tokens.revoke(site.admin, each.token.id)

    talking.send("chat_send", talking.find(kind="idle"), prompt="Hi")
    assert (closing_code(talking), site.core.runs.listing(site.admin).total) == (1008, 0)
    monkeypatch.setattr(sockets, "HEARTBEAT_SECONDS", 0)
    assert closing_code(silent) == 1008


def test_a_cookie_counts_only_from_the_sites_own_pages(site, app, address):
    browser = app.test_client()
    browser.get(f"/sign-in/{site.core.accounts.create_sign_in_link(site.admin, 'admin')}")
    cookie = browser.get_cookie(app.config["SESSION_COOKIE_NAME"])

    def status(**headers):
        try:
            with connect(f"ws://{address}/ws/office", additional_headers=headers, proxy=None) as opened:
                return json.loads(opened.recv(60))["type"]
        except InvalidStatus as refusal:
            return refusal.response.status_code

    signed_in = {"Cookie": f"{cookie.key}={cookie.value}"}
    assert status(**signed_in, Origin=f"http://{address}") == "snapshot"
    assert [status(**signed_in, Origin="http://elsewhere.test"), status(**signed_in), status()] == [
        403,
        403,
        401,
    ]


def test_a_real_server_shows_another_processs_run_and_stops_promptly(home):
    home.set_up()
    server = home.serve()
    headers = {"Authorization": f"Bearer {home.token}"}
    with connect(f"ws://127.0.0.1:{home.port}/ws/office", additional_headers=headers, proxy=None) as opened:
        assert json.loads(opened.recv(60))["type"] == "snapshot"
        home.cli("run", "assistant", "Hello from afar")
        assert json.loads(opened.recv(60))["title"] == "Hello from afar"

        server.send_signal(signal.SIGTERM)
        list(opened)
        assert opened.close_code == 1001
    assert server.wait(60) == 0
    assert "Traceback" not in server.log.read_text()
