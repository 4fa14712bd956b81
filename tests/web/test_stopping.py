"""Each WSGI server for real: serving, and every way of stopping."""

import json
import os
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import openai
import psutil
import pytest
import urllib3

from copydesk.config import Config
from copydesk.errors import CopydeskError
from copydesk_web.server import web_server
from support.chat_api import ask
from support.services import until

LONGER_THAN_ANY_TEST = "3600"


@pytest.fixture(params=["gunicorn", "waitress"])
def served(request, home, model_server):
    """A home with a long grace. Its model answers "Hold" only once `released` is set."""

    def respond(asked):
        if asked["messages"][-1]["content"] == "Hold":
            home.released.wait(120)
        return {"content": "At last."}

    model_server.respond, home.released = respond, Event()
    home.env |= {"COPYDESK_WEB_SERVER": request.param, "COPYDESK_DRAIN_SECONDS": LONGER_THAN_ANY_TEST}
    home.set_up()
    yield home
    home.released.set()


def stream(home, prompt):
    with openai.OpenAI(base_url=f"{home.origin}/v1", api_key=home.token, max_retries=0) as client:
        return "".join(chunk.choices[0].delta.content or "" for chunk in ask(client, prompt, stream=True))


def send(home, method, path, body=None, **options):
    headers = {"Authorization": f"Bearer {home.token}", "Connection": "close"}
    return urllib3.request(
        method, home.origin + path, json=body, headers=headers, retries=False, timeout=60, **options
    )


def is_refused(home):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", home.port)) != 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_it_serves_and_on_sigterm_finishes_what_is_under_way(served, model_server):
    server = served.serve()
    page = send(served, "GET", "/runs")
    assert (page.status, served.env["COPYDESK_WEB_SERVER"] in page.headers["Server"]) == (200, True)
    assert stream(served, "Go") == "At last."

    held = {"messages": [{"role": "user", "content": "Hold"}]}
    for path in "/v1/chat/completions", "/api/v1/agents/assistant/run":
        model_server.requests.clear()
        body = json.dumps(held | ({"model": "assistant", "stream": True} if "chat" in path else {}))
        with socket.create_connection(("127.0.0.1", served.port)) as leaving:
            leaving.sendall(
                f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {served.token}\r\n"
                f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            until(lambda: model_server.requests)
    until(lambda: served.api("GET", "runs?status=cancelled")["total"] == 2)

    model_server.requests.clear()
    with ThreadPoolExecutor() as pool:
        streamed = pool.submit(stream, served, "Hold")
        whole = pool.submit(send, served, "POST", "/api/v1/agents/assistant/run", held)
        run_id = served.api("POST", "runs", {"agent": "assistant", "prompt": "Hold"})["id"]
        events = send(served, "GET", f"/api/v1/runs/{run_id}/events", preload_content=False)
        until(lambda: len(model_server.requests) == 3)

        server.terminate()
        assert b"id: 1\n" in events.read()
        until(lambda: is_refused(served))
        assert (streamed.done(), whole.done(), server.poll()) == (False, False, None)
        served.released.set()
        assert (streamed.result(), b"At last." in whole.result().data) == ("At last.", True)
    assert (server.wait(60), "Traceback" in server.log.read_text()) == (0, False)
    assert json.loads(served.cli("runs", "show", run_id, "--json").stdout)["status"] == "completed"


def test_a_turn_is_cancelled_by_ctrl_c_by_the_end_of_the_grace_and_by_the_masters_death(served, model_server):
    def stop_during_a_turn(stop):
        model_server.requests.clear()
        server = served.serve()
        process = psutil.Process(server.pid)
        family = process.children(recursive=True)
        with ThreadPoolExecutor() as pool:
            asking = pool.submit(stream, served, "Hold")
            until(lambda: model_server.requests)
            stop(server)
            with pytest.raises(openai.APIError, match="The server is stopping"):
                asking.result(60)
        until(lambda: all(map(has_ended, [*family, process])))
        assert (is_refused(served), "Traceback" in server.log.read_text()) == (True, False)
        return server.wait(60)

    assert stop_during_a_turn(lambda server: os.killpg(server.pid, signal.SIGINT)) == 0
    if served.env["COPYDESK_WEB_SERVER"] == "gunicorn":
        stop_during_a_turn(lambda server: server.kill())
    served.env["COPYDESK_DRAIN_SECONDS"] = "1"
    assert stop_during_a_turn(lambda server: server.terminate()) == 0


def test_a_server_that_stops_takes_no_new_turn(app, client_for):
    app.config["IS_SERVING"] = lambda: False
    body = {"messages": [{"role": "user", "content": "Go"}]}
    answer = client_for("admin").post("/api/v1/agents/assistant/run", json=body)
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")


def test_waitress_serves_where_gunicorn_is_missing(tmp_path, monkeypatch):
    assert web_server(Config(home=tmp_path)) == "gunicorn"
    monkeypatch.setitem(sys.modules, "gunicorn", None)
    assert web_server(Config(home=tmp_path)) == "waitress"
    for name, message in ("gunicorn", "pip install gunicorn"), ("nginx", "must be gunicorn or waitress"):
        with pytest.raises(CopydeskError, match=message):
            web_server(Config(home=tmp_path, web_server=name))
