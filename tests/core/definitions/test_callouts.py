"""What each kind tells a deploy's plan."""

import itertools
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

import pytest
from hypothesis import given
from hypothesis import strategies as st

from copydesk import Provider, Secret, Workflow, schemas, tool
from copydesk.accounts.actor import Actor
from copydesk.accounts.users import Group, Role, User
from copydesk.agents.access import Place, decide_agent, decide_tool
from copydesk.definitions.definition import Shift
from copydesk.plugins.loader import load_plugins
from support.site import offering

A, B = (str(UUID(int=number)) for number in (1, 2))
ALIASES = {UUID(A): "a", UUID(B): "b"}
REQUIRED = {
    "connection": {"providerId": "openai"},
    "profile": {"capability": "Chat", "connectionId": A, "model": {"providerId": "openai", "modelId": "m"}},
    "prompt": {"instructions": "Shorten it."},
    "test": {
        "testFeatureId": "agent",
        "testTargetId": A,
        "testFeatureConfig": {"message": "Hello."},
        "graders": [{"graderTypeId": "unknown", "name": "g"}],
    },
}


@dataclass(frozen=True)
class Hidden:
    endpoint: Annotated[str, Secret] = ""


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    hidden = Provider(id="hidden", name="Hidden", settings=Hidden, connect=None)
    return load_plugins(tmp_path_factory.mktemp("plugins"), [offering(providers=[hidden])])


def body(registry, kind, fields):
    of = registry.kinds[kind]
    return of.refine(schemas.load(of.body, REQUIRED.get(kind, {}) | fields, "It"), registry)


def widened(registry, kind, old, new):
    old = None if old is None else body(registry, kind, old)
    shift = Shift(old=old, new=body(registry, kind, new), registry=registry, alias=ALIASES.__getitem__)
    return list(registry.kinds[kind].widenings(shift))


def lacked(registry, kind, fields):
    return list(registry.kinds[kind].lacks(body(registry, kind, fields), registry))


def grants(ids=(), scopes=()):
    return {"allowedToolIds": list(ids), "allowedToolScopeIds": list(scopes)}


def denies(ids=(), scopes=()):
    return {"deniedToolIds": list(ids), "deniedToolScopeIds": list(scopes)}


def tools(ids=(), scopes=(), **groups):
    by_id = {{"a": A, "b": B}[alias]: lists for alias, lists in groups.items()}
    return {"config": {"$type": "standard", **grants(ids, scopes), "userGroupPermissions": by_id}}


def flow(workflow, **settings):
    config = {"$type": "orchestrated", "workflowId": workflow, "settings": settings or None}
    return {"agentType": "orchestrated", "config": config}


def scope(allow=(), deny=()):
    allow, deny = ([{"sections": each} for each in rules] for rules in (allow, deny))
    return {"scope": {"allowRules": allow, "denyRules": deny}}


def rule(name="r", pattern="hunter2", **fields):
    return {"name": name, "evaluatorId": "regex", "config": {"pattern": pattern}, **fields}


def grader(name="g", **fields):
    return {"name": name, "graderTypeId": "unknown", **fields}


def endpoint(address, provider="openai"):
    return {"providerId": provider, "settings": {"endpoint": address}}


