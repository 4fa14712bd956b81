"""The agents that a workflow's settings name by alias."""

from copydesk_plugins.books.agents import AGENTS as BOOK_AGENTS


def add_team(site, members):
    config = {"$type": "orchestrated", "workflowId": "team", "settings": {"members": members}}
    site.define("agent", "desk", agentType="orchestrated", config=config)


def test_a_team_brings_its_members_and_what_they_need(staging, production):
    config = {"$type": "standard", "instructions": "Rhyme."}
    staging.define("agent", "poet", profileId=staging.add_model("$Llm:Key"), config=config)
    staging.add_agent("bystander")
    add_team(staging, ["Poet", "desk", "ghost"])

    plan = production.deploy(staging.export(agents=["desk"]))

    assert sorted(change.alias for change in plan.changes) == ["desk", "fast", "llm", "poet"]
    (lacking,) = (each.message for each in plan.warnings if each.code == "lacking")
    assert lacking.endswith("names what the target lacks: the agent 'ghost'.")


def test_a_book_brings_the_agents_that_its_default_settings_name(staging):
    assert set(staging.export(agents=["book"])) == {f"agent.{each['alias']}.json" for each in BOOK_AGENTS}


def test_a_team_with_faulty_settings_is_exported_alone(staging):
    add_team(staging, "team-writer")
    assert list(staging.export(agents=["desk"])) == ["agent.desk.json"]
