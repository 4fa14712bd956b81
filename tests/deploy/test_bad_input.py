import json
import os

import pytest

from copydesk.errors import InvalidInput, NotFound
from copydesk_deploy.artifacts import folders
from copydesk_deploy.artifacts.folders import read_folder
from copydesk_deploy.plan import Request
from support.deploying import actions, by_hand, codes, edited
from support.site import write_tree


def plan_for(site, folder):
    return site.deploys.plan(Request(**vars(read_folder(folder))))


def respelled(value):
    """Keys in capitals and in reverse, but for an output schema, whose keys are the user's own."""
    if isinstance(value, dict):
        return {
            key.upper(): part if key == "outputSchema" else respelled(part)
            for key, part in reversed(value.items())
        }
    return [respelled(part) for part in value] if isinstance(value, list) else value


def shouted(text):
    content = json.loads(text)
    for key in content.keys() & {"kind", "id", "agentType", "capability", "profileId", "connectionId"}:
        content[key] = content[key] and content[key].upper()
    return json.dumps(respelled(content))


SAVED = {
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "sorted and escaped": lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
    "capitals": lambda text: shouted(text).encode(),
}


@pytest.mark.parametrize("way", SAVED)
def test_how_a_file_was_saved_changes_nothing(staging, production, tmp_path, way):
    staging.add_everything()
    production.add_group("interns")
    files = staging.export()
    folder = write_tree(
        tmp_path / "in", {f"deep/{name.upper()}": SAVED[way](text) for name, text in files.items()}
    )
    clean, resaved = production.plan(files), plan_for(production, folder)
    assert (resaved.fingerprint, codes(resaved.warnings)) == (clean.fingerprint, codes(clean.warnings))
    production.deploy(files)
    assert plan_for(production, folder).changes == []


def test_all_faults_are_listed_at_once_with_their_file_and_place(staging, production, tmp_path):
    staging.define("agent", "sub", profileId=staging.add_model())
    files = staging.export()
    assistant = files["agent.assistant.json"]
    files |= {
        "profile.fast.json": '{\n  "kind": "profile",\n  "alias": "fast",,\n}',
        "agent.merged.json": '{\n<<<<<<< HEAD\n  "name": "A"\n=======\n  "name": "B"\n>>>>>>> topic\n}',
        "agent.both.json": '{\n"name": "A",\n"name": "B"}',
        "agent.empty.json": "",
        "agent.comma.json": '{"name": "A",\n}',
        "agent.comment.json": "// Mine\n{}",
        "agent.list.json": "[]",
        "agent.headless.json": "{}",
        "agent.binary.json": b"\x89PNG\r\n\x1a\n\x00\x00",
        "agent.deep.json": '{"a":' * 50_000,
        "same-alias.json": edited(files, "agent.assistant.json", id=..., alias="ASSISTANT")[
            "agent.assistant.json"
        ],
        "same-id.json": assistant.replace('"assistant"', '"copy"'),
        **by_hand("agent", "wrong", isActive="perhaps", config={"$type": "standard", "maxSteps": 0}),
        **by_hand("agent", "nul", description="a\x00b"),
        **by_hand("agent", "lines", description={"$lines": "a"}),
        **by_hand("agent", "slip", descripton="Lost"),
        **by_hand("agent", "twice", Name="Other"),
    }
    plan = plan_for(production, write_tree(tmp_path / "in", files))
    faults = {problem.file: problem.message for problem in plan.problems}
    expected = {
        "profile.fast.json": "Line 3, column 19",
        "agent.merged.json": "Line 2 is the marker of a merge conflict",
        "agent.both.json": "line 2, 3",
        "agent.empty.json": "is empty",
        "agent.comma.json": "comma",
        "agent.comment.json": "Remove the comment",
        "agent.list.json": "JSON object",
        "agent.headless.json": "formatVersion",
        "agent.binary.json": "binary data",
        "agent.deep.json": "nested",
        "same-alias.json": "also that of agent.assistant.json",
        "same-id.json": "also that of agent.assistant.json",
        "agent.wrong.json": "config.maxSteps",
        "agent.nul.json": "NUL",
        "agent.lines.json": "description: $lines",
        "agent.slip.json": "Did you mean 'description'",
        "agent.twice.json": "Did you mean 'name'",
    }
    assert faults.keys() == expected.keys()
    assert {file: faults[file] for file, words in expected.items() if words not in faults[file]} == {}
    assert (plan.outcome, "isActive" in faults["agent.wrong.json"]) == ("blocked", True)


def test_an_artifact_written_by_hand_needs_no_ids(production):
    rules = [{"evaluatorId": "contains", "name": name, "config": {"searchPattern": name}} for name in "ab"]
    files = by_hand("guardrail", "words", rules=rules) | by_hand(
        "agent", "sub", guardrailIds=["Words"], note="Mine"
    )
    plan = production.deploy(files)
    assert (actions(plan), codes(plan.warnings)) == (
        ["create guardrail.words", "create agent.sub"],
        ["unknown_key"],
    )
    assert production.get("agent", "sub")["guardrailIds"] == [production.get("guardrail", "words")["id"]]
    assert production.plan(files).changes == []
    exported = json.loads(production.export()["guardrail.words.json"])["rules"]
    production.deploy(edited(production.export(), "guardrail.words.json", rules=[*exported, *rules]))
    assert len({rule["id"] for rule in production.get("guardrail", "words")["rules"]}) == 4


def test_a_reference_is_changed_by_changing_its_alias_alone(staging, production, joined):
    production.deploy(edited(staging.export(), "agent.sub.json", profileId="default"))
    assert production.get("agent", "sub")["profileId"] == production.get("profile", "default")["id"]


def test_files_that_are_not_ours_are_counted_and_left(production, tmp_path):
    others = {
        "README.md": "Hi",
        "package.json": '{"name": "site"}',
        ".git/x.json": "{",
        "document-type__1.uda": "{",
    }
    folder = write_tree(
        tmp_path / "in", by_hand("agent", "sub") | others | {"plan.json": '{"planFormat": 1, "kind": 2}'}
    )
    plan = plan_for(production, folder)
    assert (plan.outcome, plan.notes) == ("ready", ["Took 1 artifact, and left 3 other files."])


def test_a_folder_that_cannot_be_used_is_refused(production, tmp_path, monkeypatch):
    with pytest.raises(NotFound, match="is no folder"):
        read_folder(tmp_path / "missing")
    folder = write_tree(tmp_path / "in", {"agent.big.json": " " * 101})
    os.mkfifo(folder / "agent.pipe.json")
    (folder / "agent.link.json").symlink_to("nowhere")
    monkeypatch.setattr(folders, "MAX_FILE_BYTES", 100)
    assert codes(plan_for(production, folder).problems) == ["bad_file"] * 3
    monkeypatch.setattr(folders, "MAX_FILES", 2)
    with pytest.raises(InvalidInput, match="more than 2 files"):
        read_folder(folder)


def test_a_linked_folder_is_read_once(production, tmp_path):
    folder = write_tree(tmp_path / "in", by_hand("agent", "a"))
    (folder / "more").symlink_to(write_tree(tmp_path / "elsewhere", by_hand("agent", "b")))
    (folder / "loop").symlink_to(folder)
    assert sorted(read_folder(folder).files) == ["agent.a.json", "more/agent.b.json"]