WRITES = ["content-write"]
ONE_WAY = [
    ("agent", {}, tools(["set_field", "SET_VALUE"]), "It gains the tool 'set_field'."),
    ("agent", {}, tools(["not_installed"]), "It gains the tool 'not_installed'."),
    ("agent", tools(["set_field"]), tools([], WRITES), "It gains the tool scope 'content-write'."),
    ("agent", tools([], ["entity-write"]), tools([], WRITES), "It gains the tool scope 'content-write'."),
    ("agent", tools(a=grants(["set_field"])), tools(["set_field"]), "It gains the tool 'set_field'."),
    ("agent", {}, tools(a=grants([], ["search"])), "It gains the tool scope 'search' for the group 'a'."),
    (
        "agent",
        tools([], WRITES, a=denies(["set_value"])),
        tools([], WRITES),
        "It no longer denies the tool 'set_value' to the group 'a'.",
    ),
    (
        "agent",
        tools(a=denies([], WRITES), b=grants([], WRITES)),
        tools(a=denies(["set_field"]), b=grants([], WRITES)),
        "It no longer denies the tool scope 'content-write' to the group 'a'.",
    ),
    (
        "agent",
        tools([], ["general"], a=denies(["in_a_browser"])),
        tools([], ["general"]),
        "It no longer denies the tool 'in_a_browser' to the group 'a'.",
    ),
    ("agent", {}, {"applyAtOnce": True}, "It applies its changes at once, without review."),
    ("agent", {}, {"openToMembers": True}, "It is opened to members."),
    ("agent", {"isActive": False}, {}, "It is switched on."),
    ("agent", {"guardrailIds": [A, B]}, {"guardrailIds": [B]}, "It loses the guardrail 'a'."),
    ("agent", {"groupIds": [A]}, {}, "It is no longer limited to certain groups."),
    ("agent", {"groupIds": [A]}, {"groupIds": [B, A]}, "It is opened to the group 'b'."),
    ("agent", {}, {"surfaceIds": ["kiosk"]}, "It is offered on the surface 'kiosk'."),
    ("agent", scope([["x"]]), scope([["x", "y"]]), "Its scope rules offer it in more places."),
    ("agent", scope([["x"]]), scope(deny=[["y"]]), "Its scope rules offer it in more places."),
    ("agent", scope(deny=[["x"]]), {}, "Its scope rules offer it in more places."),
    ("agent", {}, {"config": {"$type": "standard", "maxSteps": 30}}, "It may take 30 steps instead of 20."),
    ("agent", {"budget": {"tokens": 0}}, {}, "Its budget is removed."),
    (
        "agent",
        {"budget": {"tokens": 1000}},
        {"budget": {"tokens": 2_000_000}},
        "Its budget in tokens rises from 1,000 to 2,000,000.",
    ),
    (
        "agent",
        {"budget": {"cost": 5}},
        {"budget": {"cost": 5, "period": "day"}},
        "Its budget starts afresh each day instead of each month.",
    ),
    (
        "agent",
        {"runBudget": {"tokens": 9, "cost": 0.5}},
        {"runBudget": {"tokens": 9}},
        "Its budget for one run no longer limits money.",
    ),
    ("connection", {"isActive": False}, {}, "It is switched on."),
    ("profile", {"settings": {"guardrailIds": [A]}}, {}, "It loses the guardrail 'a'."),
    (
        "profile",
        {"price": {"input": 1, "output": 2}},
        {},
        "Its price is removed, so budgets in money no longer count it.",
    ),
    (
        "profile",
        {"price": {"input": 1, "output": 2}},
        {"price": {"input": 1, "output": 1}},
        "Its price is lowered, so budgets in money last longer.",
    ),
    ("settings", {}, {"defaultEmbeddingProfileId": A}, "The default embedding profile becomes 'a'."),
    ("guardrail", {"rules": [rule()]}, {}, "Its rule 'r' is removed."),
    (
        "guardrail",
        {"rules": [rule(action="Redact")]},
        {"rules": [rule(action="Warn")]},
        "Its rule 'r' warns instead of redacting.",
    ),
    ("prompt", {"guardrailIds": [A]}, {}, "It loses the guardrail 'a'."),
    ("prompt", {"includeEntityContext": False}, {}, "It shows the model the whole page."),
    (
        "prompt",
        {},
        {"scope": {"allowRules": [{"propertyAliases": ["title"]}]}},
        "Its scope rules offer it on more fields.",
    ),
    ("test", {}, {"isActive": False}, "It is switched off."),
    ("test", {"graders": [grader(), grader("h", negate=True)]}, {}, "Its grader 'h' is removed."),
    ("test", {}, {"graders": [grader(severity="Warning")]}, "Its grader 'g' no longer fails a run."),
]


@pytest.mark.parametrize(("kind", "narrow", "wide", "sentence"), ONE_WAY)
def test_a_widening_is_called_out_and_its_reverse_is_not(registry, kind, narrow, wide, sentence):
    assert widened(registry, kind, narrow, wide) == [sentence]
    assert widened(registry, kind, wide, narrow) == widened(registry, kind, wide, wide) == []


