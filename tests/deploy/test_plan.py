import json
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID, uuid4

import pytest

from copydesk import DefinitionKind, refers_to
from support.deploying import Stage, actions, by_hand, codes, edited, without
from support.site import offering


def test_changes_come_after_what_they_need(staging, production):
    staging.add_everything()
    production.add_group("interns")
    order = actions(production.plan(staging.export()))
    for earlier, later in (
        ("connection.llm", "profile.fast"),
        ("profile.fast", "agent.sub"),
        ("agent.sub", "test.polite"),
    ):
        assert order.index(f"create {earlier}") < order.index(f"create {later}")
    assert production.get("agent", "sub") is None


def test_a_change_is_shown_field_by_field_with_aliases_and_what_it_widens(staging, production, joined):
    staging.configure("sub", allowedToolScopeIds=["content-write"])
    staging.change("agent", "sub", profileId=staging.get("profile", "default")["id"], applyAtOnce=True)
    (change,) = production.plan(staging.export(), strict=True).changes
    assert [(field.path, field.before, field.after) for field in change.fields] == [
        ("profileId", "fast", "default"),
        ("config.allowedToolScopeIds", [], ["content-write"]),
        ("applyAtOnce", False, True),
    ]
    for words in "content-write", "at once", "'default'":
        assert words in " ".join(change.widens)


def test_an_alias_matches_where_no_id_does_and_references_follow(staging, production):
    staging.define("agent", "sub", profileId=staging.add_model())
    own = production.add_model()
    assert actions(production.deploy(staging.export())) == ["create agent.sub"]
    assert production.get("agent", "sub")["profileId"] == own != staging.get("profile", "fast")["id"]

    staging.change("profile", "fast", alias="quick")  # They stay matched, though nothing is alike now.
    assert actions(production.deploy(staging.export())) == ["update profile.quick"]
    assert production.get("profile", "quick")["id"] == own


def test_two_aliases_can_be_swapped(staging, any_production):
    first, second = staging.define("agent", "a"), staging.define("agent", "b")
    any_production.deploy(staging.export())
    for key, alias in (first, "between"), (second, "a"), (first, "b"):
        staging.change("agent", key, alias=alias)
    any_production.deploy(staging.export())
    assert [any_production.get("agent", alias)["id"] for alias in "ba"] == [first, second]


def test_an_alias_that_is_given_up_can_go_to_a_new_definition(staging, production, joined):
    staging.change("agent", "sub", alias="old")
    staging.define("agent", "sub")
    assert actions(production.deploy(staging.export())) == ["update agent.old", "create agent.sub"]


def test_a_successor_takes_the_alias_of_what_is_pruned(staging, production, joined):
    staging.define("agent", "next")
    production.deploy(staging.export())
    staging.delete("agent", "sub")
    staging.change("agent", "next", alias="sub")
    production.deploy(staging.export(), "blocked")
    assert actions(production.deploy(staging.export(), prune=True)) == [
        "update agent.sub",
        "delete agent.sub",
    ]


def test_a_list_of_named_parts_is_shown_part_by_part(staging, production):
    kept, gone = (
        {"id": str(uuid4()), "resourceTypeId": "text", "name": name, "settings": {"content": "Old"}}
        for name in ("Kept", "Gone")
    )
    staging.define("context", "voice", resources=[kept, gone])
    production.deploy(staging.export())
    staging.change("context", "voice", resources=[kept | {"settings": {"content": "New"}}])
    fields = {
        each.path: (each.before, each.after) for each in production.plan(staging.export()).changes[0].fields
    }
    assert (fields["resources[Kept].settings.content"], fields["resources[Gone].resourceTypeId"]) == (
        ("Old", "New"),
        ("text", None),
    )


def test_a_fixed_field_in_another_case_is_no_change(staging, production, joined):
    assert (
        production.plan(
            edited(staging.export(), "connection.llm.json", providerId="OpenAI"), strict=True
        ).changes
        == []
    )


def test_it_never_guesses_between_two_candidates(staging, production, joined):
    production.define("agent", "other")
    staging.change("agent", "sub", alias="other")
    (problem,) = production.deploy(staging.export(), "blocked", prefer="source").problems
    assert "'sub' has its id, and 'other' its alias" in problem.message


def test_nor_between_two_meanings_of_a_reference(staging, production, joined):
    production.change("profile", "fast", alias="old")
    production.define(
        "profile",
        "fast",
        **{key: production.get("profile", "old")[key] for key in ("capability", "connectionId", "model")},
    )
    plan = production.deploy({"agent.sub.json": staging.export()["agent.sub.json"]}, "blocked")
    assert codes(plan.problems) == ["two_candidates"]


def test_an_id_of_another_kind_is_a_problem(production):
    taken = production.define("context", "voice")
    assert codes(production.deploy(by_hand("agent", "a", id=taken), "blocked").problems) == ["id_taken"]


