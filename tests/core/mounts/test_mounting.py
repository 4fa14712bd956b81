import json
import os
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from starlette.responses import RedirectResponse, Response

from copydesk import InvalidInput, hookimpl, tool
from copydesk.agents.access import Place
from copydesk.cancellation import Cancellation
from copydesk.errors import Forbidden
from copydesk.mounts import catalog, http
from copydesk.mounts.definition import MCP_SERVER
from copydesk.mounts.names import aliases_in, tool_id
from copydesk.plugins.loader import load_plugins
from copydesk.testing import call
from support import mcp_quirks, mcp_shop
from support.mcp_shop import Shop
from support.services import until

SAFE = ["price", "photo", "stock.list", "queue"]
STOCK = tool_id("shop", "stock.list")


def mount(site, url=None, settings=None, **fields):
    site.define(
        "mcp-server", "shop", settings={"url": url} | (settings or {}), **{"safeTools": SAFE} | fields
    )
    site.add_agent("buyer", allowedToolScopeIds=["mcp:shop"])


def mount_program(site, *args, **fields):
    table = f"[shop]\ncommand = '{sys.executable}'\nargs = {json.dumps(args or [mcp_quirks.__file__])}"
    (site.core.config.home / "mcp.toml").write_text(table)
    mount(site, settings={"program": "shop"}, safeTools=["pid", "picture", "rows", "die", "hang"], **fields)


def has_ended(pid):
    try:
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return True
    return False


def use(site, name, **arguments):
    """What the model is told when it calls a tool."""
    site.model.script(call(name if name.startswith("mcp__") else f"mcp__shop__{name}", **arguments), "Done.")
    run = site.run("buyer", "Go")
    assert run["status"] == "completed", run
    return site.model.requests[-1].messages[-1].text


def chat(site, agent="buyer", actor=None):
    """The tools that the model is offered, and the run's warnings."""
    site.model.script("Hello.")
    run = site.start(agent, "Hi", actor)
    assert site.finish(run)["status"] == "completed"
    with site.core.database.read() as uow:
        warnings = uow.runs.warnings(run.id, 10)
    return {each.name: each for each in site.model.requests[-1].tools if "mcp__" in each.name}, warnings


def listings(shop):
    return sum(headers.get("mcp-method") == "tools/list" for headers in shop.requests)


@pytest.mark.parametrize("options", [{}, {"is_old": True}, {"json_response": True}])
def test_an_agent_calls_a_mounted_tool_with_the_stored_secrets(any_site, options):
    with Shop(token="s3cret", **options) as shop:
        mount(any_site, shop.url, {"token": "s3cret", "headers": '{"X-Team": "h1dden"}'})
        assert use(any_site, "price", item="saw") == "A saw costs 3."
    assert {headers["x-team"] for headers in shop.requests} == {"h1dden"}
    assert [(e.action, e.status) for e in any_site.audited("tool")] == [("mcp__shop__price", "Succeeded")]
    shown = json.dumps(any_site.core.definitions.get(any_site.admin, MCP_SERVER, "shop").document())
    assert "s3cret" not in shown
    assert "h1dden" not in shown


def test_a_new_url_is_not_sent_the_old_secrets(site, shop):
    mount(site, f"{shop.url}/old", {"token": "s3cret"})
    site.change("mcp-server", "shop", settings={"url": shop.url, "token": "********"})
    assert site.core.mounts.test(site.admin, "shop").success
    assert not any("authorization" in headers for headers in shop.requests)


def test_schemas_pass_through(site, shop):
    mount(site, shop.url)
    order = chat(site)[0]["mcp__shop__order"]
    assert order.parameters == shop.server._tool_manager.get_tool("order").parameters
    assert "$defs" in order.parameters


def test_a_tool_waits_for_approval_whatever_the_server_says_of_it(site, shop):
    mount(site, shop.url, safeTools=[])
    site.model.script(call("mcp__shop__price", item="saw"), call("mcp__shop__order", item="saw"), "Done.")
    run = site.run("buyer", "Buy a saw")
    assert run["waiting"]["call"]["tool"] == "mcp__shop__price"
    run = site.answer(run, "approve")
    assert (run["waiting"]["call"]["tool"], shop.orders) == ("mcp__shop__order", [])
    assert (site.answer(run, "approve")["status"], shop.orders) == ("completed", ["saw"])
    assert "needs the argument 'item'" in use(site, "order")


