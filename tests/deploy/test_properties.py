"""Export, apply, export is the identity; a second plan is empty; and a rollback leads back."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from copydesk_deploy.artifacts.json_format import folded, unfolded
from support.deploying import ENDPOINT, KEY, Stage

AWKWARD = [
    "",
    "\n",
    "a\r\nb\n",
    " “é” \u2028😀",
    '"\\',
    "$lines",
    "$$LINES",
    "<<<<<<< x",
    "properties",
    "ENC",
]
TEXTS = st.sampled_from(AWKWARD) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=8)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda parts: st.lists(parts, max_size=3) | st.dictionaries(TEXTS, parts, max_size=3),
    max_leaves=6,
)
NAMES = st.lists(st.sampled_from(["search", "get_content", "Unknown"]), max_size=2)
GROUPS = "interns", "legal"


def some(**optional):
    return st.fixed_dictionaries({}, optional=optional)


def fill(site, data):
    """Random definitions. Drawn twice, two sites have some aliases in common, and no ids."""
    groups = st.sampled_from([site.add_group(alias) for alias in GROUPS])

    def add(kind, fields):
        aliases = data.draw(st.lists(st.sampled_from(["a", "B", "con"]), unique=True, max_size=2))
        return [site.define(kind, alias, **data.draw(fields)) for alias in aliases]

    def several(ids):
        return st.lists(st.sampled_from(ids), max_size=2) if ids else st.just([])

    keys = st.sampled_from([None, KEY, "$A:Key"])
    links = add(
        "connection",
        keys.map(lambda key: {"providerId": "openai", "settings": {"endpoint": ENDPOINT, "apiKey": key}}),
    )
    resources = st.lists(
        TEXTS.map(lambda text: {"resourceTypeId": "text", "name": "R", "settings": {"content": text}}),
        max_size=2,
    )
    contexts = several(add("context", some(resources=resources)))
    rule = st.dictionaries(st.sampled_from("ab"), JSON).map(
        lambda config: [{"evaluatorId": "later", "name": "R", "config": config}]
    )
    guardrails = several(add("guardrail", some(rules=rule)))
    profile = st.fixed_dictionaries(
        {
            "capability": st.just("Chat"),
            "connectionId": st.sampled_from([*links, site.get("connection", "embedded")["id"]]),
            "model": st.just({"providerId": "openai", "modelId": "m"}),
            "settings": st.none()
            | some(temperature=st.floats(0, 2), contextIds=contexts, guardrailIds=guardrails),
        }
    )
    profiles = st.sampled_from([None, site.get("profile", "default")["id"], *add("profile", profile)])
    add(
        "prompt",
        st.fixed_dictionaries(
            {"instructions": TEXTS.map("Do{}".format), "profileId": profiles, "contextIds": contexts}
        ),
    )
    rights = st.dictionaries(groups, some(allowedToolIds=NAMES, deniedToolScopeIds=NAMES), max_size=2)
    config = some(instructions=TEXTS, contextIds=contexts, allowedToolIds=NAMES, userGroupPermissions=rights)
    add(
        "agent",
        some(
            description=TEXTS,
            profileId=profiles,
            guardrailIds=guardrails,
            groupIds=st.lists(groups, max_size=2),
            applyAtOnce=st.booleans(),
            budget=some(tokens=st.integers(0, 10**15)),
            scope=some(denyRules=st.lists(some(sections=NAMES), max_size=2)),
            config=config.map(lambda drawn: {"$type": "standard"} | drawn),
        ),
    )
    site.add_agent("flow", workflowId="relay", settings=data.draw(JSON))


@given(JSON)
def test_folding_texts_into_lines_loses_nothing(value):
    assert unfolded(folded({"a": value})) == {"a": value}


@pytest.mark.parametrize("file_format", ["json", "uda"])
@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_into_an_empty_site(file_format, data):
    with (
        tempfile.TemporaryDirectory() as folder,
        Stage(Path(folder, "a")) as source,
        Stage(Path(folder, "b")) as target,
    ):
        fill(source, data)
        for alias in GROUPS:
            target.add_group(alias)
        files, before = source.export(format=file_format), target.export()
        assert source.plan(files).changes == []
        target.deploy(files)
        assert target.export(format=file_format) == files
        assert target.plan(files).changes == []
        target.roll_back()
        assert target.export() == before


@settings(max_examples=25, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_over_a_site_with_namesakes(data):
    with (
        tempfile.TemporaryDirectory() as folder,
        Stage(Path(folder, "a")) as source,
        Stage(Path(folder, "b")) as target,
    ):
        fill(source, data)
        fill(target, data)
        files, before = source.export(), target.export()
        was_recorded = target.deploy(files, prefer="source").deployment
        again = target.export()
        # The target keeps its own secrets, and says so in its export.
        assert {name: again[name] for name in files if "connection" not in name} == {
            name: text for name, text in files.items() if "connection" not in name
        }
        plan = target.plan(files)
        assert (plan.changes, plan.conflicts) == ([], [])
        if was_recorded:
            target.roll_back()
            assert target.export() == before
