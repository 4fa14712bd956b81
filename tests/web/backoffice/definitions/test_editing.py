import re
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID, uuid4

import pytest

from copydesk import DefinitionKind, refers_to
from copydesk.definitions.kinds import KINDS
from copydesk.definitions.secrets import MASK, revealed_settings
from copydesk.plugins.kinds import adopted
from copydesk.webhooks.signing import new_secret
from support.browser import form_data

GONE = str(uuid4())
FILLED = [(kind.name, kind.name if kind.only_id else "full") for kind in KINDS]
FILLED += [("agent", "flow"), ("agent", "bare"), ("agent", "alien"), ("connection", "alien")]
FILLED += [("profile", "bare"), ("test", "field")]


@pytest.fixture
def filled(site, tmp_path):
    """One or more of each kind, with odd values, secrets and the ids of plugins that are not here."""
    group = str(site.add_user("ann", content_roots=["/"]).group_ids[0])
    address = {"url": "http://x.test/mcp", "token": "sk-1", "headers": '{"X-Key": "sk-1"}'}
    site.define("mcp-server", "full", settings=address, safeTools=["not.listed"], timeoutSeconds=7)
    connection = site.define(
        "connection", "full", providerId="openai", settings={"endpoint": "http://x.test/v1", "apiKey": "sk-1"}
    )
    site.define("connection", "alien", providerId="alien", settings={"apiKey": "sk-2", "depth": [1]})
    resources = [
        {"resourceTypeId": "text", "name": "B", "sortOrder": 7, "settings": {"content": "\nOne\r\nTwo "}},
        {"resourceTypeId": "Brand-Voice", "name": "A", "sortOrder": 2, "injectionMode": "OnDemand"},
        {"resourceTypeId": "alien", "name": "C", "sortOrder": 2, "settings": {"x": 1}},
    ]
    context = site.define("context", "full", resources=resources)
    rules = [
        {
            "evaluatorId": "regex",
            "name": "R",
            "config": {"pattern": " a+ "},
            "action": "Redact",
            "sortOrder": 5,
        },
        {"evaluatorId": "alien", "name": "S", "config": {"level": 3}},
    ]
    guardrail = site.define("guardrail", "full", rules=rules)
    model = {
        "capability": "Chat",
        "connectionId": connection,
        "model": {"providerId": "other", "modelId": "m"},
    }
    settings = {"temperature": 0.25, "contextIds": [GONE, context], "toolCalling": False}
    profile = site.define("profile", "full", **model, settings=settings, price={"input": 1, "output": 2.5})
    site.define("profile", "bare", **model)
    scope = {"allowRules": [{"contentTypeAliases": ["gone"], "propertyAliases": []}], "denyRules": [{}]}
    prompt = site.define("prompt", "full", instructions="Go {{x}}", scope=scope, guardrailIds=[guardrail])
    config = {
        "$type": "standard",
        "instructions": "</textarea>",
        "allowedToolIds": ["alien", "Get_Umbraco_Content", "set_field"],
        "allowedToolScopeIds": ["search", "alien"],
        "outputSchema": {"type": "object"},
        "userGroupPermissions": {group: {"deniedToolIds": ["alien", "set_field"]}, GONE: {}},
    }
    scope = {
        "allowRules": [{"sections": ["Umb.Section.Content", "media"]}],
        "denyRules": [{"entityTypes": []}],
    }
    limits = {"budget": {"cost": 5, "period": "day"}, "runBudget": {"tokens": 9}, "groupIds": [GONE, group]}
    site.define("agent", "full", config=config, scope=scope, profileId=profile, surfaceIds=["x"], **limits)
    site.add_agent("flow", workflowId="Fill-Field", settings={"field": "f", "instructions": "I", "typo": 1})
    site.add_agent("bare", workflowId="report")
    site.add_agent("alien", workflowId="alien", settings=[1, {"a": None}])
    graders = [
        {
            "graderTypeId": "guardrail",
            "name": "G",
            "config": {"evaluatorId": "regex", "evaluatorConfig": {"pattern": "x"}},
        },
        {"graderTypeId": "edits", "name": "E", "config": {"equals": 3}, "negate": True},
        {"graderTypeId": "alien", "name": "A", "config": {"y": 2}},
    ]
    mock = {"mockEntity": {"data": {"properties": [{"alias": "n", "value": 5}]}}}
    site.define(
        "test",
        "full",
        testFeatureId="agent",
        testTargetId=str(site.change("agent", "renamer").id),
        testFeatureConfig={"message": "Hi", "inputs": {"old": "a", "new": "b"}, "entityContext": mock},
        graders=graders,
        variations=[{"name": "V", "testFeatureConfig": {"limit": 10}}, {"name": "W", "contextIds": []}],
    )
    task = {"propertyAlias": "title", "entityId": GONE, "variables": {"x": 1}}
    site.define(
        "test", "field", testFeatureId="prompt", testTargetId=prompt, testFeatureConfig=task, graders=graders
    )
    fields = [
        {"name": "size", "type": "number", "minimum": 0},
        {"name": "kind", "type": "choice", "choices": ["a", "b"], "multiple": True},
        {"name": "see", "type": "reference", "types": ["gone"], "description": "Two\nlines"},
    ]
    site.define("content-type", "full", fields=fields, languages=["de"])
    account = {"url": "https://x.test", "username": "u", "password": "pw-3"}
    site.define("source", "full", type="wordpress", root="/blog", settings=account, isActive=False)
    site.define(
        "webhook", "full", settings={"url": "https://x.test", "secret": new_secret()}, events=["content.edit"]
    )
    site.change("settings", "settings", classifierChatProfileId=profile)
    site.set_policy(
        userBudget={"tokens": 5}, delivery={"paths": ["/"]}, personalEndpoints=["http://x.test/v1"]
    )