def test_grants_and_denials_decide_what_is_offered_and_show_in_access(site, shop):
    mount(site, shop.url)
    ann, bob = site.add_user("ann", content_roots=[]), site.add_user("bob", content_roots=[])
    groups = {
        str(ann.group_ids[0]): {"deniedToolIds": ["MCP__shop__order"], "allowedToolIds": [STOCK]},
        str(bob.group_ids[0]): {"deniedToolScopeIds": ["mcp:shop"]},
    }
    site.add_agent(
        "some", allowedToolIds=["mcp__shop__price", "mcp__shop__order"], userGroupPermissions=groups
    )
    assert (chat(site, "some", bob), shop.requests) == (({}, []), [])
    access = {each.id: each for each in site.core.agents.access(site.admin, "some", Place(), "ann").tools}
    assert access["mcp__shop__order"].reason == "The group 'ann' denies it."
    assert (access["mcp__shop__price"].allowed, access["mcp__shop__price"].needs_approval) == (True, False)
    assert set(chat(site, "some", ann)[0]) == {"mcp__shop__price", STOCK}
    assert set(chat(site, "some")[0]) == {"mcp__shop__price", "mcp__shop__order"}


@pytest.mark.parametrize(
    ("change", "told"), [({"isActive": False}, "switched off"), ({"safeTools": []}, "need approval")]
)
def test_what_an_admin_withdraws_during_a_run_is_not_called(site, shop, change, told):
    mount(site, shop.url, safeTools=["order"])

    def respond(request):
        if request.messages[-1].role == "tool":
            return request.messages[-1].text
        site.change("mcp-server", "shop", **change)
        return call("mcp__shop__order", item="saw")

    site.model.respond(respond)
    assert told in site.run("buyer", "Go")["output"]
    assert shop.orders == []


def test_the_tools_are_listed_once_and_then_refreshed_in_the_background(site, shop, monkeypatch):
    mount(site, shop.url)
    assert chat(site) == chat(site)
    assert listings(shop) == 1
    shop.server.add_tool(lambda: "Hi.", name="greet")
    monkeypatch.setattr(catalog, "FRESH_SECONDS", 0)
    until(lambda: "mcp__shop__greet" in chat(site)[0])


def test_a_server_that_is_down_warns_only_the_agents_that_use_it(site):
    with Shop() as shop:
        mount(site, f"{shop.url}?key=k3y")
    assert chat(site, "assistant") == ({}, [])
    tools, (warning,) = chat(site)
    assert tools == {}
    assert warning.startswith(
        "The MCP server 'shop' is not working, so the agent lacks its tools. It cannot be"
    )
    assert "k3y" not in warning


def test_a_server_that_never_answers_is_waited_for_once(site):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        mount(site, f"http://127.0.0.1:{mute.getsockname()[1]}/mcp", timeoutSeconds=1)
        first = chat(site)
    assert "did not list its tools within 1 s" in first[1][0]
    assert chat(site) == first


def test_a_missing_server_a_wrong_token_and_an_unset_secret_are_named(site):
    site.add_agent("lost", allowedToolScopeIds=["mcp:nowhere"])
    assert "There is no MCP server 'nowhere'" in chat(site, "lost")[1][0]
    with Shop(token="right") as shop:
        mount(site, shop.url, {"token": "wrong"})
        assert "refused the credentials (401)" in site.core.mounts.test(site.admin, "shop").error_message
        site.change("mcp-server", "shop", settings={"url": shop.url, "token": "$Shop:Token"})
        assert "COPYDESK_SECRET_SHOP_TOKEN" in chat(site)[1][0]
        site.change("mcp-server", "shop", settings={"url": shop.url, "token": "right"})
        assert use(site, "price", item="saw") == "A saw costs 3."


@pytest.mark.parametrize("is_old", [False, True])
def test_calls_fail_while_the_server_is_away_and_work_once_it_is_back(site, is_old):
    with Shop(is_old=is_old) as shop:
        mount(site, shop.url)
        use(site, "price", item="saw")
    with shop:
        assert use(site, "price", item="saw") == "A saw costs 3."
    assert use(site, "price", item="saw").startswith("Error: The call to the MCP server 'shop' failed.")
    with shop:
        assert use(site, "price", item="saw") == "A saw costs 3."


def test_a_forgotten_session_is_replaced_though_the_server_says_400_and_not_404(site):
    with Shop(is_old=True) as shop:
        mount(site, shop.url)
        use(site, "price", item="saw")
        sessions = {each.get("mcp-session-id") for each in shop.requests} - {None}
        shop.interfere = lambda headers: headers.get("mcp-session-id") in sessions and Response(None, 400)
        assert use(site, "price", item="saw") == "A saw costs 3."