@pytest.mark.parametrize(
    ("kind", "old", "new", "sentences"),
    [
        ("agent", {}, {"profileId": A}, ["It uses the profile 'a' instead of the default profile."]),
        ("prompt", {"profileId": A}, {}, ["It uses the default profile instead of the profile 'a'."]),
        (
            "agent",
            flow("fill-field"),
            flow("rename"),
            ["It runs the workflow 'rename' instead of 'fill-field'."],
        ),
        ("profile", {}, {"connectionId": B}, ["It uses the connection 'b' instead of 'a'."]),
        (
            "profile",
            {},
            {"model": {"providerId": "openai", "modelId": "n"}},
            ["It uses the model 'n' instead of 'm'."],
        ),
        (
            "settings",
            {"defaultChatProfileId": A, "classifierChatProfileId": A},
            {"defaultChatProfileId": B},
            [
                "The default chat profile becomes 'b' instead of 'a'.",
                "The classifier's profile becomes 'b' instead of 'a'.",
            ],
        ),
        (
            "connection",
            endpoint("http://old.test/v1"),
            {},
            ["Its endpoint changes from 'http://old.test/v1' to 'https://api.openai.com/v1'."],
        ),
        (
            "guardrail",
            {"rules": [rule(id=A)]},
            {"rules": [rule("renamed", "hunter3", id=A, phase="PreGenerate")]},
            [
                "Its rule 'r' no longer checks what models reply.",
                "Its rule 'r' has another config, and may catch less.",
            ],
        ),
        ("test", {}, {"graders": [grader(negate=True)]}, ["Its grader 'g' checks something else."]),
    ],
)
def test_a_swap_is_called_out(registry, kind, old, new, sentences):
    assert widened(registry, kind, old, new) == sentences


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("agent", tools(["set_field", "x"], ["search"]), tools(["X", "Set_Value"], ["SEARCH"])),
        ("agent", {}, tools(["get_context_resource"])),
        ("agent", tools(["set_field"], a=denies(["set_field"])), {}),
        ("agent", {}, tools(a=grants(["set_field"]) | denies([], WRITES))),
        ("agent", flow("rename"), flow("RENAME")),
        ("agent", {"surfaceIds": ["a", "b"]}, {"surfaceIds": ["B", "A"]}),
        ("agent", scope([["x"], ["y"]]), scope([["Y", "X"]])),
        ("agent", {"budget": {"tokens": 3100}}, {"budget": {"tokens": 100, "period": "day"}}),
        ("agent", {"budget": {}}, {}),
        ("connection", endpoint("http://host.test/v1"), endpoint("http://HOST.test/v1/")),
        (
            "guardrail",
            {"rules": [rule(), rule("s", "x")]},
            {"rules": [rule("t", "x"), rule(evaluatorId="Regex")]},
        ),
        ("profile", {"price": {"input": 0, "output": 0}}, {}),
    ],
)
def test_a_change_that_widens_nothing_says_nothing(registry, kind, old, new):
    assert widened(registry, kind, old, new) == []


def test_a_new_definition_lists_only_what_is_notable(registry):
    dull = {"surfaceIds": ["copilot"], "profileId": A, "groupIds": [A], "budget": {"tokens": 1}}
    agent = tools(["set_field"], WRITES) | dull | {"applyAtOnce": True, "openToMembers": True}
    assert widened(registry, "agent", None, agent) == [
        "It gains the tool scope 'content-write'.",
        "It applies its changes at once, without review.",
        "It is opened to members.",
    ]
    assert widened(registry, "agent", None, flow("rename")) == [
        "It runs the workflow 'rename'.",
        *(f"Its workflow gains the tool scope {name!r}." for name in registry.workflows["rename"].scopes),
    ]
    assert widened(registry, "connection", None, {}) == ["Its endpoint is 'https://api.openai.com/v1'."]
    for kind in ("profile", "prompt", "guardrail", "context", "test", "settings"):
        assert widened(registry, kind, None, {}) == []


@dataclass(frozen=True)
class Crew:
    scopes: str = ""


@pytest.mark.parametrize(
    ("old", "new", "gained"),
    [
        ({}, {"scopes": "mail Content-Read"}, ["mail"]),
        ({"scopes": "mail"}, {"scopes": "MAIL search"}, ["search"]),
        ({"scopes": "mail"}, {}, []),
        ({"scopes": 1}, {"scopes": "mail"}, ["mail"]),
        ({"scopes": "broken"}, {"scopes": "mail"}, ["mail"]),
    ],
)
def test_a_workflows_settings_may_widen_its_scopes(tmp_path, old, new, gained):
    def more(crew):
        assert crew.scopes != "broken"
        return crew.scopes.split()

    team = Workflow(id="t", name="T", run=print, settings=Crew, scopes=("content-read",), more_scopes=more)
    registry = load_plugins(tmp_path, [offering(workflows=[team])])

    assert widened(registry, "agent", flow("t", **old), flow("t", **new)) == [
        f"Its workflow gains the tool scope {name!r}." for name in gained
    ]