def secrets_of(site, document):
    with site.core.database.read() as uow:
        record = uow.definitions.by_id(UUID(document["id"]))
    return revealed_settings(site.core.vault, record) if record.secrets else {}


def test_an_untouched_form_changes_nothing_and_a_touched_one_nothing_else(site, pages, filled):
    for kind, key in FILLED:
        before, page = pages.stored(kind, key), pages.get(f"{kind}/{key}")
        secrets = secrets_of(site, before)
        assert not re.search("sk-1|sk-2|pw-3|whsec_[A-Za-z0-9+/]{20}", page.text)
        assert (pages.send(f"{kind}/{key}").status_code, pages.stored(kind, key)) == (303, before), (
            kind,
            key,
        )
        if key != kind:
            pages.send(f"{kind}/{key}", {"name": "Other"})
            after = pages.stored(kind, key)
            assert after == before | {
                "name": "Other",
                "version": before["version"] + 1,
                "dateModified": after["dateModified"],
            }
            assert secrets_of(site, after) == secrets


def test_every_page_of_every_kind_opens(pages, filled):
    assert "Guardrails" in pages.client.get("/definitions").text
    for kind, key in FILLED:
        rest = ["", "/history"] if key == kind else ["", "/history", "/duplicate", "/delete"]
        for address in (*(f"{kind}/{key}{each}" for each in rest), *([kind, f"{kind}/new"] * (key != kind))):
            assert pages.get(address).status_code == 200, address


def test_a_duplicate_is_the_same_but_for_its_secrets(pages, filled):
    own = ("id", "alias", "name", "version", "dateCreated", "dateModified")
    for kind in "agent", "test", "prompt", "content-type", "profile":
        assert pages.send(f"{kind}/full/duplicate").status_code == 303, kind
        original, copy = pages.stored(kind, "full"), pages.stored(kind, "full-copy")
        assert copy == original | {key: copy[key] for key in own}
    pages.send("connection/full/duplicate")
    assert pages.stored("connection", "full-copy")["settings"]["apiKey"] is None


@pytest.mark.parametrize(("kind", "key"), [("connection", "full"), ("source", "full"), ("guardrail", "full")])
def test_only_a_missing_plugin_gets_a_json_box(pages, filled, kind, key):
    assert pages.get(f"{kind}/{key}").text.count('class="json"') == (kind == "guardrail")


