import pytest

from copydesk.policy import POLICY_ID
from copydesk.providers.connections import CONNECTION
from support.services import free_port


@pytest.fixture
def add(site, model_server):
    def add(alias, owner=None, **settings):
        settings = {"endpoint": model_server.url, "apiKey": f"key-of-{alias}", **settings}
        document = {"alias": alias, "name": alias, "providerId": "openai", "settings": settings}
        document["personal"] = owner is not None
        return site.core.definitions.create(owner or site.admin, CONNECTION, document).id

    return add


def test_a_working_connection_passes_and_lists_its_models(api, add, model_server):
    add("lab")
    model_server.models = ["b", "a", "b"]
    assert api("POST", "connections/lab/test") == {"success": True, "errorMessage": None}
    assert api("GET", "/umbraco/ai/management/api/v1/connections/lab/models?capability=Chat") == [
        {"model": {"providerId": "openai", "modelId": name}, "name": name} for name in "ab"
    ]
    assert model_server.keys == ["Bearer key-of-lab"] * 2
    api("POST", "connections/nope/test", status=404)


def test_a_failure_says_why(site, api, add, model_server):
    add("down", endpoint=f"http://127.0.0.1:{free_port()}/v1")
    add("unset", apiKey="$Lab:Key")
    add("off")
    site.change("connection", "off", isActive=False)
    for alias, words in {
        "down": "cannot be reached",
        "unset": "COPYDESK_SECRET_LAB_KEY",
        "off": "switched off",
        "scripted": "run an agent",
    }.items():
        result = api("POST", f"connections/{alias}/test")
        assert (result["success"], words in result["errorMessage"]) == (False, True)
        assert words in api("GET", f"connections/{alias}/models", status=422)["detail"]
    assert model_server.keys == []


def test_only_its_owner_tries_a_personal_connection(site, api, add, client_for, model_server):
    site.change("policy", POLICY_ID, personalEndpoints=[model_server.url])
    mine, shared = add("mine", site.add_user("ed")), add("shared")
    site.add_user("other")

    def attempt(username, key):
        return client_for(username).post(f"/api/v1/connections/{key}/test")

    assert attempt("ed", "mine").json["success"]
    refused = attempt("ed", shared), attempt("other", mine), attempt("admin", mine)
    assert [answer.status_code for answer in refused] == [404, 404, 403]
    api("GET", f"connections/{mine}/models", status=403)

    site.change("policy", POLICY_ID, personalEndpoints=[])
    assert "personalEndpoints" in attempt("ed", "mine").json["errorMessage"]
    assert model_server.keys == ["Bearer key-of-mine"]


def test_no_database_connection_is_held_while_the_server_is_asked(site, api, add, model_server):
    held = []

    class Watching(list):
        def __iter__(self):
            held.append(site.core.database.sql.pool.checkedout())
            return super().__iter__()

    add("lab")
    model_server.models = Watching()
    assert api("POST", "connections/lab/test")["success"]
    assert held == [0]