def test_an_endpoint_is_shown_without_secrets(registry):
    assert widened(registry, "connection", None, endpoint("https://me:pw@host.test/v1?sig=k", "later")) == [
        "Its endpoint is 'https://host.test/v1'."
    ]
    assert widened(registry, "connection", None, endpoint("https://host.test?@other.test")) == [
        "Its endpoint is 'https://host.test'."
    ]
    old, new = (endpoint(address, "hidden") for address in ("https://one.test", "https://two.test"))
    assert widened(registry, "connection", old, new) == ["Its endpoint changes."]


def few(*values):
    return st.lists(st.sampled_from(values), max_size=2)


IDS, SCOPES = few("set_field", "SET_VALUE", "move_content"), few("content-write", "entity-write", "search")
LISTS = st.builds(lambda *lists: grants(*lists[:2]) | denies(*lists[2:]), IDS, SCOPES, IDS, SCOPES)
RULES = st.lists(st.fixed_dictionaries({"sections": few("x", "y"), "entityTypes": few("x", "y")}), max_size=2)
TOOLS = st.builds(tools, IDS, SCOPES, a=LISTS, b=LISTS)
PLACES = st.fixed_dictionaries({"allowRules": RULES, "denyRules": RULES})


def editor(*ids):
    groups = [Group(id=each, alias=ALIASES[each], name="Group") for each in ids]
    return Actor(User(id=UUID(int=9), username="eve", role=Role.EDITOR, groups=groups))


@given(TOOLS, TOOLS)
def test_no_user_gains_a_tool_unannounced(registry, old, new):
    def allowed(fields):
        agent = body(registry, "agent", fields)
        return {
            (ids, key)
            for size in range(3)
            for ids in itertools.combinations(ALIASES, size)
            for key, each in registry.tools.items()
            if decide_tool(agent, each, editor(*ids), {}).allowed
        }

    assert allowed(new) <= allowed(old) or widened(registry, "agent", old, new)


@given(PLACES, PLACES)
def test_scope_rules_are_called_out_just_when_they_open_a_place(registry, old, new):
    old, new = ({"surfaceIds": ["copilot", "automations"], "scope": each} for each in (old, new))

    def allowed(fields):
        agent = body(registry, "agent", fields)
        places = (
            Place(surface_id=surface, section=section, entity_type=entity)
            for surface, section, entity in itertools.product(fields["surfaceIds"], "xyz", "xyz")
        )
        return {place for place in places if decide_agent(agent, editor(), place, registry).allowed}

    assert bool(widened(registry, "agent", old, new)) == bool(allowed(new) - allowed(old))


@pytest.mark.parametrize(
    ("kind", "fields", "lacks"),
    [
        ("agent", tools(["SET_VALUE"], ["Entity-Write", "general"]) | {"surfaceIds": ["any"]}, []),
        (
            "agent",
            tools(["x"], a=grants(["x"], ["s"]), b=denies(["y"], ["t"])),
            ["the tool 'x'", "the tool 'y'", "the tool scope 's'", "the tool scope 't'"],
        ),
        ("agent", flow("RENAME"), []),
        ("agent", flow("opera"), ["the workflow 'opera'"]),
        (
            "agent",
            flow("fill-field", field="title", instructions="Write it.", colour="hunter2"),
            ["a workflow 'fill-field' that accepts its settings (colour)"],
        ),
        ("connection", {"providerId": "OpenAI"}, []),
        ("connection", {"providerId": "other"}, ["the provider 'other'"]),
        ("guardrail", {"rules": [rule(), rule(evaluatorId="pii")]}, ["the evaluator 'pii'"]),
        ("test", {}, ["the grader 'unknown'"]),
        (
            "context",
            {"resources": [{"name": "n", "resourceTypeId": each} for each in ("Text", "video")]},
            ["the resource type 'video'"],
        ),
    ],
)
def test_what_no_plugin_offers_is_named(registry, kind, fields, lacks):
    assert lacked(registry, kind, fields) == lacks


def test_each_site_answers_with_its_own_tools(registry, tmp_path):
    @tool(scope="style")
    def count_words(text: str) -> int:
        """Count them."""

    other, agent = load_plugins(tmp_path, [offering(tools=[count_words])]), tools(["count_words"])
    assert [lacked(each, "agent", agent) for each in (registry, other)] == [["the tool 'count_words'"], []]


def test_only_groups_with_a_denial_are_held_back(registry):
    denied = registry.kinds["agent"].denied_groups
    assert denied(body(registry, "agent", tools(a=grants(["x"]), b=denies([], ["s"])))) == [UUID(B)]
    assert denied(body(registry, "agent", flow("rename"))) == []
