import json

import pytest

from deploy.uda.uda_files import (
    CONNECTION,
    FIRST,
    GROUPS,
    GUARDRAIL,
    OTHER,
    PROFILE,
    changed_lines,
    edit,
    export,
    file_of,
    meaning,
    sample,
    udi,
)


@pytest.mark.parametrize("name", ["agent", "beta1_agent", "beta2_context", "settings"])
def test_what_was_not_edited_comes_back_as_it_was(name):
    text = "\ufeff" + sample(name).replace("\n", " \r\n") + "\r\n"
    assert edit(text, {}) == text


@pytest.mark.parametrize(
    ("name", "changes", "lines"),
    [
        ("agent", {"description": "Né"}, ['-"Description": "Finds slips",', r'+"Description": "N\u00E9",']),
        ("agent", {"description": None}, ['-"Description": "Finds slips",']),
        ("agent", {"isActive": False}, ['-"IsActive": true,']),
        ("agent", {"scope.allowRules.0.sections.0": "media"}, ['-"content"', '+"media"']),
        ("agent", {"surfaceIds": ["chat", "copilot"]}, ['+"chat",']),
        ("orchestrated_agent", {"isActive": True}, ['+"IsActive": true,']),
        ("profile", {"model.modelId": "big"}, ['-"ModelModelId": "small",', '+"ModelModelId": "big",']),
        ("profile", {"settings.maxTokens": 9}, ['-"maxTokens": null,', '+"maxTokens": 9,']),
        ("prompt", {"displayMode": "TipTapTool"}, ['+"DisplayMode": 1,']),
        ("guardrail", {"rules.0.action": "Warn"}, ['-"Action": 2,', '+"Action": 1,']),
        ("connection", {"settings.apiKey": None}, ['-"apiKey": "$Harbour:Key",']),
        (
            "beta1_agent",
            {"config.instructions": "Go"},
            ['-"Instructions": "Mend slips.",', '+"Instructions": "Go",'],
        ),
        ("beta1_agent", {"config.maxSteps": 5}, ['+"MaxSteps": 5,']),
        (
            "beta1_agent",
            {f"config.userGroupPermissions.{GROUPS['writers']}.allowedToolIds.0": "x"},
            ['-"set_value"', '+"x"'],
        ),
        (
            "beta2_context",
            {"resources.1.settings.toneDescription": "Dry"},
            ['-"toneDescription": "Calm",', '+"toneDescription": "Dry",'],
        ),
    ],
)
def test_an_edit_touches_only_the_lines_of_its_field(name, changes, lines):
    assert changed_lines(sample(name), edit(sample(name), changes)) == lines


def test_a_file_from_windows_keeps_its_ways():
    def from_windows(text):
        return "\ufeff" + text.replace("  ", "\t").replace("\n", "\r\n") + "\r\n"

    changes = {"tags": ["a", "b"], "scope.denyRules": [{"sections": ["media"]}], "guardrailIds": []}
    assert edit(from_windows(sample("agent")), changes) == from_windows(edit(sample("agent"), changes))


def test_spelling_and_unknown_keys_stay():
    text = f"""{{ "udi" : "{udi("profile").upper()}", "NAME": "Caf\\u00e9", "alias": "é",
      "Note": [1.50, "}},"], "modelproviderid": "openai", "ModelModelId": "m",
      "ConnectionUdi": "{udi("connection").upper()}", "capability": "chat", "tags": ["a"],
      "settings": {{"TEMPERATURE": 0.50, "topP": 1e0, "MaxTokens": 5}}}}"""
    edited = edit(text, {"settings.maxTokens": 6, "tags": ["a", "b"]})
    assert edited == text.replace('"MaxTokens": 5', '"MaxTokens": 6').replace('["a"]', '["a", "b"]')


def test_the_inside_of_a_config_stays_too():
    config = '{"flavour": 1.0, "Instructions": "Old", "outputSchema": {"maximum": 2.50}}'
    text = file_of("agent", Config=config)
    assert edit(text, {"config.instructions": "New"}) == text.replace("Old", "New")
    assert edit(sample("agent"), {"config.allowedToolScopeIds": ["web"]}) == sample("agent").replace(
        "search", "web"
    )


@pytest.mark.parametrize("keys", [{}, {"Config": None}, {"Config": " "}, {"Config": "{}"}])
def test_a_config_is_made_when_it_is_needed(keys):
    assert "Go" in json.loads(edit(file_of("agent", **keys), {"config.instructions": "Go"}))["Config"]