@pytest.mark.parametrize(
    ("status", "told"), [(429, "busy or down (429)"), (504, "(504), so the outcome is unknown")]
)
def test_a_refused_call_leaves_the_others_on_its_connection_alone(site, shop, status, told):
    @shop.server.tool()
    def slow() -> str:
        shop.waiting.set()
        return "Finished." if is_refused.wait(60) else "Left waiting."

    is_refused = threading.Event()
    mount(site, shop.url, safeTools=["slow", "price"])
    tools = {each.offer.name: each for each in site.core.mounts.tools(site.admin, ["shop"], Cancellation())}
    shop.interfere = lambda headers: headers.get("mcp-name") == "price" and Response(None, status)
    with ThreadPoolExecutor(1) as pool:
        other = pool.submit(tools["slow"].function, {}, Cancellation())
        assert shop.waiting.wait(60)
        refusal = use(site, "price", item="saw")
        is_refused.set()
        assert (told in refusal, other.result()) == (True, "Finished.")


def test_a_wrong_url_is_said_to_be_so_without_the_key_in_it(site, shop):
    mount(site, f"{shop.url}/k3y")
    assert "Not Found. Check that its url is for streamable HTTP" in chat(site)[1][0]
    with Shop() as other:
        shop.interfere = lambda headers: RedirectResponse(f"{other.url}/k3y")
        told = site.core.mounts.test(site.admin, "shop").error_message
    assert (f"127.0.0.1:{other.port}" in told, "k3y" in told, other.requests) == (True, False, [])


def test_a_token_may_be_pasted_with_its_scheme(site):
    with Shop(token="s3cret") as shop:
        mount(site, shop.url, {"token": "Bearer s3cret"})
        assert site.core.mounts.test(site.admin, "shop").success


def test_a_program_is_kept_between_calls_and_started_again_if_it_ends_or_hangs(site):
    mount_program(site, timeoutSeconds=5)
    first = use(site, "pid")
    assert use(site, "pid") == first
    os.kill(int(first), signal.SIGKILL)
    assert use(site, "pid").isdecimal()
    assert "broke off, so the outcome is unknown" in use(site, "die")
    hanging = use(site, "pid")
    assert "did not answer within 5 s" in use(site, "hang")
    assert int(use(site, "pid")) != int(hanging)
    until(lambda: has_ended(hanging))


def test_a_program_that_refuses_the_handshake_is_asked_in_the_newest_protocol(site):
    mount_program(site, mcp_quirks.__file__, "--only-the-newest-protocol")
    assert int(use(site, "pid")) == int(use(site, "pid"))


def test_a_program_that_ends_at_once_is_said_to(site):
    mount_program(site, "-c", "raise SystemExit(1)")
    assert "ended before it answered" in site.core.mounts.test(site.admin, "shop").error_message


def test_a_model_is_offered_only_tools_that_can_be_called_in_schemas_that_openai_takes(site):
    mount_program(site)
    tools = chat(site)[0]
    assert "mcp__shop__research" not in tools
    assert tools["mcp__shop__pid"].parameters == {"type": "object", "properties": {}}


@pytest.mark.parametrize("flags", [[], ["--only-the-newest-protocol"]])
def test_a_malformed_tool_is_left_out_and_named_and_the_others_stay(site, flags):
    mount_program(site, mcp_quirks.__file__, *flags)
    tested = site.core.mounts.test(site.admin, "shop")
    assert [each.name for each in tested.tools] == ["pid", "picture", "rows", "die", "hang"]
    assert tested.warnings == [
        f"{name!r} is left out, because it is not valid MCP." for name in ("bare", "listy", "7", "None")
    ]


def test_results_count_as_text_from_outside_if_the_definition_says_so(site, shop):
    mount(site, shop.url)
    site.add_agent("planner", allowedToolScopeIds=["mcp:shop", "schedules"])

    def ask_then_schedule():
        schedule = call("set_schedule", when="in 2 hours", prompt="Buy")
        site.model.script(call("mcp__shop__price", item="saw"), schedule, "Done.")
        return site.run("planner", "Go")

    assert ask_then_schedule()["status"] == "completed"
    site.change("mcp-server", "shop", countsAsOutsideText=True)
    assert "It has read the MCP server 'shop'" in ask_then_schedule()["waiting"]["text"]


def test_a_structured_result_is_told_only_if_there_is_nothing_else(site):
    mount_program(site)
    assert use(site, "picture") == "[Not shown: image/png, 3 bytes]"
    assert use(site, "rows") == '{"rows": [1]}'


