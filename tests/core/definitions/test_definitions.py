import json
from uuid import uuid4

import pytest

from copydesk import Conflict, Forbidden, InvalidInput, NotFound
from copydesk.agents.agent import AGENT
from copydesk.definitions.secrets import MASK
from copydesk.providers.connections import CONNECTION
from copydesk.providers.profiles import PROFILE


def create(site, kind=AGENT, **document):
    return site.core.definitions.create(site.admin, kind, {"alias": "sub", "name": "Sub"} | document)


def use_server(site, url, key):
    connection = create(site, CONNECTION, providerId="openai", settings={"endpoint": url, "apiKey": key})
    site.change("profile", "default", connectionId=str(connection.id))
    return connection


def test_each_save_is_a_version_and_a_stale_one_is_refused(any_site):
    definitions, admin = any_site.core.definitions, any_site.admin
    first = create(any_site, description="One").document()
    definitions.replace(admin, AGENT, "SUB", first | {"description": "Two"})
    with pytest.raises(Conflict, match="at version 2, not 1"):
        definitions.replace(admin, AGENT, first["id"], first)
    history = definitions.versions(admin, AGENT, "sub").items
    assert [(v.version, v.body["description"]) for v in history] == [(2, "Two"), (1, "One")]


def test_replacing_resets_what_is_omitted_but_not_the_type(site):
    create(
        site, agentType="Orchestrated", config={"$type": "orchestrated", "workflowId": "w"}, isActive=False
    )
    assert site.core.definitions.get(site.admin, AGENT, "sub").body.is_active
    body = site.core.definitions.replace(site.admin, AGENT, "sub", {"alias": "sub", "name": "Sub"}).body
    assert (body.agent_type, body.config.workflow_id) == ("orchestrated", None)
    with pytest.raises(InvalidInput, match="It stays 'orchestrated'"):
        site.change("agent", "sub", agentType="standard")


def test_flat_keys_fill_what_the_config_omits(site):
    config = {"$type": "standard", "Instructions": "Nested."}
    made = create(site, content="Flat.", allowedToolIds=["get_content"], config=config).body.config
    assert (made.instructions, made.allowed_tool_ids) == ("Nested.", ["get_content"])


@pytest.mark.parametrize(
    ("document", "field"),
    [
        ({"alias": "no spaces"}, "alias"),
        ({"alias": "Auto"}, "alias"),
        ({"alias": str(uuid4())}, "alias"),
        ({"name": " "}, "name"),
        ({"name": "a\x00b"}, "name"),
        ({"agentType": "swarm"}, "agentType"),
        ({"config": {"$type": "orchestrated"}}, "config"),
        ({"config": {"instructions": "No type."}}, "config.$type"),
        ({"config": {"$type": "standard", "outputSchema": {"type": "text"}}}, "config.outputSchema"),
        ({"agentType": "orchestrated", "content": "Would be lost."}, "content"),
        ({"scope": {"denyRules": [{"sections": "content"}]}}, "scope.denyRules.0.sections"),
        ({"profileId": str(uuid4())}, "profileId"),
    ],
)
def test_a_fault_names_its_field_and_saves_nothing(site, document, field):
    with pytest.raises(InvalidInput) as refusal:
        create(site, **document)
    assert list(refusal.value.errors) == [field]
    assert site.core.definitions.listing(site.admin, AGENT).total == len(site.core.registry.agents)


def test_lists_filter_and_page(any_site):
    create(any_site, alias="b", name="100% Éclair", surfaceIds=["Kiosk"])
    create(any_site, alias="a", name="zebra éclair", surfaceIds=["kiosk"])
    any_site.change("agent", "a", isActive=False)

    def aliases(text="", take=100, **filters):
        found = any_site.core.definitions.listing(any_site.admin, AGENT, text, filters, 0, take)
        return found.total, [each["alias"] for each in found.items]

    assert aliases("ÉCLAIR") == aliases(surfaceId="KIOSK") == (2, ["b", "a"])
    assert aliases("%") == aliases(surfaceId="kiosk", isActive=True) == (1, ["b"])
    assert aliases("éclair", agentType="standard", take=1) == (2, ["b"])
    assert aliases("éclair", agentType="orchestrated") == (0, [])


