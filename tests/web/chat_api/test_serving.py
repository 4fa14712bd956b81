"""What only a real server shows: clients that leave, overload, and stopping."""

import json
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest
import urllib3

from copydesk.cancellation import Cancellation
from copydesk_web.api.streams import MAX_STREAMS
from copydesk_web.chat_api import outlet
from support.chat_api import ask
from support.services import until


@pytest.fixture
def held(home, model_server):
    """A server whose model does not answer until this is set."""
    over = threading.Event()
    model_server.respond = lambda request: over.wait(120) and {"content": "At last."}
    home.set_up()
    home.server = home.serve()
    yield over
    over.set()


def connect(home):
    return openai.OpenAI(base_url=f"{home.origin}/v1", api_key=home.token, max_retries=0)


def begin(home, *, stream):
    body = json.dumps(
        {"model": "assistant", "stream": stream, "messages": [{"role": "user", "content": "Go"}]}
    )
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
    client = socket.create_connection(("127.0.0.1", home.port))
    client.sendall(f"{head}\r\nAuthorization: Bearer {home.token}\r\n\r\n{body}".encode())
    return client


def test_one_connection_serves_streams_errors_and_whole_replies_in_turn(home, held):
    held.set()
    with connect(home) as client:
        for _ in range(2):
            chunks = list(ask(client, "Go", stream=True))
            assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "At last."
            with pytest.raises(openai.NotFoundError):
                ask(client, "Go", model="nobody", stream=True)
            assert ask(client, "Go").choices[0].message.content == "At last."


def test_a_client_that_leaves_cancels_its_turn_and_the_call(home, held, model_server):
    with begin(home, stream=True), begin(home, stream=False):
        until(lambda: len(model_server.requests) == 2)
    assert [home.wait_for(run["id"])["status"] for run in home.api("GET", "runs")["items"]] == [
        "cancelled"
    ] * 2
    calls = home.api("GET", "audit-logs?kind=model")["items"]
    assert [(each["status"], each["inputTokens"] > 0) for each in calls] == [("Cancelled", True)] * 2


def test_overload_is_refused_while_pages_still_answer_and_places_come_back(home, held, model_server):
    clients = [begin(home, stream=number % 2 == 0) for number in range(MAX_STREAMS)]
    until(lambda: len(model_server.requests) == MAX_STREAMS, 120)
    with connect(home) as client:
        with pytest.raises(openai.InternalServerError) as refused:
            ask(client, "Go")
        assert (refused.value.status_code, refused.value.response.headers["Retry-After"]) == (503, "5")
        assert (
            urllib3.request(
                "GET", f"{home.origin}/runs", headers={"Authorization": f"Bearer {home.token}"}
            ).status
            == 200
        )
        for each in clients:
            each.close()
        until(lambda: home.api("GET", "runs?status=cancelled&take=0")["total"] == MAX_STREAMS, 120)
        held.set()
        assert ask(client, "Go").choices[0].message.content == "At last."


def test_a_server_that_stops_tells_its_clients_to_come_back(home, held, model_server):
    with connect(home) as client, ThreadPoolExecutor() as pool:
        asking = pool.submit(ask, client, "Go", stream=True)
        until(lambda: model_server.requests)
        home.server.send_signal(signal.SIGTERM)
        with pytest.raises(openai.APIError, match="The server is stopping"):
            list(asking.result())


def test_a_silent_stream_is_kept_alive_and_one_that_nobody_reads_is_given_up(monkeypatch):
    monkeypatch.setattr(outlet, "HEARTBEAT_SECONDS", -1)
    monkeypatch.setattr(outlet, "STALL_SECONDS", 1)
    ours, theirs = socket.socketpair()
    with ours, theirs:
        cancellation = Cancellation()
        stream = outlet.Outlet({"gunicorn.socket": ours}, lambda: ours.sendall, b"first", cancellation)
        stream.keep_alive()
        assert (theirs.recv(100), cancellation.requested) == (b"first:\n\n", False)
        stream.send(b"x" * 20_000_000)
        assert cancellation.requested
