"""Agents from YAML files."""

import pytest

from copydesk import Conflict, InvalidInput
from copydesk_plugins.teams.agent_files.importing import import_agents
from copydesk_plugins.teams.agent_files.reading import read_agents
from support.teaming import plan, task

POET = "name: poet\nrole: Poète\ngoal: Write verse\nmodel: scripted:script\n"
FILES = {
    "boss.yaml": "name: boss\nrole: Lead\ngoal: Lead\ndelegation: true\nteam: [poet, team-reviewer]\n",
    "boss_instructions.txt": "You are the boss.",
    "poet.yml": POET,
    "poet_instructions.txt": "You rhyme.\nAlways.\n",
    "README.md": "Not an agent.",
}


@pytest.fixture
def bench(site):
    return site.core.workbench(site.admin)


def encoded(files):
    return {name: text if isinstance(text, bytes) else text.encode() for name, text in files.items()}


def test_yaml_files_create_a_team_that_a_run_can_name(teams, players):
    imported = teams(
        "POST", "/import", {"files": [{"name": n, "content": text} for n, text in FILES.items()]}
    )
    players.plans = [plan(task("a", agent="Poète"), task("b", agent="boss"))]

    session = teams.run(team="boss")

    assert imported == {"teams": ["boss"], "members": ["poet"], "warnings": []}
    team = next(each for each in teams("GET", "")["items"] if each["alias"] == "boss")
    assert team["agents"][1] == {
        "name": "poet",
        "role": "Poète",
        "goal": "Write verse",
        "model": "scripted:script",
        "systemPrompt": "You rhyme.\nAlways.",
    }
    assert [each["name"] for each in session["agents"]] == ["boss", "poet", "team-reviewer"]
    assert [players.system_of(key)[:11] for key in (None, "a", "b")] == [
        "You are the",
        "You rhyme.\n",
        "You are the",
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    saved = {name: text.replace("\n", line_end).encode(encoding) for name, text in FILES.items()}

    assert read_agents(saved) == read_agents(encoded(FILES))


@pytest.mark.parametrize(
    "text",
    [
        "- {name: no, role: A}\n- {name: Léa Roy, role: B}",
        "agents:\n  - {Name: 'no', Role: A}\n  - {name: Léa Roy, role: B, model: ~}",
        "---\nname: no\nrole: A\n---\nname: Léa Roy\nrole: B\ndelegation: False\n---\n",
        "usual: &usual {role: B, model: Null}\nagents:\n"
        "- {<<: *usual, name: no, role: A}\n- {<<: *usual, name: Léa Roy}",
    ],
)
def test_a_file_may_hold_several_agents(text):
    agents = read_agents(encoded({"all.yaml": text, "._all.yaml": b"\0\5"}))

    assert [(each.alias, each.role, each.model, each.leads) for each in agents] == [
        ("no", "A", "", False),
        ("Lea-Roy", "B", "", False),
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("role: [", "z.yaml is not YAML, at line 1"),
        ('role: "\\UFFFFFFFF"', "z.yaml is not YAML"),
        ("name: a\nrole: A\nname: b\nrole: B", "at line 3: `name` is given twice"),
        ("role: A\ninstructions:\n  - Rhyme.", "`instructions` must be one text"),
        ("role: A\nmodel: {provider: ollama}", "`model` must be one text"),
        ("version: 3", "z.yaml does not describe an agent"),
        ("Just words.", "z.yaml does not describe an agent"),
        (POET, "poet.yml and z.yaml both define 'poet'"),
        ("role: A\ndelegation: maybe", "true or false"),
        ("role: A\nteam: [{name: poet}]", "a list of names"),
        ("role: A\nteam: [ghost]", "z.yaml cannot be imported. Its team names 'ghost'"),
        ("name: 作家\nrole: A", "Latin letters"),
        (f"role: A\ngoal: {'x' * 1001}", "z.yaml cannot be imported"),
        ("[" * 100_000, "nests more than 20"),
        ("#" * 200_001, "too large"),
        (b"\x89PNG\0\0\1", "z.yaml cannot be read"),
        ("name: assistant\nrole: A", "would replace the agent 'assistant'"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_file_is_named_and_nothing_is_imported(bench, text, words):
    with pytest.raises((InvalidInput, Conflict)) as refusal:
        import_agents(bench, encoded(FILES | {"z.yaml": text}))

    assert words in refusal.value.message
    assert bench.definitions.find("agent", "poet") is None


def test_importing_again_keeps_what_a_file_cannot_say(site, bench):
    import_agents(bench, encoded(FILES))
    config = bench.agent_config("poet") | {"allowedToolScopeIds": ["search"]}
    site.change("agent", "poet", config=config)

    import_agents(bench, encoded({"poet.yaml": "role: Bard"}))

    poet = bench.definitions.find("agent", "poet")
    assert (poet["name"], poet["config"], poet["profileId"]) == ("Bard", config, None)


def test_a_model_gets_a_profile_where_a_connection_serves_it(bench):
    files = {
        "a.yaml": "model: scripted:big/7b:q4",
        "b.yaml": "model: scripted:big/7b:q4",
        "c.yaml": "model: nowhere:x",
        "lead.yaml": "delegation: yes",
    }

    imported = import_agents(bench, encoded(files))

    a, b, c = (bench.definitions.find("agent", alias)["profileId"] for alias in "abc")
    assert (bench.definitions.find("profile", a)["model"]["modelId"], b, c) == ("big/7b:q4", a, None)
    assert "No connection serves nowhere:x, so c uses each session's model." in imported.warnings
    assert bench.agent_config("lead")["settings"]["members"] == ["a", "b", "c"]
