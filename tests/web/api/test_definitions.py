from uuid import uuid4

import pytest

UMBRACO = "/umbraco/ai/management/api/v1"
RULE = {"name": "Embargo", "evaluatorId": "contains", "config": {"searchPattern": "bluebird"}}

pytestmark = pytest.mark.parametrize("base", ["/api/v1", UMBRACO])


def named(alias, **fields):
    return {"alias": alias, "name": alias.title(), **fields}


@pytest.mark.parametrize(
    ("kind", "taken", "deleted"),
    [
        ("connection", 409, 200),
        ("profile", 400, 200),
        ("context", 400, 200),
        ("guardrail", 400, 200),
        ("prompt", 409, 204),
    ],
)
def test_every_kind_has_the_same_routes(api, base, kind, taken, deleted):
    fields = {
        "connection": {"providerId": "scripted"},
        "profile": {
            key: api("GET", "profiles/default")[key] for key in ("capability", "connectionId", "model")
        },
        "context": {"resources": [{"resourceTypeId": "text", "name": "A", "settings": {"content": "B"}}]},
        "guardrail": {"rules": [RULE]},
        "prompt": {"instructions": "Go."},
    }[kind]
    url = f"{base}/{kind}s"
    first, _ = (api("POST", url, named(alias, **fields), 201) for alias in ("zed-a", "zed-b"))
    api("POST", url, named("ZED-A", **fields), taken)
    page = api("GET", f"{url}?filter=ZED&skip=1&take=1")
    assert (page["total"], page["items"]) == (2, [api("GET", f"{url}/zed-b")])
    before = api("GET", f"{url}/{first}")
    api("PUT", f"{url}/zed-a", before)
    after = api("GET", f"{url}/zed-a")
    assert after == before | {"version": 2, "dateModified": after["dateModified"]}
    api("PUT", f"{url}/zed-a", before, 409)
    api("PUT", f"{url}/zed-a", after | {"alias": "zed-b"}, taken)
    assert api("GET", f"{url}/zed-a/exists") is True
    api("DELETE", f"{url}/{first}", status=deleted)
    assert api("GET", f"{url}/zed-a/exists") is False


def test_one_answer_names_every_fault(api, base):
    wrong = {
        "alias": "no spaces",
        "agentType": "standard",
        "isActive": True,
        "budget": {"tokens": -1},
        "surfaceIds": 1,
    }
    assert sorted(api("POST", f"{base}/agents", wrong, 400)["errors"]) == [
        "alias",
        "budget.tokens",
        "name",
        "surfaceIds",
    ]


def test_a_list_of_agents_is_light(api, base):
    whole, (item,) = (
        api("GET", f"{base}/agents/assistant"),
        api("GET", f"{base}/agents?surfaceId=Copilot")["items"],
    )
    assert item == {
        key: value for key, value in whole.items() if key not in ("config", "guardrailIds", "version")
    }


def test_what_is_in_use_however_deep_is_not_deleted(site, api, base):
    context, profile = api("POST", "contexts", named("house"), 201), api("GET", "profiles/default")
    judge = api("POST", "profiles", profile | named("judge", id=None), 201)
    rule = {"name": "Tone", "evaluatorId": "llm-judge", "config": {"profileId": judge}}
    guardrail = api("POST", "guardrails", named("tone", rules=[RULE, rule]), 201)
    site.change("profile", "default", settings={"guardrailIds": [guardrail]})
    site.add_agent("writer", contextIds=[context])
    api("POST", "prompts", named("kicker", instructions="Go.", contextIds=[context]), 201)
    for path, users in {
        "contexts/house": ["kicker", "writer"],
        "guardrails/tone": ["default"],
        "profiles/judge": ["tone"],
        "profiles/default": ["settings"],
        "connections/scripted": ["default", "judge"],
    }.items():
        refusal = api("DELETE", f"{base}/{path}", status=400)
        assert [user["alias"] for user in refusal["usedBy"]] == users
        assert all(alias in refusal["detail"] for alias in users)


def test_versions_are_listed_compared_and_rolled_back(site, api, base):
    site.add_agent("sub", instructions="Trim.")
    site.change(
        "agent",
        "sub",
        name="Sub-editor",
        isActive=False,
        config={"$type": "standard", "instructions": "Cut."},
    )
    url = f"{base}/versions/Agent/{api('GET', 'agents/sub')['id']}"
    history = api("GET", f"{url}?take=1")
    assert (history["total"], history["currentVersion"], history["versions"]) == (2, 2, history["items"])
    assert [(each["version"], each["createdByUserName"]) for each in history["items"]] == [(2, "admin")]
    assert api("GET", f"{url}/1")["body"]["config"]["instructions"] == "Trim."
    changes = {
        each["path"]: (each["oldValue"], each["newValue"])
        for each in api("GET", f"{url}/1/compare/2")["changes"]
    }
    assert changes == {
        "name": ("sub", "Sub-editor"),
        "config.instructions": ("Trim.", "Cut."),
        "isActive": ("true", "false") if base == UMBRACO else (True, False),
    }
    api("POST", f"{url}/1/rollback", status=204)
    assert (api("GET", "agents/sub")["version"], api("GET", f"{url}/1/compare/3")["changes"]) == (3, [])
    for missing in (
        f"{url}/4",
        f"{url}/{10**30}/compare/1",
        f"{base}/versions/widget/sub",
        f"{base}/versions/agent/{uuid4()}",
    ):
        api("GET", missing, status=404)


