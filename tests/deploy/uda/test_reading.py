import json
import re
from uuid import UUID

import pytest

from copydesk import InvalidInput
from deploy.uda.uda_files import (
    CONNECTION,
    CONTEXT,
    FIRST,
    GUARDRAIL,
    OTHER,
    OWN,
    PROFILE,
    file_of,
    meaning,
    read,
    sample,
    udi,
)

PROFILE_KEYS = {
    "ModelProviderId": "openai",
    "ModelModelId": "m",
    "ConnectionUdi": udi("connection", CONNECTION),
}


def faults(text):
    with pytest.raises(InvalidInput) as raised:
        read(text)
    return raised.value.errors


def test_an_agent_reads_in_the_spelling_of_the_api():
    artifact = read(sample("agent"))
    assert (artifact.kind, artifact.id, artifact.file) == ("agent", UUID(OWN), "some.uda")
    assert (artifact.cautions, artifact.uda.text) == ((), sample("agent"))
    denied = {
        "allowedToolIds": [],
        "allowedToolScopeIds": [],
        "deniedToolIds": ["fetch_webpage"],
        "deniedToolScopeIds": [],
    }
    assert artifact.document == {
        "name": "Proofreader",
        "alias": "proofreader",
        "description": "Finds slips",
        "profileId": PROFILE,
        "agentType": "standard",
        "config": {
            "$type": "standard",
            "contextIds": [CONTEXT],
            "instructions": "Don't guess.\nSpell café so.",
            "allowedToolIds": [],
            "allowedToolScopeIds": ["search"],
            "outputSchema": None,
            "userGroupPermissions": {OTHER: denied},
        },
        "guardrailIds": [GUARDRAIL],
        "surfaceIds": ["copilot"],
        "scope": {"allowRules": [{"sections": ["content"], "entityTypes": None}], "denyRules": []},
        "isActive": True,
    }


def test_settings_have_a_fixed_alias_and_name():
    assert read(sample("settings")).document == {
        "alias": "settings",
        "name": "Settings",
        "defaultChatProfileId": PROFILE,
        "defaultEmbeddingProfileId": CONNECTION,
        "classifierChatProfileId": PROFILE,
    }


def test_what_is_absent_at_the_top_is_false_or_zero_whatever_the_default():
    prompt = meaning(file_of("prompt", Instructions="Go", IsActive=None))
    assert (prompt["isActive"], prompt["includeEntityContext"], prompt["optionCount"]) == (False, False, 0)
    assert meaning(file_of("profile", **PROFILE_KEYS))["capability"] == "Chat"
    assert not meaning(file_of("connection", ProviderId="openai"))["isActive"]


def test_a_rule_gets_no_id_and_keeps_its_defaults():
    text = file_of("guardrail", Rules=[{"EvaluatorId": "regex", "Name": "R", "Config": {"Pattern": "x"}}])
    assert read(text).document["rules"] == [{"evaluatorId": "regex", "name": "R", "config": {"pattern": "x"}}]
    assert meaning(text)["rules"][0]["phase"] == "PostGenerate"


@pytest.mark.parametrize("config", [None, "", " \n", "{}", '{"flavour": "mint", "allowedToolIds": null}'])
@pytest.mark.parametrize("agent_type", ["Standard", "ORCHESTRATED"])
def test_a_config_that_says_nothing_gives_the_defaults(agent_type, config):
    artifact = read(file_of("agent", AgentType=agent_type, Config=config))
    assert (artifact.document["config"], artifact.cautions) == ({"$type": agent_type.lower()}, ())


def test_free_json_keeps_the_case_of_its_keys():
    schema = {"properties": {"Title": {}, "title": {}}}
    assert (
        meaning(file_of("agent", Config=json.dumps({"OutputSchema": schema})))["config"]["outputSchema"]
        == schema
    )
    assert meaning(sample("orchestrated_agent"))["config"]["settings"] == {"Passes": 2, "pass_mark": 0.5}


def shuffled(value):
    if isinstance(value, dict):
        return {key.swapcase(): shuffled(part) for key, part in reversed(value.items())}
    if isinstance(value, list):
        return [shuffled(part) for part in value]
    if isinstance(value, str) and value.startswith('{"'):
        return json.dumps(shuffled(json.loads(value)))
    is_name = isinstance(value, str) and re.fullmatch(r"umb:.*|Umbraco.*|[0-9a-f-]{36}|Standard", value)
    return value.upper() if is_name else value


@pytest.mark.parametrize(
    "name", ["connection", "profile", "context", "guardrail", "prompt", "agent", "settings"]
)
def test_a_bom_line_ends_order_and_case_change_nothing(name):
    text = "\ufeff" + json.dumps(shuffled(json.loads(sample(name))), indent="\t").replace("\n", "\r\n")
    artifact = read(text)
    assert (artifact.document, artifact.cautions) == (read(sample(name)).document, ())
    assert artifact.uda.text == text


def test_an_enum_may_be_given_by_name():
    assert (
        meaning(file_of("profile", Capability="speechtotext", **PROFILE_KEYS))["capability"] == "SpeechToText"
    )


def test_a_beta1_agent_names_groups_by_alias():
    config = read(sample("beta1_agent")).document["config"]
    assert (config["instructions"], config["contextIds"]) == ("Mend slips.", [CONTEXT])
    assert config["userGroupPermissions"]["interns"]["deniedToolIds"] == ["fetch_webpage"]


def test_other_older_shapes():
    assert read(sample("beta2_context")).document == read(sample("context")).document
    assert meaning(file_of("profile", Settings={}, **PROFILE_KEYS))["settings"] is None
    assert meaning(file_of("agent", Content="Help."))["config"]["instructions"] == "Help."
    renamed = sample("agent").replace("Agent.Deploy", "Deploy.Agent")
    assert read(renamed).document == read(sample("agent")).document


