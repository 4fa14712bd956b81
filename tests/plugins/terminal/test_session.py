import json

import pytest
from textual.widgets import SelectionList

from plugins.terminal.terminal_user import heard
from support.model_server import obey

pytestmark = pytest.mark.anyio

SMALL_WINDOW = {"$type": "chat", "contextWindow": 6000}


async def test_a_warning_is_shown(served, sit):
    served.api("PUT", "profiles/default", served.api("GET", "profiles/default") | {"settings": SMALL_WINDOW})
    try:
        async with sit() as user:
            served.model.respond = lambda _: {"content": "Word. " * 3000}
            await user.ask("First")
            served.model.respond = obey
            await user.ask("Second")
            await user.sees("! The model saw only part", "/6.0k")
    finally:
        served.api("PUT", "profiles/default", served.api("GET", "profiles/default") | {"settings": None})


async def test_clear_keeps_the_session_and_new_does_not(served, sit):
    async with sit() as user:
        await user.enter("/features memory off")
        await user.ask("Remember me")
        first = user.app.conversation.session_id
        await user.enter("/clear")
        await user.sees_no("Remember me")
        await user.ask("After clearing")
        await user.enter("/status")
        await user.sees(f"Session {first}", "Messages 2")
        assert (heard(served), user.app.conversation.features) == (["After clearing"], {"memory": False})
        await user.enter("/reset")
        await user.sees_no("After clearing")
        await user.enter("/features")
        await user.sees("memory on")
        assert user.app.conversation.session_id not in ("", first)


async def test_the_conversation_outlasts_its_session_and_its_token(served, sit):
    async with sit() as user:
        await user.ask("Before lunch")
        served.api("POST", "/v1/control", {"session_id": user.app.conversation.session_id, "close": True})
        for token in served.api("GET", "tokens")["items"]:
            if "program" in (token["name"] or ""):
                served.api("DELETE", f"tokens/{token['id']}")
        await user.ask("After lunch")
    assert heard(served) == ["Before lunch", "Before lunch", "After lunch"]


async def test_the_checklist_narrows_the_tools_but_for_the_core_ones(served, sit):
    async with sit(agent="clerk") as user:
        await user.enter("/tools")
        await user.sees("Tools of clerk", "core, always on")
        await user.click("read_file")
        await user.click("post_letter")
        await user.until(lambda: "read_file" in user.app.screen.query_one(SelectionList).selected)
        await user.press("enter")
        await user.is_back()
        await user.ask("Hello")
    offered = json.dumps([each["function"]["name"] for each in served.model.requests[-1]["tools"]])
    assert [name in offered for name in ("read_file", "give_file", "post_letter")] == [True, True, False]


async def test_with_nothing_ticked_no_tool_that_can_be_is_offered(served, sit):
    async with sit() as user:
        await user.enter("/tools")
        await user.sees("Tools of assistant")
        await user.press("a", "enter")
        await user.sees("tools 0")
        await user.is_back()
        await user.ask("Hello")
    assert "get_content" not in str(served.model.requests[-1].get("tools"))


async def test_no_proxy_sees_the_token(sit, monkeypatch, model_server):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", model_server.url.removesuffix("/v1"))
    async with sit() as user:
        await user.enter("/health")
        await user.sees("answers.")
    assert model_server.keys == []
