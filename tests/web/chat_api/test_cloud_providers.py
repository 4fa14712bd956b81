"""From an artifact of Umbraco.AI to an agent's answer, on each cloud provider's stand-in."""

import json
import re

import pytest

from copydesk import Message
from copydesk_plugins.remote_models.http import server, transport
from support.chat_api import ask
from support.cloud.anthropic import Anthropic
from support.cloud.azure import Azure
from support.cloud.gemini import Gemini
from support.cloud.stand_in import KEY, Turn
from support.deploying import Stage

CONNECTION, PROFILE = "umb://umbraco-ai-connection/" + "1b" * 16, "umb://umbraco-ai-profile/" + "2c" * 16
FOUNDRY = "https://desk.services.ai.azure.com"
NO_ENTRA = {"projectName": None, "tenantId": "", "clientId": None, "clientSecret": None}
ARTIFACTS = {
    "anthropic": (Anthropic, "claude-opus-5-5", "https://api.anthropic.com", {"Endpoint": None}),
    "google": (Gemini, "gemini-3-flash", "https://generativelanguage.googleapis.com", {}),
    "microsoft-foundry": (
        Azure,
        "reasoner",
        FOUNDRY,
        {"endpoint": f"{FOUNDRY}/", "useResponsesApi": True, **NO_ENTRA},
    ),
}


@pytest.fixture
def site(tmp_path):
    with Stage(tmp_path / "home") as opened:
        yield opened


@pytest.fixture(params=ARTIFACTS)
def cloud(request, site, monkeypatch):
    stand_in, model_id, address, settings = ARTIFACTS[request.param]
    connection = {
        "ProviderId": request.param,
        "Settings": {"ApiKey": "$Cloud:Key", **settings},
        "Udi": CONNECTION,
    }
    profile = {"ModelProviderId": request.param, "ModelModelId": model_id, "ConnectionUdi": CONNECTION}
    profile |= {"Settings": {"temperature": 0.7}, "Udi": PROFILE}
    files = {
        f"{name}.uda": json.dumps({"Name": "Cloud", "Alias": "cloud", "IsActive": True, **artifact})
        for name, artifact in (("connection", connection), ("profile", profile))
    }
    site.deploy(files)
    site.set_settings("cloud", apiKey=KEY)
    site.change("agent", "assistant", profileId=site.get("profile", "cloud")["id"])
    with stand_in() as started:

        def to_the_stand_in(url):
            assert url.startswith(f"{address}/")
            return transport.route_to(started.url + url.removeprefix(address))

        monkeypatch.setattr(server, "route_to", to_the_stand_in)
        started.model_id = model_id
        yield started
    transport._route.cache_clear()  # A later server may be given the same port.


def test_an_imported_connection_passes_its_test_and_lists_the_model(cloud, api):
    assert api("POST", "connections/cloud/test")["success"] is True
    assert cloud.model_id in [each["name"] for each in api("GET", "connections/cloud/models")]


def test_an_agent_uses_its_tools_on_an_imported_profile(cloud, site, client):
    site.add_page("/hours", title="Hours", body="Open at 9")
    cloud.script(Turn(calls=[("get_content", {"path": "/hours"})], thinking="Look it up."), "At nine.")
    answer = ask(client, "When do we open?")
    assert (answer.choices[0].message.content, answer.usage.total_tokens) == ("At nine.", 84)
    sent = json.dumps(cloud.sent)
    assert "Open at 9" in sent
    assert "skip_thought_signature" not in sent
    assert isinstance(cloud, Gemini) or "Look it up." in sent


def test_a_clients_tool_call_carries_no_reasoning_and_its_result_is_taken(cloud, client):
    tools = [{"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}]
    cloud.script(Turn(calls=[("weather", {})], thinking="A secret."), "Sunny.")
    turn = ask(client, "Weather?", tools=tools).choices[0].message.to_dict()
    [call] = turn["tool_calls"]
    assert call.keys() == {"id", "type", "function"}
    history = [
        {"role": "user", "content": "Weather?"},
        turn,
        {"role": "tool", "tool_call_id": call["id"], "content": "Sun"},
    ]
    answer = client.chat.completions.create(model="assistant", messages=history, tools=tools)
    assert answer.choices[0].message.content == "Sunny."
    sent = json.dumps(cloud.sent)
    assert "skip_thought_signature" not in sent
    assert isinstance(cloud, Gemini) or "A secret." in sent


@pytest.mark.parametrize(("of_the_profile", "sent"), [(None, 100 + 8192), (300, 300)])
def test_a_workflows_limit_leaves_room_to_think_and_a_profiles_is_exact(cloud, site, of_the_profile, sent):
    def work(flow):
        flow.step("ask", lambda step: step.model.chat([Message("user", "Hi")], max_tokens=100).text)

    site.add_workflow(work)
    site.change("agent", "flow", profileId=site.get("profile", "cloud")["id"])
    site.change("profile", "cloud", settings={"maxTokens": of_the_profile})
    assert site.run("flow")["status"] == "completed"
    assert re.findall(r'"max\w+": (\d+)', json.dumps(cloud.sent)) == [str(sent)]
