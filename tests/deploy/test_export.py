import difflib
import json
from pathlib import Path

import jsonschema
import pytest

from copydesk.agents.agent import Agent
from copydesk.errors import CopydeskError, InvalidInput, NotFound
from copydesk.restoring import restore
from copydesk_deploy.artifacts.folders import write_folder
from copydesk_deploy.plan import Export, Selection
from support.deploying import KEY, by_hand
from support.site import read_tree, write_tree


def test_each_definition_is_one_file_without_dates_counters_or_secrets(staging):
    staging.add_everything()
    files = staging.export()
    assert {
        "connection.llm.json",
        "profile.fast.json",
        "context.voice.json",
        "guardrail.manners.json",
    } < files.keys()
    assert {"settings.json", "prompt.kicker.json", "agent.sub.json", "test.polite.json"} < files.keys()
    for unwanted in KEY, "********", "dateCreated", "dateModified", '"version"':
        assert unwanted not in "".join(files.values())
    agent = json.loads(files["agent.sub.json"])
    assert (agent["formatVersion"], agent["profileId"], agent["groupIds"]) == (1, "fast", ["interns"])
    assert [(each["kind"], each["alias"]) for each in agent["dependencies"]] == [
        ("context", "voice"), ("group", "interns"), ("guardrail", "manners"), ("profile", "fast"),
    ]  # fmt: skip
    assert json.loads(files["connection.llm.json"])["storedSecrets"] == ["apiKey"]


def test_what_belongs_to_the_site_is_not_exported(staging):
    staging.set_policy(personalEndpoints=["http://127.0.0.1:9/v1"])
    staging.define(
        "connection",
        "mine",
        personal=True,
        providerId="openai",
        settings={"endpoint": "http://127.0.0.1:9/v1"},
    )
    assert {name for name in staging.export() if not name.startswith("agent.")} == {
        "connection.scripted.json", "settings.json",
    }  # fmt: skip


def test_saving_again_changes_no_byte(staging):
    staging.add_everything()
    files = staging.export()
    staging.change("agent", "sub")
    schema = staging.get("agent", "sub")["config"]["outputSchema"]
    staging.configure("sub", outputSchema=dict(reversed(schema.items())))
    assert staging.export() == files
    assert list(json.loads(files["agent.sub.json"])["config"]["outputSchema"]["properties"]) == [
        "why",
        "answer",
    ]


def test_a_changed_line_of_instructions_is_one_changed_line(staging):
    lines = [f"Rule {number}." for number in range(200)]
    staging.configure("assistant", instructions="\n".join(lines))
    before = staging.export()["agent.assistant.json"].splitlines()
    staging.configure("assistant", instructions="\n".join(lines).replace("Rule 77.", "Rule 77, mended."))
    after = staging.export()["agent.assistant.json"].splitlines()
    changed = [line for line in difflib.ndiff(before, after) if line[0] in "+-"]
    assert changed == ['-         "Rule 77.",', '+         "Rule 77, mended.",']


def test_chosen_agents_come_with_all_that_they_depend_on(staging, production):
    staging.add_everything()
    files = staging.export(agents=["SUB"])
    assert sorted(files) == [
        "agent.sub.json",
        "connection.llm.json",
        "context.voice.json",
        "guardrail.manners.json",
        "profile.fast.json",
    ]
    assert staging.export(agents=["sub"], with_tests=True).keys() - files.keys() == {"test.polite.json"}
    production.add_group("interns")
    production.deploy(files)
    with pytest.raises(NotFound, match="Did you mean 'sub'"):
        staging.export(agents=["subb"])


def test_every_artifact_fits_the_published_schema(staging):
    staging.add_everything()
    text = staging.deploys.schema()
    published = Path(__file__).parents[2] / "docs/artifact.jsonschema"
    assert text == published.read_text(), "Write it again with `copydesk deploy schema`."
    validator = jsonschema.Draft202012Validator(json.loads(text), format_checker=jsonschema.FormatChecker())
    validator.check_schema(validator.schema)
    artifacts = {name: json.loads(text) for name, text in staging.export().items()}
    for artifact in artifacts.values():
        validator.validate(artifact)
    for wrong in (
        {"isActive": "yes"},
        {"formatVersion": 2},
        {"description": {"$lines": [1]}},
        {"alias": "a b"},
    ):
        assert not validator.is_valid(artifacts["agent.sub.json"] | wrong)


def test_a_folder_loses_the_files_of_what_is_gone_and_nothing_else(staging, tmp_path):
    folder = write_tree(
        tmp_path / "out", {"README.md": "Hi", "package.json": "{}", "overrides.live.json": "{}"}
    )
    for alias in "gone", "Con":
        staging.define("agent", alias)
    write_folder(folder, staging.deploys.export(Selection()))
    foreign = {
        "old/agent.gone.json": read_tree(folder)["agent.gone.json"],
        **by_hand("agent", "draft"),
        "term.a.json": '{"formatVersion": 1, "kind": "term", "id": 1}',
    }
    write_tree(folder, foreign)
    staging.delete("agent", "gone")
    staging.change("agent", "con", alias="renamed")
    assert write_folder(folder, staging.deploys.export(Selection(agents=["renamed"]))).removed == [
        "agent.con.json"
    ]
    written = write_folder(folder, staging.deploys.export(Selection()))
    assert (written.changed, written.removed) == ([], ["agent.gone.json"])
    assert {"README.md", "package.json", "overrides.live.json", *foreign} < read_tree(folder).keys()


def test_a_strangers_file_is_never_overwritten(staging, tmp_path):
    folder = write_tree(tmp_path / "out", {"settings.json": '{"theme": "dark"}'})
    with pytest.raises(InvalidInput, match="is no artifact"):
        write_folder(folder, staging.deploys.export(Selection()))
    assert read_tree(folder) == {"settings.json": '{"theme": "dark"}'}
    written = write_folder(folder, staging.deploys.export(Selection()), skip_strangers=True)
    assert ("agent.assistant.json" in written.changed, "settings.json" in written.changed) == (True, False)


@pytest.mark.parametrize(
    "name", ["../up.json", "/root.json", "a/b.json", "a\\b.json", ".hidden.json", "run.sh"]
)
def test_a_remote_site_cannot_choose_where_a_file_goes(tmp_path, name):
    with pytest.raises(CopydeskError, match="no Copydesk writes"):
        write_folder(tmp_path / "out", Export(files={name: "{}"}))
    assert not list(tmp_path.iterdir())


def test_restoring_a_stored_body_gives_what_loading_it_does(staging):
    staging.add_everything()
    (records, _), _ = staging.snapshot()
    for record in records:
        kind = staging.core.registry.kinds[record.kind]
        assert restore(kind.body, record.body, "It") == kind.definition(record).body
    with pytest.raises(InvalidInput, match="guardrailIds"):
        restore(Agent, {"guardrailIds": 5}, "It")
