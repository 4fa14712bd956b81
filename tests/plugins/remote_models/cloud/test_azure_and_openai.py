import pytest

from copydesk import InvalidInput, Message, ModelError, ToolCall, ToolSpec, schemas
from copydesk_plugins.remote_models.azure_openai import entra
from copydesk_plugins.remote_models.http import server, transport
from support.cloud.azure import APPLICATION, DEPLOYMENTS, error
from support.cloud.stand_in import KEY, Turn

READ = ToolSpec("read", "Reads.", {"type": "object", "properties": {}})
CLASSIC = ("/openai/deployments/writer/chat/completions", {"api-version": "2024-10-21"})
V1 = ("/openai/v1/chat/completions", {})


@pytest.fixture
def azure(start, monkeypatch):
    cloud = start("azure-openai")
    monkeypatch.setitem(entra.CLOUDS, "", (cloud.endpoint, entra.CLOUDS[""][1]))
    return cloud


@pytest.mark.parametrize(
    ("tail", "version", "expected"),
    [
        ("/", None, V1),
        ("/openai/v1/", "", V1),
        ("/openai/v1?api-version=preview", None, V1),
        ("/api/projects/news", None, V1),
        ("", "2024-10-21", CLASSIC),
        ("/openai/deployments/other/chat/completions?api-version=2024-10-21", None, CLASSIC),
    ],
)
def test_any_address_that_the_portal_shows_will_do(azure, tail, version, expected):
    azure.chat(model=azure.model(endpoint=azure.endpoint + tail, api_version=version), max_tokens=50)
    [request] = azure.server.requests
    assert (request.path, request.query) == expected
    assert (request.headers["api-key"], request.headers["Authorization"]) == (KEY, None)
    assert request.body["max_completion_tokens"] == 50


def test_an_old_version_gets_only_the_parameters_that_it_knows(azure):
    reply = azure.chat(model=azure.model(api_version="2024-06-01"), max_tokens=50)
    assert (reply.message.text, azure.server.sent["max_tokens"]) == ("Hello", 50)


@pytest.mark.parametrize("version", [None, "2024-10-21"])
def test_deployments_are_listed_or_else_models(azure, version):
    assert azure.models(api_version=version) == list(DEPLOYMENTS)
    azure.server.lists_deployments = False
    assert azure.models(api_version=version) == ["gpt-4.1"]


@pytest.mark.parametrize("version", [None, "2024-10-21"])
def test_embeddings(azure, version):
    reply = azure.embed("meaning", ["abc", "a"], dimensions=2, api_version=version)
    assert (reply.vectors, reply.input_tokens) == ([[3, 1], [1, 1]], 4)


def test_the_content_filter_is_named_for_prompts_and_replies(azure):
    assert azure.error_for(400, error("content_filter", "The response was filtered.")).code == "filtered"
    azure.server.script(Turn("Half", finish="content_filter"))
    assert azure.chat().finish_reason == "filtered"


def test_the_wait_in_milliseconds_comes_before_that_in_seconds(azure):
    failure = azure.error_for(429, error("429", "Slow down."), {"retry-after-ms": "1500", "retry-after": "2"})
    assert (failure.code, failure.retryable, failure.retry_after) == ("rate_limited", True, 1.5)


def test_an_application_signs_in_once_and_again_when_its_token_is_refused_or_old(azure):
    def sign_ins():
        azure.chat(model=azure.model(api_key=None, **APPLICATION))
        return sum(each.path.endswith("/token") for each in azure.server.requests)

    assert (sign_ins(), sign_ins()) == (1, 1)
    azure.server.token, azure.server.token_seconds = "token-2", 60
    with pytest.raises(ModelError, match="give it the role"):
        sign_ins()
    assert (sign_ins(), sign_ins()) == (2, 3)


@pytest.mark.parametrize(
    ("secret", "words"), [("not-the-secret", "AADSTS7000215"), (None, "Managed identities are not supported")]
)
def test_a_failed_sign_in_says_why_without_the_secret(azure, secret, words):
    failure = azure.error(model=azure.model(api_key=None, **APPLICATION | {"client_secret": secret}))
    assert (failure.code, words in failure.message) == ("unauthorized", True)
    assert "not-the-secret" not in failure.message


@pytest.mark.parametrize(
    ("name", "key"),
    [("azure-openai", "tenantId"), ("openai", "organizationId"), ("anthropic", "workspaceId")],
)
@pytest.mark.parametrize("value", ["a/../b", "a\n", "a\r\nHost: b"])
def test_what_goes_into_a_path_or_header_is_plain(start, name, key, value):
    cloud = start(name)
    with pytest.raises(InvalidInput, match=key):
        schemas.load(cloud.provider.settings, {"endpoint": cloud.endpoint, key: value}, "It")


@pytest.mark.parametrize("name", ["azure-openai", "openai"])
def test_a_reasoning_model_is_refused_only_once_for_each_thing(start, name):
    cloud = start(name)
    options = {"temperature": 0.2, "top_p": 0.9, "stop": ["END"], "max_tokens": 50, "tools": [READ]}
    cloud.server.script("One END two", "One END two")
    assert cloud.chat(model=cloud.model("reasoner"), **options).message.text == "One "
    refusals = len(cloud.server.refusals)
    assert cloud.chat(model=cloud.model("reasoner"), **options).message.text == "One "
    assert (len(cloud.server.refusals), len(cloud.warnings)) == (refusals, 2)
    assert cloud.server.sent["max_completion_tokens"] == 50
    cloud.chat(model=cloud.model("reasoner"))
    assert "reasoning_effort" not in cloud.server.sent


@pytest.mark.parametrize(("name", "refusals"), [("azure-openai", 0), ("openai", 1)])
def test_a_signature_from_a_compatible_server_does_not_break_a_strict_one(start, name, refusals):
    cloud = start(name)
    call = ToolCall("a", "read", "{}", {"extra_content": {"google": {"thought_signature": "c2ln"}}})
    cloud.chat(Message("assistant", "", tool_calls=(call,)), Message("tool", "Text", tool_call_id="a"))
    assert len(cloud.server.refusals) == refusals


def test_the_organisation_and_project_go_with_every_request(start):
    cloud, billing = start("openai"), {"organization_id": "org-1", "project_id": "proj_1"}
    cloud.chat(model=cloud.model(**billing))
    cloud.models(**billing)
    cloud.embed("meaning", ["a"], **billing)
    sent = [
        (each.headers["OpenAI-Organization"], each.headers["OpenAI-Project"])
        for each in cloud.server.requests
    ]
    assert sent == [("org-1", "proj_1")] * 3


@pytest.mark.parametrize("host", ["api.openai.com", "eu.api.openai.com"])
def test_openai_itself_gets_the_newer_name_for_the_token_limit_at_once(start, monkeypatch, host):
    cloud = start("openai")
    monkeypatch.setattr(
        server, "route_to", lambda _: transport.route_to(f"{cloud.endpoint}/chat/completions")
    )
    cloud.chat(model=cloud.model("reasoner", endpoint=f"https://{host}/v1"), max_tokens=50)
    assert (cloud.server.sent["max_completion_tokens"], cloud.server.refusals) == (50, [])


def test_a_model_with_short_replies_gets_no_room_to_think(azure):
    azure.chat(max_tokens=50, thinking_is_extra=True)
    assert azure.server.sent["max_completion_tokens"] == 50
