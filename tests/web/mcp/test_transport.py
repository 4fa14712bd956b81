import asyncio
import http.client
import json
import subprocess
import sys
import threading

import anyio
import pytest
from mcp import Client, StdioServerParameters

from copydesk_web.api import streams
from support.mcp_client import Connected
from support.model_server import order
from support.processes import COPYDESK
from support.services import until

STALLING = '''
from pathlib import Path
from copydesk import ToolContext, hookimpl, tool

@tool(system=True)
def stall(context: ToolContext) -> None:
    """Wait."""
    Path(__file__).with_name("stalling").touch()
    context.cancellation.sleep(300)

@hookimpl
def register_tools():
    return [stall]
'''


def rpc(method, **params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@pytest.fixture
def admin(client_for):
    return client_for("admin")


def test_a_bare_post_needs_no_handshake_and_no_headers(site, admin):
    site.model.script("Hello.")
    body = json.dumps(rpc("tools/call", name="agent_run", arguments={"prompt": "Hi"}))
    answer = admin.post("/mcp", data=body, content_type="application/x-www-form-urlencoded")
    assert answer.json["result"]["content"][0] == {"type": "text", "text": "Hello."}
    assert admin.post("/mcp/", json=rpc("tools/list")).json["result"]["tools"][0]["name"] == "agent_run"
    assert admin.post("/mcp", json=rpc("initialize")).json["result"]["serverInfo"]["name"] == "copydesk"


@pytest.mark.parametrize("version", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"])
def test_older_versions_are_agreed_to(admin, version):
    hello = rpc(
        "initialize", protocolVersion=version, capabilities={}, clientInfo={"name": "a", "version": "1"}
    )
    assert admin.post("/mcp", json=hello).json["result"]["protocolVersion"] == version
    headers = {"MCP-Protocol-Version": version}
    told = admin.post("/mcp", json={"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=headers)
    assert (told.status_code, told.data) == (202, b"")
    assert admin.post("/mcp", json=rpc("tools/list"), headers=headers).json["result"]["tools"]


def test_a_batch_is_answered_under_the_version_that_has_them(admin):
    batch = [
        rpc("ping"),
        {"jsonrpc": "2.0", "method": "notifications/initialized"},
        rpc("nothing") | {"id": 2},
    ]
    assert [(each["id"], "result" in each) for each in admin.post("/mcp", json=batch).json] == [
        (1, True),
        (2, False),
    ]
    assert admin.post("/mcp", json=batch, headers={"MCP-Protocol-Version": "2025-11-25"}).status_code == 400


@pytest.mark.parametrize(
    ("body", "version", "status", "code"),
    [
        ("{", None, 400, -32700),
        ("[]", None, 400, -32600),
        ('"hi"', None, 400, -32600),
        (json.dumps(rpc("ping") | {"id": {}}), None, 400, -32600),
        (json.dumps(rpc("nothing")), None, 200, -32601),
        (json.dumps(rpc("tools/call")), None, 200, -32602),
        (json.dumps(rpc("tools/list")), "2099-01-01", 400, -32602),
    ],
)
def test_bad_messages_get_json_rpc_errors(admin, body, version, status, code):
    answer = admin.post("/mcp", data=body, headers={"MCP-Protocol-Version": version} if version else {})
    assert (answer.status_code, answer.json["error"]["code"]) == (status, code)


def test_there_is_no_stream_to_get_and_no_session_to_delete(admin):
    assert [admin.open("/mcp", method=method).status_code for method in ("GET", "DELETE")] == [405, 405]


@pytest.mark.parametrize(
    ("headers", "challenge"),
    [({}, "Bearer"), ({"Authorization": "Bearer no"}, 'Bearer error="invalid_token"')],
)
def test_a_missing_or_wrong_token_gets_a_challenge(app, headers, challenge):
    answer = app.test_client().post("/mcp", json=rpc("ping"), headers=headers)
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, challenge)
    assert "token" in answer.json["error"]["message"]


@pytest.mark.parametrize(
    ("origin", "status"),
    [("http://localhost:6274", 200), ("https://other.example", 403), ("null", 403), ("http://[", 403)],
)
def test_origin_is_checked_even_where_host_agrees_with_it(admin, origin, status):
    answer = admin.post("/mcp", json=rpc("ping"), headers={"Origin": origin, "Host": "other.example"})
    assert answer.status_code == status


def test_overload_gets_503_and_a_finished_call_frees_its_place(admin, monkeypatch):
    monkeypatch.setattr(streams, "_places", threading.Semaphore(1))
    request = rpc("tools/call", name="list_content")
    assert [admin.post("/mcp", json=request).status_code for _ in range(2)] == [200, 200]
    with admin.application.app_context():
        streams.take_place()
    answer = admin.post("/mcp", json=request)
    assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")


def test_the_sdk_is_not_loaded_by_a_site_that_does_not_use_it(tmp_path):
    script = (
        "import sys, pathlib\nfrom copydesk.testing import TestSite\n"
        "from copydesk_web.app import create_app\n"
        f"with TestSite(pathlib.Path({str(tmp_path)!r})) as site:\n"
        "    create_app(site._site); site.model.script('Hi.'); site.run('assistant', 'Hi')\n"
        "print({'mcp', 'mcp_types'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_a_client_that_cancels_or_leaves_stops_the_run(home):
    home.set_up(plugin=STALLING)
    home.serve()
    mark = home.path / "plugins" / "stalling"
    arguments = {"prompt": order("stall")}

    def stopped():
        return home.api("GET", "runs")["items"][0]["status"] == "cancelled"

    async def cancel(connecting):
        has_stopped = False
        try:
            async with connecting as client:
                calling = asyncio.create_task(client.call_tool("agent_run", arguments))
                await asyncio.to_thread(until, mark.exists)
                mark.unlink()
                calling.cancel()
                has_stopped = await asyncio.to_thread(until, stopped)
        except* anyio.ClosedResourceError:
            pass  # The SDK raises it if the reply to the cancelled call comes while the client closes.
        assert has_stopped

    for mode in ("auto", "legacy"):
        asyncio.run(cancel(Connected(home.origin, home.token, mode).client()))
    asyncio.run(cancel(Client(StdioServerParameters(command=str(COPYDESK), args=["mcp"], env=home.env))))

    leaver = http.client.HTTPConnection("127.0.0.1", home.port)
    body = json.dumps(rpc("tools/call", name="agent_run", arguments=arguments))
    leaver.request("POST", "/mcp", body, {"Authorization": f"Bearer {home.token}"})
    until(mark.exists)
    leaver.close()
    until(stopped)


def test_the_command_reports_progress_so_that_a_desktop_client_goes_on_waiting(home):
    home.set_up(plugin=STALLING)

    async def first_report():
        reports = asyncio.Queue()

        async def on_progress(*report):
            reports.put_nowait(report)

        async with Client(StdioServerParameters(command=str(COPYDESK), args=["mcp"], env=home.env)) as client:
            calling = asyncio.create_task(
                client.call_tool("agent_run", {"prompt": order("stall")}, progress_callback=on_progress)
            )
            try:
                return await asyncio.wait_for(reports.get(), 60)
            finally:
                calling.cancel()

    assert asyncio.run(first_report()) == (1, None, "Still working.")


def test_the_command_serves_a_desktop_client_as_the_user_it_names(home):
    home.set_up({"a.md": "Hello."})
    assert "nobody" in home.cli("mcp", "--user", "nobody", status=1).stderr

    async def edit():
        async with Client(StdioServerParameters(command=str(COPYDESK), args=["mcp"], env=home.env)) as client:
            await client.call_tool("replace_text", {"path": "/a", "old": "Hello", "new": "Goodbye"})
            return await client.call_tool("get_content", {"path": "/a"})

    assert "Goodbye." in asyncio.run(edit()).content[0].text
    assert "Edits from an MCP client" in home.cli("changes", "list").stdout