def test_unknown_keys_move_with_their_rules():
    rules = [
        {
            "EvaluatorId": "contains",
            "Name": name,
            "Config": {"searchPattern": name, "tint": name},
            "Mark": name,
        }
        for name in "abc"
    ]
    text = file_of("guardrail", Rules=rules)
    first, _, last = meaning(text)["rules"]
    document = meaning(text) | {"rules": [last | {"name": "z"}, first | {"id": FIRST}, first]}
    moved, new, kept = json.loads(export(text, document))["Rules"]
    assert (moved, kept) == (rules[2] | {"Name": "z"}, rules[0])
    assert (new["Id"], "Mark" in new) == (FIRST, False)


def test_an_edited_scope_rule_keeps_its_unknown_keys():
    rules = [{"Sections": [name], "Mark": name} for name in "abc"]
    text = file_of("agent", Scope={"AllowRules": rules, "Mode": 1})
    edited = edit(text, {"scope.allowRules": [{"sections": ["b"]}, {"sections": ["z"]}]})
    assert json.loads(edited)["Scope"] == {
        "AllowRules": [rules[1], {"Sections": ["z"], "Mark": "c"}],
        "Mode": 1,
    }


def test_dependencies_follow_the_references():
    listed = [
        {"Udi": "umb://document-type/" + "9" * 32},
        {"Udi": udi("guardrail", GUARDRAIL).upper(), "Ordering": True, "Mode": 1},
        {"Udi": udi("profile", PROFILE), "Mode": 0},
    ]
    text = json.dumps(json.loads(sample("agent")) | {"Dependencies": listed}, indent=2)
    edited = edit(text, {"profileId": OTHER, "guardrailIds": [GUARDRAIL, FIRST]})
    added = [{"Udi": udi("guardrail", FIRST)}, {"Udi": udi("profile", OTHER)}]
    assert json.loads(edited)["Dependencies"] == listed[:2] + added


def test_a_reference_that_the_site_knows_by_another_id_stays_until_it_is_edited():
    text = sample("agent")
    imported = meaning(text) | {"profileId": OTHER}
    assert export(text, imported | {"name": "Reader"}, imported=imported) == text.replace(
        "Proofreader", "Reader"
    )
    assert udi("profile", PROFILE) not in export(text, imported | {"profileId": None}, imported=imported)


def test_empty_settings_of_an_older_profile_stay_until_they_are_set():
    keys = {"ModelProviderId": "p", "ModelModelId": "m", "ConnectionUdi": udi("connection", CONNECTION)}
    text = file_of("profile", **keys, Settings={})
    assert edit(text, {"name": "Bench"}) == text.replace("Desk", "Bench")
    assert json.loads(edit(text, {"settings": {"maxTokens": 5}}))["Settings"]["maxTokens"] == 5


def test_a_new_resource_takes_the_shape_of_its_file():
    text = sample("beta2_context")
    new = {"id": OTHER, "resourceTypeId": "text", "name": "New", "settings": {"content": "Hi"}}
    edited = edit(text, {"resources": [*meaning(text)["resources"], new]})
    assert json.loads(edited)["Resources"][2]["Data"] == {"content": "Hi"}


def test_beta1_gains_and_loses_groups_by_alias():
    text = sample("beta1_agent")
    writers = meaning(text)["config"]["userGroupPermissions"][GROUPS["writers"]]
    edited = edit(text, {"config.userGroupPermissions": {GROUPS["writers"]: writers, GROUPS["legal"]: {}}})
    assert list(json.loads(edited)["UserGroupPermissions"]) == ["writers", "legal"]


def test_beta1_keeps_a_group_that_the_site_does_not_have():
    text = sample("beta1_agent")
    assert edit(text, {"name": "Reader"}, groups={}) == text.replace("Proofreader", "Reader")


@pytest.mark.parametrize(
    "changes",
    [
        {"guardrailIds": [GUARDRAIL]},
        {"config.outputSchema": {"type": "object"}},
        {f"config.userGroupPermissions.{OTHER}": {}},
    ],
)
def test_beta1_becomes_the_current_shape_when_it_cannot_hold_a_value(changes):
    edited = json.loads(
        edit(sample("beta1_agent").replace('"IsActive"', '"Mark": 1,\n  "IsActive"'), changes)
    )
    assert list(edited) == [
        *("Name", "Alias", "ProfileUdi", "AgentType", "Config", "GuardrailIds", "SurfaceIds", "Scope"),
        *("Mark", "IsActive", "Udi", "Dependencies", "__type", "__version"),
    ]
    assert edited["__version"] == "17.0.1"