@pytest.mark.parametrize("json_response", [False, True])
def test_errors_pictures_and_long_results_are_told_to_the_model(site, monkeypatch, json_response):
    monkeypatch.setattr(http, "MAX_ANSWER_BYTES", 1_000_000)
    with Shop(json_response=json_response, is_old=not json_response) as shop:
        mount(site, shop.url)
        assert "That is not for sale." in use(site, "price", item="moon")
        assert use(site, "photo") == "[Not shown: image/png, 1,000 bytes]"
        assert "has 300,000 characters, and 200,000 is the most" in use(site, STOCK, size=300_000)
        assert "It sent more than 1 MB" in use(site, STOCK, size=2_000_000)
        assert use(site, STOCK, size=3) == "xxx"


@pytest.mark.parametrize("is_old", [False, True])
def test_a_slow_call_is_cancelled_at_the_server(site, is_old):
    with Shop(is_old=is_old) as shop:
        mount(site, shop.url, timeoutSeconds=3)
        assert "did not answer within 3 s" in use(site, "queue")
        assert shop.cancelled.wait(30)


@pytest.mark.parametrize("is_old", [False, True])
def test_cancelling_a_run_reaches_the_server(site, is_old):
    with Shop(is_old=is_old) as shop, ThreadPoolExecutor(1) as pool:
        mount(site, shop.url)
        site.model.script(call("mcp__shop__queue"))
        run = site.start("buyer", "Go")
        finished = pool.submit(site.finish, run)
        assert shop.waiting.wait(60)
        site.core.runs.cancel(site.admin, run.id)
        assert (shop.cancelled.wait(30), finished.result()["status"]) == (True, "cancelled")


def test_a_program_runs_only_if_the_homes_file_names_it(site, monkeypatch):
    mount(site, settings={"program": "shop"})
    assert "mcp.toml in the home has no [shop]" in site.core.mounts.test(site.admin, "shop").error_message
    file = site.core.config.home / "mcp.toml"
    file.write_text(f"[shop]\ncommand = '{site.core.config.home / 'absent'}'")
    assert "cannot be started" in site.core.mounts.test(site.admin, "shop").error_message
    file.write_text(
        f"[shop]\ncommand = '{sys.executable}'\nargs = ['{mcp_shop.__file__}']\n"
        "env.SHOP_PRICE = '$Shop:Price'"
    )
    monkeypatch.setenv("COPYDESK_SECRET_SHOP_PRICE", "7")
    assert site.core.mounts.test(site.admin, "shop").success
    assert use(site, "price", item="saw") == "A saw costs 7."


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({}, "either a url or a program"),
        ({"command": "echo"}, "either a url or a program"),
        ({"program": "echo hello"}, "not a command"),
        ({"url": "file:///tmp/a"}, "such as https://"),
        ({"url": "https://ann:pw@example.org"}, "no user or password"),
        ({"url": "https://example.org", "token": "a\nb"}, "one line"),
        ({"url": "https://example.org", "headers": "X-Key: a"}, "JSON object"),
        ({"url": "https://example.org", "headers": '{"A": "b\\r\\nC: d"}'}, "JSON object"),
    ],
)
def test_a_faulty_definition_is_refused(site, settings, told):
    with pytest.raises(InvalidInput, match=told):
        site.define("mcp-server", "shop", settings=settings)


def test_an_alias_must_leave_room_in_a_tools_id(site):
    site.define("mcp-server", "a" * 40, settings={"program": "shop"})
    with pytest.raises(InvalidInput, match="alias: Use up to 40 characters"):
        site.define("mcp-server", "a" * 41, settings={"program": "shop"})


def test_only_admins_read_or_test_a_server(site, shop):
    mount(site, shop.url)
    editor = site.add_user("ed")
    with pytest.raises(Forbidden):
        site.core.definitions.get(editor, MCP_SERVER, "shop")
    with pytest.raises(Forbidden):
        site.core.mounts.test(editor, "shop")


def test_a_servers_tools_cannot_shadow_ours_or_each_other(site, shop, tmp_path):
    for name in ("set_field", "Price"):
        shop.server.add_tool(lambda: "Hi.", name=name)
    mount(site, shop.url)
    tested = site.core.mounts.test(site.admin, "shop")
    assert "mcp__shop__set_field" in {each.id for each in tested.tools}
    assert [text.split()[0] for text in tested.warnings] == ["'price'", "'Price'"]

    class Plugin:
        @hookimpl
        def register_tools(self):
            return [tool(scope="mcp:shop")(listings)]

    assert "which are for MCP servers" in load_plugins(tmp_path, [Plugin()]).problems[0]


@given(st.from_regex(r"[a-z_-]{1,40}", fullmatch=True), st.text(), st.text())
def test_an_id_is_one_that_models_accept_and_leads_back_to_its_server(alias, name, other):
    made = tool_id(alias, name)
    assert len(made) <= 64
    assert made.isascii()
    assert aliases_in([made], []) == {alias}
    assert (made == tool_id(alias, other)) == (name == other)