def test_every_fault_is_named_as_the_file_spells_it():
    config = {"allowedToolIDs": "search", "instructions": 7, "contextIds": [FIRST, "news"], "maxSteps": "3"}
    text = file_of(
        "agent",
        Name=None,
        ProfileUdi=udi("context"),
        Config=json.dumps(config | {"userGroupPermissions": {"writers": {}, OTHER: None}}),
        scope={"DenyRules": [{"Sections": "media"}, None]},
        SurfaceIds=[None],
        IsActive="false",
        Dependencies={},
    )
    assert set(faults(text)) == {
        *("Name", "ProfileUdi", "SurfaceIds.0", "IsActive", "Dependencies"),
        *("Config.allowedToolIDs", "Config.instructions", "Config.contextIds.1", "Config.maxSteps"),
        *("Config.userGroupPermissions.writers", f"Config.userGroupPermissions.{OTHER}"),
        *("scope.DenyRules.0.Sections", "scope.DenyRules.1"),
    }


def rule(**keys):
    return {"Rules": [{"EvaluatorId": "contains", "Name": "R", **keys}]}


@pytest.mark.parametrize(
    ("kind", "keys", "place"),
    [
        ("agent", {"Config": '{"instructions": "Half'}, "Config"),
        ("agent", {"Config": "[]"}, "Config"),
        ("agent", {"Config": {}}, "Config"),
        ("agent", {"Config": '{"instructions": "A", "instructions": "B"}'}, "Config"),
        ("agent", {"Config": '{"$type": "orchestrated"}'}, "Config.$type"),
        ("agent", {"AgentType": 1}, "AgentType"),
        ("agent", {"AgentType": "Orchestrated", "Config": '{"workflowId": []}'}, "Config.workflowId"),
        ("agent", {"IsActive": True, "isactive": False}, "isactive"),
        ("agent", {"UserGroupPermissions": {"legal": {}, "Legal": {}}}, "UserGroupPermissions.Legal"),
        ("agent", {"__type": "Umbraco.AI.Deploy,Umbraco.AI.Deploy.Artifacts.AIProfileArtifact"}, "__type"),
        ("prompt", {}, "Instructions"),
        ("prompt", {"Instructions": "Go", "OptionCount": 2.5}, "OptionCount"),
        ("prompt", {"Instructions": "Go", "OptionCount": True}, "OptionCount"),
        ("profile", PROFILE_KEYS | {"Capability": 5}, "Capability"),
        ("profile", PROFILE_KEYS | {"Capability": True}, "Capability"),
        ("profile", PROFILE_KEYS | {"Settings": {"temperature": "1"}}, "Settings.temperature"),
        ("profile", PROFILE_KEYS | {"Settings": {"$type": "embedding"}}, "Settings.$type"),
        ("guardrail", rule(Action=-1), "Rules.0.Action"),
        ("guardrail", rule(Id="1"), "Rules.0.Id"),
        ("guardrail", rule(Config={"searchPattern": "x", "ignoreCase": "no"}), "Rules.0.Config.ignoreCase"),
        ("context", {"Resources": {}}, "Resources"),
        ("connection", {"ProviderId": "openai", "Settings": "{}"}, "Settings"),
    ],
)
def test_nothing_wrong_is_coerced(kind, keys, place):
    assert list(faults(file_of(kind, **keys))) == [place]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (file_of("agent", AgentType="Swarm"), "'Swarm'"),
        (file_of("orchestration"), "'umbraco-ai-orchestration'"),
        (file_of("agent").replace("umbraco-ai-agent", "document-type"), "'document-type'"),
        ('{"Name": "Desk"}', "Udi"),
        (file_of("agent", Extra=json.loads("[" * 200 + "]" * 200)), "nested"),
    ],
    ids=["type", "kind", "foreign", "no Udi", "deep"],
)
def test_what_cannot_be_imported_is_named(text, named):
    with pytest.raises(InvalidInput, match=named):
        read(text)


@pytest.mark.parametrize(
    ("kind", "keys", "caution"),
    [
        ("agent", {"GuardrailId": [GUARDRAIL]}, "GuardrailId .* Did you mean GuardrailIds"),
        ("agent", {"Config": '{"instruction": "Go"}'}, "Config.instruction .* Did you mean instructions"),
        ("agent", {"Config": '{"workflowId": "w"}'}, "Config.workflowId is not used"),
        ("agent", {"Config": "{}", "Instructions": "Go"}, "Instructions is not used"),
        (
            "agent",
            {"Scope": {"AllowRules": [{"Cultures": ["da"]}]}},
            "Scope.AllowRules.0.Cultures is unknown",
        ),
        ("guardrail", rule(Config={"searchPattern": "x", "wholeWords": False}), "Rules.0.Config.wholeWords"),
        (
            "connection",
            {"ProviderId": "openai", "Settings": {"region": "o"}},
            "Settings.region",
        ),
    ],
)
def test_a_dropped_value_that_could_matter_gets_a_caution(kind, keys, caution):
    text = file_of(kind, **keys)
    [given] = read(text).cautions
    assert re.match(caution, given)
    assert meaning(text)
    assert read(text).uda.text == text


def test_an_empty_unknown_setting_needs_no_caution():
    artifact = read(file_of("connection", ProviderId="openai", Settings={"zone": None, "region": ""}))
    assert (artifact.document["settings"], artifact.cautions) == ({}, ())


def test_a_plugin_that_is_not_installed_keeps_all_its_settings():
    [kept] = read(file_of("guardrail", **rule(EvaluatorId="pii", Config={"Kinds": [1]}))).document["rules"]
    assert kept["config"] == {"Kinds": [1]}