def test_a_new_one_starts_from_the_query_and_gets_an_alias_from_its_name(pages, tmp_path):
    assert "Where is the content?" in pages.get("source/new").text
    address = f"source/new?type=folder&settings.folder={tmp_path}&root=/docs"
    assert pages.send(address, {"name": "Café docs!"}).status_code == 303
    source = pages.stored("source", "cafe-docs")
    assert (source["type"], source["root"], source["settings"]["folder"]) == (
        "folder",
        "/docs",
        str(tmp_path),
    )
    taken = pages.send(address, {"name": "Cafe docs"})
    assert re.search(r'id="field-alias-about".*?Choose another alias', taken.text, re.DOTALL)


def test_a_profile_takes_its_provider_from_its_connection(pages, filled):
    typed = {"name": "P", "model.modelId": "big", "settings.temperature": "0.5"}
    assert pages.send("profile/new?capability=Chat", typed).text.count('class="fault"') == 1
    pages.send(
        "profile/new?capability=Chat", typed | {"connectionId": pages.stored("connection", "full")["id"]}
    )
    profile = pages.stored("profile", "p")
    assert (profile["model"], profile["settings"]["temperature"]) == (
        {"providerId": "openai", "modelId": "big"},
        0.5,
    )


def test_rules_follow_their_evaluator_and_get_their_own_ids_and_order(pages):
    address = "guardrail/new"
    page = pages.send(address, {"name": "G", "rules.0.evaluatorId": "regex", "_reshape": "add:rules"})
    page = pages.send(address, {"rules.1.evaluatorId": "contains", "_reshape": ""}, page)
    typed = {"rules.0.name": "A", "rules.0.config.pattern": "a+", "rules.1.name": "B"}
    page = pages.send(address, typed, page)
    assert 'id="field-rules-1-config-searchPattern-about"' in page.text
    pages.send(address, {"rules.1.config.searchPattern": "b"}, page)
    first, second = pages.stored("guardrail", "g")["rules"]
    assert first["id"] != second["id"]

    page = pages.send("guardrail/g", {"rules.0.evaluatorId": "llm-judge", "_reshape": "up:rules.1"})
    pages.send("guardrail/g", page=page)
    rules = pages.stored("guardrail", "g")["rules"]
    assert [(rule["id"], rule["sortOrder"]) for rule in rules] == [(second["id"], 0), (first["id"], 1)]
    assert "pattern" not in rules[1]["config"]


def test_a_field_that_changes_its_type_drops_the_options_of_the_old_one(pages, filled):
    pages.send(
        "content-type/full", page=pages.send("content-type/full", {"fields.1.type": "text", "_reshape": ""})
    )
    field = pages.stored("content-type", "full")["fields"][1]
    assert (field["type"], field["choices"], field["multiple"]) == ("text", [], False)


def test_a_new_address_drops_the_key_and_says_so(pages, filled):
    answer = pages.send("connection/full", {"settings.endpoint": "http://y.test/v1"})
    assert pages.stored("connection", "full")["settings"]["apiKey"] is None
    assert "enter the secret again" in pages.client.get(answer.location).text


def test_a_save_against_a_newer_version_keeps_both_sides(site, pages):
    site.define("prompt", "p", instructions="One", description="Old")
    opened = pages.get("prompt/p")
    site.change("prompt", "p", description="Theirs", optionCount=3)
    refused = pages.send("prompt/p", {"instructions": "Mine"}, opened)
    assert (refused.status_code, form_data(refused.text)["instructions"]) == (409, ["Mine"])
    assert "<ins>Theirs</ins>" in refused.text

    site.change("prompt", "p", tags=["late"])
    refused = pages.send("prompt/p", {"onto": "2"}, refused)
    assert refused.status_code == 409
    pages.send("prompt/p", {"onto": "3"}, refused)
    saved = pages.stored("prompt", "p")
    assert [saved[key] for key in ("instructions", "description", "optionCount", "tags")] == [
        "Mine",
        "Theirs",
        3,
        ["late"],
    ]


