"""Two real servers on one PostgreSQL database and one home. What begins on one goes on at the other."""

import contextlib
import json
import queue
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import pytest
import urllib3

from support.model_server import ModelServer, obey, order
from support.processes import Home
from support.services import free_port, until

PLUGIN = '''
from pathlib import Path

from copydesk import hookimpl, tool


@tool(system=True, destructive=True)
def ring(bell: str) -> str:
    """Ring a bell."""
    with Path(__file__).with_name(f"{bell}.txt").open("a") as rung:
        rung.write("ding")
    return "Rung."


@hookimpl
def register_tools():
    return [ring]
'''
HOLD = "Hold on"


@dataclass(frozen=True)
class Server:
    origin: str
    token: str

    def send(self, method, path, body=None, headers=(), **options):
        url = self.origin + (path if path.startswith("/") else f"/api/v1/{path}")
        headers = {"Authorization": f"Bearer {self.token}", "Connection": "close", **dict(headers)}
        return urllib3.request(method, url, json=body, headers=headers, timeout=60, retries=False, **options)

    def api(self, method, path, body=None, **options):
        answer = self.send(method, path, body, **options)
        assert answer.status < 300, answer.data
        return json.loads(answer.data or "null")

    def chat(self, text, model="assistant", **more):
        body = {"model": model, "messages": [{"role": "user", "content": text}], **more}
        return self.send("POST", "/v1/chat/completions", body)

    def start(self, prompt):
        return self.api("POST", "runs", {"agent": "assistant", "prompt": prompt})["id"]

    def reaches(self, run_id, status):
        return until(lambda: (run := self.api("GET", f"runs/{run_id}"))["status"] == status and run)

    def latest_run(self):
        return self.api("GET", "runs")["items"][0]["id"]


def events_in(lines):
    fields = {}
    for line in (each.decode().strip() for each in lines):
        name, _, value = line.partition(": ")
        fields[name] = value
        if not line:
            if "data" in fields:
                yield fields.get("id"), json.loads(fields["data"])
            fields = {}


def told(model):
    return json.dumps(model.requests[-1]["messages"])


@pytest.fixture(scope="module")
def model():
    """It keeps back its answer to `HOLD`, and puts what lets it go in `held`."""

    def respond(request):
        if request["messages"][-1]["content"] == HOLD:
            server.held.put(go := threading.Event())
            go.wait(120)
        return obey(request)

    with ModelServer() as server:
        server.respond, server.held = respond, queue.SimpleQueue()
        yield server


@contextlib.contextmanager
def holding(model):
    go = model.held.get(timeout=60)
    try:
        yield
    finally:
        go.set()


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory, postgres_server, model):
    name = f"test_{uuid.uuid4().hex}"
    with Home(tmp_path_factory.mktemp("two") / "home", model.url) as home:
        home.env |= {
            "COPYDESK_DATABASE_URL": postgres_server.new_database(name),
            "COPYDESK_TAKEOVER_SECONDS": "60",
        }
        home.set_up(plugin=PLUGIN)
        yield home
    postgres_server.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(scope="module")
def servers(shared_home):
    started = []
    for _ in range(2):
        shared_home.port = free_port()
        shared_home.serve()
        started.append(Server(f"http://127.0.0.1:{shared_home.port}", shared_home.token))
    return started


def add_agent(server, alias, url, limits):
    """With a connection of its own, so that its limits touch no other test."""
    usual = server.api("GET", "profiles/default")
    named = {"alias": alias, "name": alias}
    provider = {"providerId": usual["model"]["providerId"], "settings": {"endpoint": url}}
    connection = server.api("POST", "connections", named | provider | {"limits": limits})
    profile = named | {"capability": "Chat", "connectionId": connection, "model": usual["model"]}
    server.api("POST", "agents", named | {"profileId": server.api("POST", "profiles", profile)})


def test_events_are_followed_on_one_and_resumed_on_the_other(servers, model):
    a, b = servers
    run_id = a.start(HOLD)
    with holding(model):
        stream = b.send("GET", f"runs/{run_id}/events", preload_content=False)
        live = events_in(iter(lambda: b"".join(_line_of(stream)), b""))
        first = next(live)
    whole = [first, *live]
    assert whole[-1][1]["type"] == "run.completed"
    assert HOLD in json.dumps(whole)
    for server in servers:
        rest = server.send("GET", f"runs/{run_id}/events", headers={"Last-Event-ID": first[0]})
        assert list(events_in(rest.data.splitlines())) == whole[1:]


def _line_of(stream):
    """urllib3's own lines wait for a full buffer."""
    while byte := stream.read1(1):
        yield byte
        if byte == b"\n":
            return