def test_what_is_in_use_cannot_be_deleted(any_site):
    definitions, admin = any_site.core.definitions, any_site.admin
    create(any_site, profileId=str(definitions.get(admin, PROFILE, "default").id))
    with pytest.raises(InvalidInput, match="the settings, the agent 'sub'"):
        definitions.delete(admin, PROFILE, "default")
    definitions.delete(admin, AGENT, "sub")
    with pytest.raises(NotFound, match="no agent 'sub'"):
        definitions.get(admin, AGENT, "sub")


def test_only_admins_write_definitions_or_read_connections(site):
    editor = site.add_user("ed")
    assert site.core.definitions.get(editor, AGENT, "assistant").name == "Assistant"
    with pytest.raises(Forbidden):
        site.core.definitions.delete(editor, AGENT, "assistant")
    assert site.core.definitions.listing(editor, CONNECTION).total == 0
    assert site.core.definitions.find(editor, CONNECTION, "scripted") is None
    with pytest.raises(Forbidden):
        site.core.definitions.listing(site.add_user("vi", "viewer"), CONNECTION)


def test_a_key_is_sealed_kept_by_its_mask_and_used(site, model_server):
    assert use_server(site, model_server.url, "sk-plain").body.settings["apiKey"] == MASK
    site.change("connection", "sub", name="Renamed")
    assert site.run("assistant", "Hi")["output"] == "Hi"
    assert model_server.keys == ["Bearer sk-plain"]
    assert not any(b"sk-plain" in file.read_bytes() for file in site.core.config.home.glob("copydesk.db*"))


def test_a_new_endpoint_does_not_get_the_old_key(site, model_server):
    use_server(site, "http://127.0.0.1:9/v1", "sk-plain")
    site.change("connection", "sub", settings={"endpoint": model_server.url, "apiKey": MASK})
    site.run("assistant", "Hi")
    assert model_server.keys == [None]


def test_a_reference_reads_only_its_own_variable_or_the_secrets_file(site, model_server, monkeypatch):
    monkeypatch.setenv("OPENAI_APIKEY", "not-this")
    use_server(site, model_server.url, "$OpenAI:ApiKey")
    assert "COPYDESK_SECRET_OPENAI_APIKEY" in site.run("assistant", "Hi")["error"]["message"]
    (site.core.config.home / "secrets.toml").write_text('[OpenAI]\nApiKey = "from-file"')
    site.run("assistant", "Hi")
    monkeypatch.setenv("COPYDESK_SECRET_OPENAI_APIKEY", "from-variable")
    site.run("assistant", "Hi")
    assert model_server.keys == ["Bearer from-file", "Bearer from-variable"]


def test_keys_of_a_provider_that_is_not_installed_are_sealed_too(site):
    made = create(site, CONNECTION, providerId="elsewhere", settings={"accessToken": "t0p", "region": "eu"})
    assert made.body.settings == {"accessToken": MASK, "region": "eu"}
    assert "t0p" not in json.dumps(
        site.core.definitions.versions(site.admin, CONNECTION, "sub").items[0].body
    )


def test_a_misspelt_setting_is_refused_and_a_key_is_no_reference_just_for_its_dollar(site):
    with pytest.raises(InvalidInput, match="Did you mean 'endpoint'"):
        create(site, CONNECTION, providerId="openai", settings={"endpiont": "http://127.0.0.1:9/v1"})
    assert use_server(site, "http://127.0.0.1:9/v1", "$2y$10$abc").body.settings["apiKey"] == MASK


def test_filters_hold_however_many_and_however_odd_the_values(any_site):
    many = [f"surface-{number}" for number in range(300)]
    for alias, surfaces in {
        "many": many,
        "few": ["surface-1", "50%_"],
        "sly": ['x" surfaceId="surface-1'],
    }.items():
        any_site.define("agent", alias, surfaceIds=surfaces)

    def on(surface):
        found = any_site.core.definitions.listing(
            any_site.admin, AGENT, "", {"surfaceId": surface, "isActive": True}
        )
        return [each["alias"] for each in found.items]

    assert [on("Surface-1"), on("surface-299"), on("surface"), on("50%_"), on("5%")] == [
        ["few", "many"], ["many"], [], ["few"], [],
    ]  # fmt: skip