def test_a_missing_profile_stops_everything(staging, production):
    staging.define("agent", "sub", profileId=staging.add_model())
    staging.define("agent", "fine")
    (problem,) = production.deploy(without(staging.export(), "profile.fast.json"), "blocked").problems
    assert (problem.code, problem.file) == ("missing_profile", "agent.sub.json")
    assert "the profile 'fast'" in problem.message


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"agentType": "orchestrated", "config": {"$type": "orchestrated"}}, "cannot become 'orchestrated'"),
        ({"agentType": "swarm"}, "swarm"),
        ({"kind": "robot"}, "no kind 'robot'"),
        ({"kind": "policy"}, "keeps its own policy"),
        ({"formatVersion": 2}, "format 2"),
        ({"formatVersion": ...}, "formatVersion"),
        ({"profileId": "fsat"}, "Did you mean 'fast'"),
        ({"profileId": "a\x00"}, "profileId: Not a valid UUID"),
        ({"config": {}}, "config.$type: It is missing"),
        ({"alias": "auto"}, "part of a route"),
        ({"alias": "../../evil"}, "letters, digits"),
    ],
)
def test_problems_stop_the_plan(staging, production, joined, keys, words):
    (problem,) = production.deploy(edited(staging.export(), "agent.sub.json", **keys), "blocked").problems
    assert (problem.file, words in problem.message) == ("agent.sub.json", True), problem


def test_what_the_target_lacks_is_a_warning_unless_the_plan_is_strict(staging, production):
    staging.define("connection", "llm", providerId="openai", settings={"apiKey": "$Llm:Key"})
    staging.add_agent("tools", allowedToolIds=["teleport"], contextIds=[context := str(uuid4())])
    staging.add_agent("flow", workflowId="relay")
    assert codes(production.deploy(staging.export(), "blocked", strict=True).problems) == ["strict"]
    warnings = " ".join(each.message for each in production.deploy(staging.export()).warnings)
    for words in "'teleport'", "'relay'", "COPYDESK_SECRET_LLM_KEY", context:
        assert words in warnings
    config = production.get("agent", "tools")["config"]
    assert (config["allowedToolIds"], config["contextIds"]) == (["teleport"], [context])


def test_groups_match_by_alias_and_a_denial_is_never_lost(staging, production):
    group = staging.add_group("interns")
    staging.add_agent("sub", userGroupPermissions={group: {"deniedToolScopeIds": ["search"]}})
    (problem,) = production.deploy(staging.export(), "blocked").problems
    assert (problem.code, "'interns'" in problem.message) == ("missing_group", True)
    assert codes(production.plan(staging.export(format="uda")).warnings) == ["missing_group"]
    own = production.add_group("Interns")
    assert production.deploy(staging.export()).warnings == []
    assert list(production.get("agent", "sub")["config"]["userGroupPermissions"]) == [own]


def test_two_groups_never_fold_into_one(staging, production):
    old = staging.add_group("interns")
    production.core.accounts.groups.create(
        production.admin, staging.core.accounts.groups.get(staging.admin, old)
    )
    staging.core.accounts.groups.change(staging.admin, old, {"alias": "apprentices"})
    denial = {"deniedToolScopeIds": ["search"]}
    staging.add_agent("sub", userGroupPermissions={old: denial, staging.add_group("interns"): {}})
    assert codes(production.deploy(staging.export(), "blocked").problems) == ["missing_group"]
    twice = by_hand(
        "agent", "a", config={"$type": "standard", "userGroupPermissions": {"interns": denial, old: {}}}
    )
    assert codes(production.deploy(twice, "blocked").problems) == ["two_candidates"]


def test_an_agent_stays_closed_until_its_group_arrives(staging, production):
    staging.define("agent", "sub", groupIds=[staging.add_group("legal")])
    assert codes(production.deploy(staging.export()).warnings) == ["missing_group"]
    assert len(production.get("agent", "sub")["groupIds"]) == 1
    own = production.add_group("legal")
    (field,) = production.deploy(staging.export()).changes[0].fields
    assert (field.before, field.after) == (["legal (missing)"], ["legal"])
    assert production.get("agent", "sub")["groupIds"] == [own]


@dataclass
class Term:
    meaning: str
    broader_id: Annotated[UUID | None, refers_to("term")] = None


def test_a_plugins_kind_deploys_with_no_code_of_its_own(tmp_path, production):
    kind = DefinitionKind(name="term", body=Term)
    with (
        Stage(tmp_path / "a", plugins=[offering(kinds=[kind])]) as a,
        Stage(tmp_path / "b", plugins=[offering(kinds=[kind])]) as b,
    ):
        a.deploy(
            by_hand("term", "zebra", meaning="Striped.\nWild.")
            | by_hand("term", "ass", meaning="Grey.", broaderId="zebra")
        )
        files = a.export()
        assert json.loads(files["term.zebra.json"])["meaning"] == {"$lines": ["Striped.", "Wild."]}
        assert actions(b.deploy(files)) == ["create term.zebra", "create term.ass"]
        assert b.export() == files
        assert "term" in json.loads(b.deploys.schema())["$defs"]
    assert codes(production.deploy(files, "blocked").problems) == ["bad_file", "bad_file"]
    with Stage(tmp_path / "b") as without_plugin:
        assert "term.ass.json" not in without_plugin.export()
        assert without_plugin.deploy(without_plugin.export(), prune=True).changes == []