def test_a_run_and_a_chat_are_cancelled_from_the_other(servers, model):
    a, b = servers
    run_id = a.start(HOLD)
    with holding(model):
        b.api("POST", f"runs/{run_id}/cancel")
        a.reaches(run_id, "cancelled")
    with ThreadPoolExecutor(1) as pool:
        chat = pool.submit(a.chat, HOLD)
        with holding(model):
            b.api("POST", f"runs/{b.latest_run()}/cancel")
            assert chat.result(60).json()["error"]["code"] == "cancelled"


def test_an_mcp_call_is_cancelled_from_the_other(servers, model):
    a, b = servers
    call = {"method": "tools/call", "params": {"name": "agent_run", "arguments": {"prompt": HOLD}}}
    word = {"method": "notifications/cancelled", "params": {"requestId": 7}}
    with ThreadPoolExecutor(1) as pool:
        calling = pool.submit(a.send, "POST", "/mcp", {"jsonrpc": "2.0", "id": 7, **call})
        with holding(model):
            assert b.send("POST", "/mcp", {"jsonrpc": "2.0", **word}).status == 202
            calling.result(60)
            b.reaches(b.latest_run(), "cancelled")


def test_approvals_are_given_on_the_other(servers, shared_home):
    a, b = servers
    run_id = a.start(order("ring", bell="run"))
    question = b.reaches(run_id, "waiting")["waiting"]["name"]
    approval = {"answer": "approve", "name": question}
    assert [each.send("POST", f"runs/{run_id}/answer", approval).status for each in (b, a)] == [200, 409]
    a.reaches(run_id, "completed")

    def stream(server, **more):
        messages = [{"id": "1", "role": "user", "content": order("ring", bell="turn")}]
        body = {"threadId": "t", "runId": str(uuid.uuid4()), "messages": messages, **more}
        answer = server.send("POST", "agents/assistant/stream-agui", body)
        return [data for _, data in events_in(answer.data.splitlines())]

    [interrupt] = stream(a)[-1]["outcome"]["interrupts"]
    resume = {"interruptId": interrupt["id"], "status": "resolved", "payload": {"approved": True}}
    assert "Rung." in json.dumps(stream(b, resume=[resume]))
    rung = [(shared_home.path / "plugins" / f"{bell}.txt").read_text() for bell in ("run", "turn")]
    assert rung == ["ding", "ding"]


def test_a_session_goes_on_and_is_reset_on_the_other(servers, model):
    a, b = servers
    session = a.api("POST", "/v1/control", {"create": True})["session_id"]
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(a.chat, HOLD, session_id=session)
        with holding(model):
            second = pool.submit(b.chat, "And then?", session_id=session)
        assert [first.result(60).status, second.result(60).status] == [200, 200]
    assert [each["content"] for each in model.requests[-1]["messages"][-3:]] == [HOLD, HOLD, "And then?"]
    b.api("POST", "/v1/control", {"session_id": session, "reset_history": True})
    assert a.chat("Afresh", session_id=session).status == 200
    assert HOLD not in told(model)


def test_an_upload_is_read_on_the_other(servers, model):
    a, b = servers
    file_id = a.api("POST", "/v1/files", fields={"file": ("hours.txt", b"We open at nine.")})["id"]
    assert b.send("GET", f"/v1/files/{file_id}/content").data == b"We open at nine."
    assert b.chat("When?", file_ids=[file_id]).status == 200
    assert "We open at nine." in told(model)


def test_the_minute_of_a_connection_is_shared(servers, model):
    a, b = servers
    add_agent(a, "scarce", model.url, {"requestsPerMinute": 1})
    spare = {"fallbackProfileIds": [a.api("GET", "profiles/default")["id"]]}  # So that it does not wait.
    a.api("PUT", "profiles/scarce", a.api("GET", "profiles/scarce") | {"settings": spare})
    profiles = []
    for server in a, b:
        assert server.chat("Hello", "scarce").status == 200
        entries = server.api("GET", f"audit-logs?runId={server.latest_run()}")["items"]
        profiles.append({each["profileAlias"] for each in entries if each["kind"] == "model"})
    assert profiles == [{"scarce"}, {"default"}]


def test_a_users_budget_is_shared(servers, shared_home):
    servers[0].api("POST", "users", {"username": "thrifty", "role": "editor", "budget": {"tokens": 1}})
    token = shared_home.cli("token", "create", "thrifty").stdout.strip()
    a, b = (replace(server, token=token) for server in servers)
    assert a.chat("Hello").status == 200
    assert "budget" in b.chat("Again").json()["error"]["message"]
    assert b.reaches(b.start("Later"), "waiting")["waiting"]["reason"] == "budget"


def test_wrong_passwords_count_on_both(servers):
    guess = {"username": "nobody", "password": "not the password"}
    urls = [f"{each.origin}/api/v1/sign-in" for each in servers * 3]
    answers = [urllib3.request("POST", url, json=guess, timeout=60, retries=False) for url in urls]
    assert [each.status for each in answers] == [401] * 5 + [429]