def test_two_first_saves_of_the_policy_keep_both_sides(site, pages):
    opened = pages.get("policy/policy")
    site.set_policy(selfRegistration=True)
    pages.send("policy/policy", {"onto": "1"}, pages.send("policy/policy", {"currency": "EUR"}, opened))
    assert [pages.stored("policy", "policy")[key] for key in ("currency", "selfRegistration")] == [
        "EUR",
        True,
    ]


def test_history_compares_in_words_and_rolls_back(site, pages):
    context = site.define("context", "voice")
    site.define("prompt", "p", instructions="Be brief")
    site.change("prompt", "p", instructions="Be kind", contextIds=[context])
    history = pages.get("prompt/p/history").text
    assert all(part in history for part in ("<del>brief</del>", "<b>Contexts</b>", "<ins>voice</ins>"))
    pages.client.post("/definitions/prompt/p/history/1/roll-back")
    assert [pages.stored("prompt", "p")[key] for key in ("instructions", "version")] == ["Be brief", 3]
    assert pages.get("prompt/p/history?from=0&to=99999999999999999999").status_code == 404


def test_one_in_use_links_to_its_users_instead_of_going(site, pages):
    prompt = site.define("prompt", "p", instructions="Go", contextIds=[site.define("context", "voice")])
    refused = pages.client.post("/definitions/context/voice/delete")
    assert (refused.status_code, f"/definitions/prompt/{prompt}" in refused.text) == (400, True)
    for address in "prompt/p", "context/voice":
        assert pages.client.post(f"/definitions/{address}/delete").status_code == 303
        assert pages.get(address).status_code == 404


def test_a_list_is_searched_and_paged(site, pages):
    for number in range(52):
        site.define("context", f"c{number:02}")
    assert re.findall(r">(c\d\d)</a>", pages.get("context?page=2").text) == ["c50", "c51"]
    assert re.findall(r">(c\d\d)</a>", pages.get("context?q=C07").text) == ["c07"]


def test_a_connection_is_tested_and_lists_its_models(site, pages, model_server):
    site.define("connection", "good", providerId="openai", settings={"endpoint": model_server.url})
    site.define("connection", "bad", providerId="openai", settings={"endpoint": f"{model_server.url}/no"})
    assert "It works, and offers 1 model" in pages.client.post("/definitions/connection/good/test").text
    assert "notice bad" in pages.client.post("/definitions/connection/bad/test").text
    assert pages.get("connection/good/models").json == {"models": ["m"], "fault": None}


@dataclass(frozen=True, kw_only=True)
class Term:
    """A word that the site spells one way."""

    spelling: str
    context_id: Annotated[UUID | None, refers_to("context")] = None


def test_a_plugins_kind_gets_the_same_pages(site, pages):
    site.core.registry.kinds["term"] = adopted(DefinitionKind(name="term", body=Term))
    context = site.define("context", "voice")
    assert "A word that the site spells one way." in pages.client.get("/definitions").text
    pages.send("term/new", {"name": "Email", "spelling": "email", "contextId": context})
    assert pages.stored("term", "email")["contextId"] == context
    assert all("Email" in pages.get(address).text for address in ("term", "context/voice"))


def test_an_editor_reads_but_cannot_change(site, pages_for, filled):
    ann = pages_for("ann")
    page = ann.get("agent/full")
    assert "You can read this" in page.text
    assert {name.partition(".")[0] for name in form_data(page.text)} <= {
        "csrf_token",
        "_form",
        "version",
        "trial",
        "scope",
        "config",
    }
    assert not re.search("Guardrails|Policy", ann.client.get("/definitions").text)
    assert "/definitions/test/" not in ann.get("prompt/full").text
    for address in (
        "guardrail",
        "guardrail/full",
        "policy/policy",
        "agent/new",
        "agent/full/duplicate",
        "agent/full/delete",
    ):
        assert ann.get(address).status_code == 403, address
    assert ann.get("connection/full").status_code == 404
    for address in "prompt/full", "prompt/full/delete", "prompt/full/history/1/roll-back":
        assert ann.client.post(f"/definitions/{address}", data={"name": "Mine"}).status_code == 403