def test_a_key_is_in_no_answer_or_log_and_a_rollback_keeps_it_only_for_its_endpoint(
    site, api, base, model_server
):
    settings = {"endpoint": model_server.url, "apiKey": "sk-zebra42"}
    in_the_open = {"endpoint": f"{model_server.url}?api-version=1&api-key=zebra"}
    assert "zebra" not in str(
        api("POST", "connections", named("c", providerId="openai", settings=in_the_open), 400)
    )
    api("POST", "connections", named("c", providerId="openai", settings=settings), 201)
    site.change("connection", "c", settings={"endpoint": f"{model_server.url}/", "apiKey": "********"})
    api("POST", f"{base}/versions/connection/c/1/rollback", status=204)
    assert api("POST", f"{base}/connections/c/test")["success"] is True
    site.change("connection", "c", settings={"endpoint": f"{model_server.url}/other", "apiKey": "sk-zebra43"})
    api("POST", f"{base}/versions/connection/c/1/rollback", status=204)
    api("POST", f"{base}/connections/c/test")
    assert model_server.keys == ["Bearer sk-zebra42", None]
    paths = "connections", "versions/connection/c/4", "versions/connection/c/1/compare/4"
    assert "zebra" not in str([api("GET", f"{base}/{path}") for path in paths]) + str(site.audited("change"))


def test_a_client_of_umbraco_does_not_lift_limits_that_it_does_not_know(site, api, base):
    site.change(
        "agent",
        "assistant",
        groupIds=[str(uuid4())],
        runBudget={"tokens": 5},
        config={"$type": "standard", "maxSteps": 2},
    )
    api("PUT", f"{base}/agents/assistant", named("assistant"))
    agent, profile = api("GET", "agents/assistant"), api("GET", "profiles/default")
    site.change("profile", "default", settings={"contextWindow": 4096, "temperature": 1})
    api("PUT", f"{base}/profiles/default", profile | {"version": None, "settings": {"$type": "chat"}})
    settings = api("GET", "profiles/default")["settings"]
    kept = agent["config"]["maxSteps"], settings["contextWindow"], settings["temperature"]
    assert kept == ((2, 4096, None) if base == UMBRACO else (20, None, None))
    assert (bool(agent["groupIds"]), bool(agent["runBudget"]), agent["surfaceIds"]) == (
        base == UMBRACO,
        base == UMBRACO,
        [],
    )


def test_the_policy_has_its_defaults_until_it_is_saved(api, base):
    policy = api("GET", f"{base}/policy")
    assert (policy["selfRegistration"], policy["retention"]["auditDays"]) == (False, 14)
    assert api("PUT", f"{base}/policy", policy | {"currency": "EUR"})["version"] == 1
    api("PUT", f"{base}/policy", policy, 409)


def test_changing_one_rule_of_the_policy_keeps_the_others(api, base):
    rules = {"secondReviewerPaths": ["/legal"], "userBudget": {"tokens": 5}, "retention": {"auditDays": 400}}
    before = api("PUT", f"{base}/policy", rules)
    after = api("PUT", f"{base}/policy", {"selfRegistration": True, "retention": {"keepText": False}})
    assert (after["secondReviewerPaths"], after["userBudget"]) == (["/legal"], before["userBudget"])
    assert after["retention"] == before["retention"] | {"auditDays": 400, "keepText": False}
    assert api("PUT", f"{base}/policy", {"userBudget": None})["userBudget"] is None


@pytest.mark.parametrize(
    ("route", "body", "key"),
    [
        ("POST tokens", {"scope": ["chat"]}, "scope"),
        ("POST tokens", {"expires": "2030-01-01"}, "expires"),
        ("POST groups", named("g", contentRoot=["/news"]), "contentRoot"),
        ("POST groups", named("g", contentRoots=["/news/*"]), "contentRoots"),
        ("POST users", {"username": "u", "role": "editor", "group": "g"}, "group"),
        ("PUT users/admin", {"budgets": {"tokens": 1}}, "budgets"),
        ("POST agents", named("a", budget={"maxTokens": 1}), "budget.maxTokens"),
        ("POST agents", named("a", groups=["g"]), "groups"),
        ("POST agents", named("a", guardrails=["g"]), "guardrails"),
        ("PUT policy", {"secondReviewerPath": ["/a"]}, "secondReviewerPath"),
        ("PUT policy", {"secondReviewerPaths": ["/legal/terms.md"]}, "secondReviewerPaths"),
    ],
)
def test_a_misspelt_restriction_is_refused_instead_of_dropped(api, base, route, body, key):
    assert list(api(*route.split(), body, 400)["errors"]) == [key]


def test_an_empty_query_value_is_no_value(api, base):
    assert api("GET", f"{base}/agents?profileId=&isActive=&take=") == api("GET", f"{base}/agents")
    assert api("GET", f"{base}/agents/assistant/exists?excludeId=") is True


def test_what_can_be_granted_and_looked_for_is_listed(api, base):
    assert " ".join(each["id"] for each in api("GET", f"{base}/tools/scopes")) == (
        "content-read content-write decks downloads files mail-read mail-send office pdf schedules search"
        " spreadsheet templates versions web word"
    )
    off = {each["scopeId"] for each in api("GET", f"{base}/tools") if not each["isAvailable"]}
    assert off == {"office"}
    assert "get_context_resource" not in [each["id"] for each in api("GET", f"{base}/tools")]
    evaluators = {each["id"]: each["configSchema"] for each in api("GET", f"{base}/guardrail-evaluators")}
    assert evaluators["contains"]["required"] == ["searchPattern"]