@pytest.mark.parametrize("role", ["editor", "member"])
def test_a_user_brings_their_own_key(site, pages, pages_for, filled, role):
    user, own = site.add_user("bo", role), pages_for("bo")
    typed = {"name": "Own", "settings.endpoint": "http://x.test/v1", "settings.apiKey": "sk-9"}
    connection = own.send("connection/new?providerId=openai", typed).location.rpartition("/")[2]
    typed = {"name": "Own", "connectionId": connection, "model.modelId": "m"}
    profile = own.send("profile/new?capability=Chat", typed).location.rpartition("/")[2]
    assert own.send(f"profile/{profile}", {"name": "Mine"}).status_code == 303
    assert pages.stored("profile", profile)["ownerId"] == str(user.id)
    assert pages_for("ann").get(f"connection/{connection}").status_code == 404
    assert "Its owner can change it" in pages.get(f"connection/{connection}").text


def test_a_deploy_only_site_takes_secrets_and_nothing_else(site, pages, filled):
    opened = pages.get("prompt/full")
    site.set_policy(deployOnly=True)
    assert "Only deploys change" in pages.get("agent/full").text
    refused = pages.send("prompt/full", {"instructions": "Mine"}, opened)
    assert (refused.status_code, "Mine" in refused.text) == (403, True)

    before = pages.stored("connection", "full")
    assert form_data(pages.get("connection/full").text)["settings.apiKey"] == [MASK]
    assert pages.send("connection/full", {"settings.apiKey": "sk-new"}).status_code == 303
    assert secrets_of(site, before)["apiKey"] == "sk-new"
    assert pages.send("policy/policy", {"deployOnly": []}).status_code == 303


@pytest.mark.parametrize("junk", ["", "\0", "9" * 30])
def test_junk_in_any_field_is_no_server_error(pages, filled, junk):
    for kind, key in FILLED:
        for address in f"{kind}/{key}", *[f"{kind}/{key}/duplicate"] * (key != kind):
            names = form_data(pages.get(address).text).keys() - {"_form", "_drawn"}
            assert pages.send(address, dict.fromkeys(names, junk)).status_code < 500, address
            assert pages.client.post(f"/definitions/{address}").status_code < 500, address


@pytest.mark.parametrize("typed", [f"{MASK}sk-new", f"sk-new{MASK}", "***sk-new*****"])
def test_a_secret_pasted_into_the_mask_replaces_the_stored_one(site, pages, filled, typed):
    assert pages.send("connection/full", {"settings.apiKey": typed}).status_code == 303
    assert secrets_of(site, pages.stored("connection", "full"))["apiKey"] == "sk-new"


def test_what_is_left_of_the_mask_is_no_secret(site, pages, filled):
    assert "Enter the whole secret" in pages.send("connection/full", {"settings.apiKey": MASK[1:]}).text
    assert secrets_of(site, pages.stored("connection", "full"))["apiKey"] == "sk-1"


def test_a_fault_in_a_row_names_the_row(pages):
    faults = re.findall(r'<li><a href="#field-[^"]+">(.*?)</a>', pages.send("guardrail/new").text)
    assert faults == ["Name", "Rule 1, Acts if the text", "Rule 1, Name"]


def test_a_name_in_another_script_gets_an_alias(pages):
    assert pages.send("content-type/new", {"name": "مقالة"}).status_code == 303


def test_a_guardrail_says_that_it_checks_nothing_until_it_is_named(site, pages):
    guardrail = site.define("guardrail", "embargo")
    assert "It checks nothing yet" in pages.get("guardrail/embargo").text
    site.change("agent", "assistant", guardrailIds=[guardrail])
    assert "It checks nothing yet" not in pages.get("guardrail/embargo").text


def test_a_context_says_that_no_model_reads_it_until_it_is_named(site, pages):
    context = site.define("context", "voice")
    assert "No model reads it yet" in pages.get("context/voice").text
    site.define("agent", "writer", config={"$type": "standard", "contextIds": [context]})
    assert "No model reads it yet" not in pages.get("context/voice").text
